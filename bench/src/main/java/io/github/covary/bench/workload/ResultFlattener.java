package io.github.covary.bench.workload;

import io.github.covary.Points;
import java.util.Arrays;
import java.util.List;

/** Converts results to flat arrays, so that implementations can be compared. */
final class ResultFlattener {
  private ResultFlattener() {}

  static double[] flatten(Object result) {
    return switch (result) {
      case Double value -> new double[] {value};
      case double[] values -> values.clone();
      case Points points -> points.data().clone();
      case Object[] parts ->
          Arrays.stream(parts)
              .map(ResultFlattener::flatten)
              .flatMapToDouble(Arrays::stream)
              .toArray();
      case List<?> parts -> flatten(parts.toArray());
      default ->
          throw new IllegalArgumentException(
              "unsupported result type " + result.getClass().getName());
    };
  }
}
