package io.github.covary.bench.workload;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A prepared call: the timed method, and an untimed conversion of its result to doubles. */
public interface Call {
  Object run();

  /** Runs once, and flattens the result in the order that all implementations share. */
  default double[] computeResult() {
    return ResultFlattener.flatten(run());
  }

  /** Concatenates the results of callCount calls. */
  default double[] computeResults(int callCount) {
    return Stream.generate(this::computeResult)
        .limit(callCount)
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  /** Returns the value in a reused array, since boxing it would count as allocation. */
  static Call ofDouble(DoubleSupplier timedCall) {
    double[] result = new double[1];
    return () -> {
      result[0] = timedCall.getAsDouble();
      return result;
    };
  }

  /** A call whose result is in a library's own format. */
  static <T> Call of(Supplier<T> timedCall, Function<T, Object> resultReader) {
    return new Call() {
      @Override
      public Object run() {
        return timedCall.get();
      }

      @Override
      public double[] computeResult() {
        return ResultFlattener.flatten(resultReader.apply(timedCall.get()));
      }
    };
  }
}
