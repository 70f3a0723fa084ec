package io.github.covary.internal.covariance;

import static io.github.covary.internal.covariance.DescriptorParameter.Shape.BANDS;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.LOWER_TRIANGLE;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.MATRIX;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.MATRIX_LIST;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.OPTIONAL_SCALAR;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.SCALAR;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.VECTOR;
import static io.github.covary.internal.covariance.DescriptorParameter.checkCount;

import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.TriangularMatrix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;

/**
 * The schema of one kind of {@link CovarianceDescriptor}. Names and layouts are a released format:
 * a kind may gain an optional last parameter, and any other change takes a new kind.
 */
public final class DescriptorKind {
  private static final int UNBOUNDED = Integer.MAX_VALUE;

  /**
   * To add a kind, add an entry. Its parameters are in the order of {@link
   * CovarianceDescriptor#numbers}.
   */
  private static final List<DescriptorKind> KINDS =
      List.of(
          defineLeaf(
              "dense",
              d -> DenseCovariance.of(d.copySymmetric(0)),
              LOWER_TRIANGLE.withName("lowerTriangle")),
          defineLeaf(
              "semidefinite",
              d -> new DenseCovariance(d.copySymmetric(0), true, getTolerance(d), false),
              LOWER_TRIANGLE.withName("lowerTriangle"),
              OPTIONAL_SCALAR.withName("tolerance")),
          defineLeaf(
              "denseWithResidue",
              d -> new DenseCovariance(d.copySymmetric(0), false, 0, true),
              LOWER_TRIANGLE.withName("lowerTriangle")),
          defineLeaf(
              "semidefiniteWithResidue",
              d -> new DenseCovariance(d.copySymmetric(0), true, getTolerance(d), true),
              LOWER_TRIANGLE.withName("lowerTriangle"),
              OPTIONAL_SCALAR.withName("tolerance")),
          defineLeaf(
              "precision",
              d -> new PrecisionCovariance(d.copySymmetric(0)),
              LOWER_TRIANGLE.withName("lowerTriangle")),
          defineLeaf(
              "cholesky",
              d -> new CholeskyCovariance(TriangularMatrix.of(d.dimension(), d.getLowerEntries(0))),
              LOWER_TRIANGLE.withName("lowerTriangle")),
          defineLeaf(
              "isotropic",
              d -> DiagonalCovariance.ofIsotropic(d.dimension(), d.getScalar(0)),
              SCALAR.withName("variance")),
          defineLeaf(
              "diagonal",
              d -> DiagonalCovariance.of(d.copyVector(0)),
              VECTOR.withName("variances")),
          defineLeaf(
              "semidefiniteDiagonal",
              d -> DiagonalCovariance.restoreSemidefinite(d.copyVector(0)),
              VECTOR.withName("variances")),
          defineLeaf(
              "banded",
              d -> new BandedCovariance(SymmetricBand.of(d.numbers())),
              BANDS.withName("bands")),
          defineLeaf(
              "bandedPrecision",
              d -> new BandedPrecisionCovariance(SymmetricBand.of(d.numbers())),
              BANDS.withName("bands")),
          defineLeaf(
              "toeplitz",
              d -> new ToeplitzCovariance(d.copyVector(0)),
              VECTOR.withName("autocovariance")),
          defineLeaf(
              "lowRankPlusDiagonal",
              d ->
                  new LowRankCovariance(
                      d.copyMatrix(0), DiagonalCovariance.of(d.copyVector(1)), requireSign(d, 2)),
              MATRIX.withName("loadings"),
              VECTOR.withName("diagonal"),
              SCALAR.withName("sign")),
          defineLeaf(
              "squareRoot",
              d -> new GramCovariance(d.copyVector(0), d.copyMatrices(2)),
              VECTOR.withName("roundingVariances"),
              VECTOR.withName("squaredMeanErrors"),
              MATRIX_LIST.withName("root")),
          defineLeaf(
              "positiveDefiniteRoot",
              d -> new GramCovariance(null, d.copyMatrices(0)),
              MATRIX_LIST.withName("root")),
          defineLeaf(
              "rankDeficient",
              d ->
                  RankDeficientCovariance.restore(
                      d.copyMatrix(0), d.copyVector(1), d.copyVector(2), d.getScalar(3)),
              MATRIX.withName("root"),
              VECTOR.withName("pivotNumbers"),
              VECTOR.withName("rowErrors"),
              SCALAR.withName("hasDensity")),
          new DescriptorKind(
              "toSemidefinite", 1, 1, d -> SemidefiniteView.of(d.parts().getFirst())),
          new DescriptorKind(
              "blockDiagonal", 1, UNBOUNDED, d -> BlockDiagonalCovariance.of(d.parts())),
          new DescriptorKind(
              "kronecker", 2, 2, d -> KroneckerCovariance.of(d.parts().get(0), d.parts().get(1))),
          new DescriptorKind(
              "kroneckerPlusNoise",
              1,
              1,
              d -> new ShiftedKroneckerCovariance(requireKronecker(d), d.getScalar(0)),
              SCALAR.withName("noiseVariance")));

