package io.github.covary;

import io.github.covary.internal.covariance.CovarianceDescriptor;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.NamedArrays;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Covariance} as plain data, which Jackson and Gson map with no adapter. It is immutable,
 * copies arrays in and out, and compares by content.
 *
 * <pre>{@code
 * CovarianceParameters parameters = Covariance.lowRankPlusDiagonal(w, d).toParameters();
 * double[][] loadings = parameters.getMatrix("loadings");
 * Covariance copy = Covariance.fromParameters(parameters);
 * }</pre>
 *
 * <p>Kinds and parameter names are a stable format, listed in {@code docs/serialization.md}. {@link
 * Covariance#fromParameters} checks that the names and shapes match the kind.
 *
 * @param kind the structure, such as {@code "dense"}, {@code "banded"} or {@code "kronecker"}
 * @param dimension n
 * @param scalars numbers by name
 * @param vectors vectors by name
 * @param matrices arrays of rows by name; the rows of a triangle or of bands differ in length
 * @param parts nested covariances in order, such as blocks or Kronecker factors
 */
public record CovarianceParameters(
    String kind,
    int dimension,
    Map<String, Double> scalars,
    Map<String, double[]> vectors,
    Map<String, double[][]> matrices,
    List<CovarianceParameters> parts)
    implements Serializable {
  /**
   * Above the nesting limit of the factories, so that every covariance they build has parameters.
   */
  private static final int MAX_DEPTH = 256;

  /** The optional matrix of the outermost parameters that holds the drift of a computed mean. */
  private static final String MEAN_ERROR = "meanError";

  /**
   * Copies the arguments. A null map or list counts as empty, so JSON may omit it.
   *
   * @param kind the structure
   * @param dimension n
   * @param scalars numbers by name
   * @param vectors vectors by name
   * @param matrices arrays of rows by name
   * @param parts nested covariances
   * @throws NullPointerException if the kind, a name, a value, a row or a part is null
   * @throws IllegalArgumentException if the result would have more than 256 levels
   */
  public CovarianceParameters(
      String kind,
      int dimension,
      @Nullable Map<String, Double> scalars,
      @Nullable Map<String, double[]> vectors,
      @Nullable Map<String, double[][]> matrices,
      @Nullable List<CovarianceParameters> parts) {
    this.kind = Arguments.requireNonNull(kind, "kind");
    this.dimension = dimension;
    this.scalars = copyEntries(scalars, "scalars", (scalar, _) -> scalar);
    this.vectors = copyVectors(vectors);
    this.matrices = copyMatrices(matrices);
    this.parts = parts == null ? List.of() : copyParts(parts);
    for (CovarianceParameters part : this.parts) {
      PartGraph.checkDepth(1 + part.computeDepth(), MAX_DEPTH);
    }
  }

  /** {@return a copy of the scalars, sorted by name} */
  @Override
  public Map<String, Double> scalars() {
    // Kryo writes an unmodifiable view, but cannot read it back.
    return new TreeMap<>(scalars);
  }

  /** {@return a copy of the vectors, sorted by name} */
  @Override
  public Map<String, double[]> vectors() {
    return copyVectors(vectors);
  }

  /** {@return a copy of the matrices, sorted by name} */
  @Override
  public Map<String, double[][]> matrices() {
    return copyMatrices(matrices);
  }

  /**
   * Returns one scalar.
   *
   * @param name such as {@code "variance"}
   * @return its value
   * @throws IllegalArgumentException if no scalar has that name
   */
  public double getScalar(String name) {
    return getEntry(scalars, "scalars", name);
  }

  /**
   * Returns one vector.
   *
   * @param name such as {@code "variances"}
   * @return a copy of it
   * @throws IllegalArgumentException if no vector has that name
   */
  public double[] getVector(String name) {
    return getEntry(vectors, "vectors", name).clone();
  }

  /**
   * Returns one matrix.
   *
   * @param name such as {@code "loadings"} or {@code "bands"}
   * @return a copy of its rows
   * @throws IllegalArgumentException if no matrix has that name
   */
  public double[][] getMatrix(String name) {
    return copyRows(getEntry(matrices, "matrices", name), name);
  }

  private <T> T getEntry(Map<String, T> entries, String component, String name) {
    T value = entries.get(Arguments.requireNonNull(name, "name"));
    if (value == null) {
      throw new IllegalArgumentException(
          "%s.%s is missing; these parameters of kind %s have %s"
              .formatted(component, name, kind, viewArrays().listPaths()));
    }
    return value;
  }

  /** Returns the numbers without copying; the caller must not modify them. */
  NamedArrays viewArrays() {
    return new NamedArrays(scalars, vectors, matrices);
  }

  static CovarianceParameters fromArrays(
      String kind, int dimension, NamedArrays arrays, List<CovarianceParameters> parts) {
    return new CovarianceParameters(
        kind, dimension, arrays.scalars(), arrays.vectors(), arrays.matrices(), parts);
  }

  static CovarianceParameters fromCovariance(Covariance covariance) {
    CovarianceParameters parameters =
        PartGraph.foldDescriptors(
            covariance.covarianceMatrix,
            (descriptor, parts) ->
                fromArrays(
                    descriptor.kind(), descriptor.dimension(), descriptor.toNamedArrays(), parts));
    if (covariance.meanError.isNone()) {
      return parameters;
    }
    Map<String, double[][]> matrices = new TreeMap<>(parameters.matrices);
    matrices.put(MEAN_ERROR, covariance.meanError.toRows());
    return parameters.withMatrices(matrices);
  }

  private CovarianceParameters withMatrices(Map<String, double[][]> newMatrices) {
    return new CovarianceParameters(kind, dimension, scalars, vectors, newMatrices, parts);
  }

  Covariance createCovariance() {
    Map<String, double[][]> others = new TreeMap<>(matrices);
    double[][] meanError = others.remove(MEAN_ERROR);
    CovarianceMatrix covariance =
        (meanError == null ? this : withMatrices(others))
            .createStructure("parameters", new IdentityHashMap<>());
    return new Covariance(
        covariance, meanError == null ? MeanError.NONE : MeanError.fromRows(meanError, dimension));
  }

  /**
   * Builds each distinct part once. An error message gives the {@code path} of the invalid part.
   */
  private CovarianceMatrix createStructure(
      String path, IdentityHashMap<CovarianceParameters, CovarianceMatrix> created) {
    CovarianceMatrix covariance = created.get(this);
    if (covariance == null) {
      List<CovarianceMatrix> structures = new ArrayList<>();
      for (CovarianceParameters part : parts) {
        structures.add(part.createStructure(path + ".parts[" + structures.size() + "]", created));
      }
      try {
        covariance =
            CovarianceDescriptor.fromNamedArrays(kind, dimension, viewArrays(), structures)
                .createCovariance();
      } catch (IllegalArgumentException cause) {
        throw new IllegalArgumentException(
            "invalid %s (kind = %s, dimension = %s): %s"
                .formatted(path, kind, dimension, cause.getMessage()),
            cause);
      }
      created.put(this, covariance);
    }
    return covariance;
  }

  private static Map<String, double[]> copyVectors(@Nullable Map<String, double[]> vectors) {
    return copyEntries(vectors, "vectors", (vector, _) -> vector.clone());
  }

  private static Map<String, double[][]> copyMatrices(@Nullable Map<String, double[][]> matrices) {
    return copyEntries(matrices, "matrices", CovarianceParameters::copyRows);
  }

  /** Sorts by name, so that equal parameters give the same JSON and the same serialized bytes. */
  private static <T> Map<String, T> copyEntries(
      @Nullable Map<String, T> entries, String component, BiFunction<T, String, T> copyValue) {
    Map<String, T> copy = new TreeMap<>();
    if (entries != null) {
      entries.forEach((name, value) -> {
        String path = component + "." + Arguments.requireNonNull(name, "a name in " + component);
        copy.put(name, copyValue.apply(Arguments.requireNonNull(value, path), path));
      });
    }
    return copy;
  }

  private static double[][] copyRows(double[][] rows, String path) {
    double[][] copy = new double[rows.length][];
    Arrays.setAll(copy, i -> Arguments.requireNonNull(rows[i], path + "[" + i + "]").clone());
    return copy;
  }

  private static List<CovarianceParameters> copyParts(List<CovarianceParameters> parts) {
    List<CovarianceParameters> copy = new ArrayList<>();
    for (CovarianceParameters part : parts) {
      copy.add(Arguments.requireNonNull(part, "parts[" + copy.size() + "]"));
    }
    return List.copyOf(copy);
  }

  private int computeDepth() {
    return PartGraph.<CovarianceParameters, Integer>foldNodes(
        this, CovarianceParameters::parts, (_, depths) -> 1 + depths.stream().reduce(0, Math::max));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CovarianceParameters that
        && hasSameContent(that, new IdentityHashMap<>());
  }

  /** Compares each pair of parts once: the first difference ends the whole comparison. */
  private boolean hasSameContent(
      CovarianceParameters that,
      IdentityHashMap<CovarianceParameters, Set<CovarianceParameters>> visitedPairs) {
    if (!visitedPairs
        .computeIfAbsent(this, _ -> Collections.newSetFromMap(new IdentityHashMap<>()))
        .add(that)) {
      return true;
    }
    boolean isEqual =
        kind.equals(that.kind)
            && dimension == that.dimension
            && scalars.equals(that.scalars)
            && hasSameEntries(vectors, that.vectors, Arrays::equals)
            && hasSameEntries(matrices, that.matrices, Arrays::deepEquals)
            && parts.size() == that.parts.size();
    for (int i = 0; isEqual && i < parts.size(); i++) {
      isEqual = parts.get(i).hasSameContent(that.parts.get(i), visitedPairs);
    }
    return isEqual;
  }

  private static <T> boolean hasSameEntries(
      Map<String, T> first, Map<String, T> second, BiPredicate<T, T> isEqual) {
    return first.keySet().equals(second.keySet())
        && first.keySet().stream().allMatch(key -> isEqual.test(first.get(key), second.get(key)));
  }

  @Override
  public int hashCode() {
    return PartGraph.<CovarianceParameters, Integer>foldNodes(
        this,
        CovarianceParameters::parts,
        (node, partHashes) ->
            Objects.hash(
                node.kind,
                node.dimension,
                node.scalars,
                Arrays.deepHashCode(node.vectors.values().toArray()),
                Arrays.deepHashCode(node.matrices.values().toArray()),
                partHashes));
  }

  @Override
  public String toString() {
    return "CovarianceParameters[%s(%s), names=%s, partCount=%s]"
        .formatted(kind, dimension, viewArrays().listPaths(), parts.size());
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromParameters(this);
  }
}
