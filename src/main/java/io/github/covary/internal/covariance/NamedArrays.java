package io.github.covary.internal.covariance;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The numbers of one {@link CovarianceDescriptor}, by parameter name. Nothing is copied. */
public record NamedArrays(
    Map<String, Double> scalars, Map<String, double[]> vectors, Map<String, double[][]> matrices) {
  /** Returns three empty, modifiable maps. */
  public static NamedArrays createEmpty() {
    return new NamedArrays(new LinkedHashMap<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
  }

  /** Returns the path of every entry, such as {@code vectors.variances}. */
  public List<String> listPaths() {
    return Stream.of(
            scalars.keySet().stream().map("scalars."::concat),
            vectors.keySet().stream().map("vectors."::concat),
            matrices.keySet().stream().map("matrices."::concat))
        .flatMap(paths -> paths)
        .toList();
  }
}