  private final String name;
  private final int minPartCount;
  private final int maxPartCount;

  /** Receives a descriptor whose array lengths and part count are valid. */
  private final Function<CovarianceDescriptor, CovarianceMatrix> factory;

  private final List<DescriptorParameter> parameters;

  DescriptorKind(
      String name,
      int minPartCount,
      int maxPartCount,
      Function<CovarianceDescriptor, CovarianceMatrix> factory,
      DescriptorParameter... parameters) {
    this.name = name;
    this.minPartCount = minPartCount;
    this.maxPartCount = maxPartCount;
    this.factory = factory;
    this.parameters = List.of(parameters);
  }

  private static DescriptorKind defineLeaf(
      String name,
      Function<CovarianceDescriptor, CovarianceMatrix> factory,
      DescriptorParameter... parameters) {
    return new DescriptorKind(name, 0, 0, factory, parameters);
  }

  private static double getTolerance(CovarianceDescriptor descriptor) {
    return descriptor.numbers().length > 1 ? descriptor.getScalar(1) : 0;
  }

  private static double requireSign(CovarianceDescriptor descriptor, int index) {
    double sign = descriptor.getScalar(index);
    if (Math.abs(sign) != 1) {
      throw new IllegalArgumentException("sign must be 1 or -1, but is " + sign);
    }
    return sign;
  }

  private static KroneckerCovariance requireKronecker(CovarianceDescriptor descriptor) {
    CovarianceMatrix part = descriptor.parts().getFirst();
    if (part instanceof KroneckerCovariance kronecker) {
      return kronecker;
    }
    throw new IllegalArgumentException(
        "parts[0] must have kind kronecker, but has kind " + part.getKind());
  }

  public static List<String> listNames() {
    return KINDS.stream().map(kind -> kind.name).toList();
  }

  static DescriptorKind getByName(String name) {
    for (DescriptorKind kind : KINDS) {
      if (kind.name.equals(name)) {
        return kind;
      }
    }
    throw new IllegalArgumentException(
        "kind must be one of " + listNames() + ", but is \"" + name + "\"");
  }

  CovarianceMatrix createCovariance(CovarianceDescriptor descriptor) {
    int dimension = descriptor.dimension();
    checkCount("dimension", dimension, 1, UNBOUNDED);
    checkCount("the number of parts", descriptor.parts().size(), minPartCount, maxPartCount);
    double[][] numbers = descriptor.numbers();
    checkCount(
        "the number of arrays",
        numbers.length,
        parameters.stream().mapToInt(DescriptorParameter::getMinArrayCount).sum(),
        parameters.stream().mapToLong(parameter -> parameter.getMaxArrayCount(dimension)).sum());
    for (int p = 0; p < parameters.size(); p++) {
      double[][] arrays = selectArrays(numbers, p);
      for (int i = 0; i < arrays.length; i++) {
        parameters.get(p).checkArray(dimension, i, arrays[i]);
      }
    }
    CovarianceMatrix covariance = factory.apply(descriptor);
    if (covariance.getDimension() != dimension) {
      throw new IllegalArgumentException(
          "dimension is "
              + dimension
              + ", but the parts give dimension "
              + covariance.getDimension());
    }
    return covariance;
  }

  /** Each parameter has one array, except that the last has all that remain. */
  private double[][] selectArrays(double[][] numbers, int parameterIndex) {
    boolean isLast = parameterIndex == parameters.size() - 1;
    return Arrays.copyOfRange(
        numbers, parameterIndex, isLast ? numbers.length : parameterIndex + 1);
  }

  NamedArrays unpackArrays(int dimension, double[][] numbers) {
    NamedArrays arrays = NamedArrays.createEmpty();
    for (int p = 0; p < parameters.size(); p++) {
      parameters.get(p).unpackArrays(dimension, selectArrays(numbers, p), arrays);
    }
    return arrays;
  }

  double[][] packArrays(int dimension, NamedArrays arrays) {
    checkCount("dimension", dimension, 1, UNBOUNDED);
    NamedArrays remaining =
        new NamedArrays(
            new LinkedHashMap<>(arrays.scalars()),
            new LinkedHashMap<>(arrays.vectors()),
            new LinkedHashMap<>(arrays.matrices()));
    List<double[]> numbers = new ArrayList<>();
    for (DescriptorParameter parameter : parameters) {
      numbers.addAll(parameter.packArrays(dimension, remaining));
    }
    List<String> unknownPaths = remaining.listPaths();
    if (!unknownPaths.isEmpty()) {
      throw new IllegalArgumentException(
          unknownPaths.getFirst() + " is not a parameter of kind " + name);
    }
    return numbers.toArray(double[][]::new);
  }
}
