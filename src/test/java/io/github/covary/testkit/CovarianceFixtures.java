package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Creates seeded, well-conditioned fixtures of every covariance structure. */
public final class CovarianceFixtures {
  /** For {@code @MethodSource}: each structure at n = 12. */
  public static final String SMALL =
      "io.github.covary.testkit.CovarianceFixtures#createSmallFixtures";

  /** For {@code @MethodSource}: each structure at n = 12 and at n = 35, which spans three tiles. */
  public static final String TWO_SIZES =
      "io.github.covary.testkit.CovarianceFixtures#createTwoSizeFixtures";

  /** For {@code @MethodSource}: each structure at n = 1. */
  public static final String SCALARS =
      "io.github.covary.testkit.CovarianceFixtures#createScalarFixtures";

  /** For {@code @MethodSource}: singular structures at n = 12. */
  public static final String SINGULAR =
      "io.github.covary.testkit.CovarianceFixtures#createSingularFixtures";

  private final InputGenerator inputs;

  public CovarianceFixtures(long seed) {
    inputs = new InputGenerator(seed);
  }

  public static List<CovarianceFixture> createSmallFixtures() {
    return new CovarianceFixtures(1).createEveryStructure(3, 4);
  }

  public static List<CovarianceFixture> createTwoSizeFixtures() {
    return Stream.concat(
            createSmallFixtures().stream(),
            new CovarianceFixtures(2).createEveryStructure(7, 5).stream())
        .toList();
  }

  public static List<CovarianceFixture> createScalarFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(3);
    return List.of(
        fixtures.createDense(1),
        fixtures.createDiagonal(1),
        fixtures.createIsotropic(1),
        fixtures.createCholesky(1),
        fixtures.createPrecision(1),
        fixtures.createLowRank(1, 2),
        fixtures.createBanded(1, 0),
        fixtures.createSemidefinite(1, 1),
        createBlockDiagonal(fixtures.createDense(1)),
        createKronecker(fixtures.createDense(1), fixtures.createDense(1)).plusDiagonal(0.5),
        fixtures.createBandedPrecision(1, 0),
        fixtures.createToeplitz(1));
  }

  public static List<CovarianceFixture> createSingularFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(4);
    return List.of(
        fixtures.createSemidefinite(12, 1),
        fixtures.createSemidefinite(12, 5),
        fixtures.createSemidefinite(12, 11),
        fixtures.createSemidefinite(12, 5).times(3),
        fixtures.createGram(12, 7),
        fixtures.createSingularDiagonal(12),
        createKronecker(fixtures.createSingularDiagonal(4), fixtures.createGram(3, 2)),
        createBlockDiagonal(
            fixtures.createDense(3),
            fixtures.createSemidefinite(5, 2),
            fixtures.createLowRank(4, 1)),
        createKronecker(fixtures.createSemidefinite(4, 2), fixtures.createDense(3)),
        createKronecker(fixtures.createDiagonal(3), fixtures.createSemidefinite(4, 3)),
        createKronecker(fixtures.createSemidefinite(3, 2), fixtures.createSemidefinite(4, 2)),
        createKronecker(
            createBlockDiagonal(fixtures.createSemidefinite(2, 1), fixtures.createIsotropic(2)),
            fixtures.createPrecision(3)),
        createBlockDiagonal(
            createKronecker(fixtures.createBanded(3, 1), fixtures.createSemidefinite(3, 1)),
            fixtures.createCholesky(3)));
  }

  /** Returns one fixture per structure, of dimension a · b. Requires a ≥ 3 and b ≥ 3. */
  public List<CovarianceFixture> createEveryStructure(int a, int b) {
    int n = a * b;
    return List.of(
        createDense(n),
        createDiagonal(n),
        createIsotropic(n),
        createCholesky(n),
        createPrecision(n),
        createLowRank(n, 3),
        createBanded(n, 2),
        createSemidefinite(n, n),
        createGram(n, n + 2),
        createBlockDiagonal(createDense(a), createDiagonal(1), createDense(n - a - 1)),
        createKronecker(createDense(a), createDense(b)),
        createKronecker(createDense(a), createDense(b)).plusDiagonal(0.25),
        createKronecker(
            createLowRank(b, 1), createBlockDiagonal(createPrecision(a - 1), createIsotropic(1))),
        createBlockDiagonal(
            createKronecker(createBanded(a, 1), createPrecision(b - 1)), createLowRank(a, 2)),
        createDense(n).plusOuter(inputs.nextNormals(n)),
        createBandedPrecision(n, 2),
        createToeplitz(n));
  }

  /** Returns a random tree of structures and of operations on them. */
  public CovarianceFixture createRandomNesting(int n, int depth) {
    if (depth == 0) {
      return createRandomLeaf(n);
    }
    int firstSize = inputs.nextIntInclusive(1, n);
    int divisor = findLargestDivisor(n, firstSize);
    return switch (inputs.nextIntInclusive(0, 9)) {
      case 0, 1, 2 ->
          createKronecker(
              createRandomNesting(divisor, depth - 1), createRandomNesting(n / divisor, depth - 1));
      case 3, 4 ->
          firstSize == n
              ? createBlockDiagonal(createRandomNesting(n, depth - 1))
              : createBlockDiagonal(
                  createRandomNesting(firstSize, depth - 1),
                  createRandomNesting(n - firstSize, depth - 1));
      case 5 -> createRandomNesting(n, depth - 1).times(inputs.nextPositiveVector(1)[0]);
      case 6 -> createRandomNesting(n, depth - 1).plusDiagonal(0.5);
      case 7 -> createRandomNesting(n, depth - 1).plusDiagonal(inputs.nextPositiveVector(n));
      case 8 -> createRandomNesting(n, depth - 1).plusOuter(inputs.nextNormals(n));
      default -> createRandomNesting(n, depth - 1).plus(createRandomNesting(n, depth - 1));
    };
  }

  /** Returns a random tree of blocks and Kronecker products, with a singular leaf if n > 1. */
  public CovarianceFixture createRandomSingularNesting(int n, int depth) {
    if (depth == 0 || n < 4) {
      return createSemidefinite(n, inputs.nextIntInclusive(1, Math.max(1, n - 1)));
    }
    int firstSize = inputs.nextIntInclusive(2, n - 1);
    int divisor = findLargestDivisor(n, firstSize);
    boolean isKronecker = divisor > 1 && inputs.nextIntInclusive(0, 1) == 0;
    CovarianceFixture a = createRandomSingularNesting(isKronecker ? divisor : firstSize, depth - 1);
    int secondSize = isKronecker ? n / divisor : n - firstSize;
    CovarianceFixture b =
        inputs.nextIntInclusive(0, 1) == 0
            ? createRandomNesting(secondSize, depth - 1)
            : createRandomSingularNesting(secondSize, depth - 1);
    BinaryOperator<CovarianceFixture> combine =
        isKronecker ? CovarianceFixtures::createKronecker : CovarianceFixtures::createBlockDiagonal;
    return inputs.nextIntInclusive(0, 1) == 0 ? combine.apply(a, b) : combine.apply(b, a);
  }

  private static int findLargestDivisor(int n, int limit) {
    return n % limit == 0 ? limit : findLargestDivisor(n, limit - 1);
  }

  private CovarianceFixture createRandomLeaf(int n) {
    return switch (inputs.nextIntInclusive(0, 10)) {
      case 0 -> createDense(n);
      case 1 -> createDiagonal(n);
      case 2 -> createIsotropic(n);
      case 3 -> createCholesky(n);
      case 4 -> createPrecision(n);
      case 5 -> createLowRank(n, inputs.nextIntInclusive(1, n + 1));
      case 6 -> createBanded(n, inputs.nextIntInclusive(0, n - 1));
      case 7 -> createGram(n, n + inputs.nextIntInclusive(0, 60));
      case 8 -> createBandedPrecision(n, inputs.nextIntInclusive(0, n - 1));
      case 9 -> createToeplitz(n);
      default -> createSemidefinite(n, n);
    };
  }

  public CovarianceFixture createDense(int n) {
    double[][] matrix = inputs.nextPositiveDefiniteMatrix(n);
    return new CovarianceFixture("dense" + n, () -> Covariance.dense(matrix), matrix);
  }

  public CovarianceFixture createDiagonal(int n) {
    double[] d = inputs.nextPositiveVector(n);
    return new CovarianceFixture(
        "diagonal" + n, () -> Covariance.diagonal(d), createDiagonalMatrix(d));
  }

  public CovarianceFixture createIsotropic(int n) {
    double v = inputs.nextPositiveVector(1)[0];
    return new CovarianceFixture(
        "isotropic" + n, () -> Covariance.isotropic(n, v), scale(v, createIdentity(n)));
  }

  public CovarianceFixture createCholesky(int n) {
    double[][] lower = computeCholesky(inputs.nextPositiveDefiniteMatrix(n));
    return new CovarianceFixture(
        "factor" + n, () -> Covariance.fromCholesky(lower), computeGram(lower));
  }

  public CovarianceFixture createPrecision(int n) {
    double[][] matrix = inputs.nextPositiveDefiniteMatrix(n);
    return new CovarianceFixture(
        "precision" + n, () -> Covariance.fromPrecision(matrix), invert(matrix));
  }

  public CovarianceFixture createLowRank(int n, int k) {
    double[][] w = scale(1 / Math.sqrt(k), inputs.nextNormals(n, k));
    double[] d = inputs.nextPositiveVector(n);
    return new CovarianceFixture(
        "lowRank" + n + "x" + k,
        () -> Covariance.lowRankPlusDiagonal(w, d),
        add(computeGram(w), createDiagonalMatrix(d)));
  }

  public CovarianceFixture createBanded(int n, int bandwidth) {
    double[][] bands = inputs.nextBands(n, bandwidth);
    return new CovarianceFixture(
        "banded" + n + "w" + bandwidth, () -> Covariance.banded(bands), expandBands(bands));
  }

  public CovarianceFixture createBandedPrecision(int n, int bandwidth) {
    return createBandedPrecision(inputs.nextBands(n, bandwidth));
  }

  public static CovarianceFixture createBandedPrecision(double[][] bands) {
    return new CovarianceFixture(
        "bandedPrecision" + bands[0].length + "w" + (bands.length - 1),
        () -> Covariance.fromBandedPrecision(bands),
        invert(expandBands(bands)));
  }

  /** Returns the symmetric matrix that has these bands. */
  public static double[][] expandBands(double[][] bands) {
    int n = bands[0].length;
    return createMatrix(
        n,
        n,
        (i, j) -> Math.abs(i - j) < bands.length ? bands[Math.abs(i - j)][Math.min(i, j)] : 0);
  }

  public CovarianceFixture createToeplitz(int n) {
    return createToeplitz(n, n - 1);
  }

  /** Returns the covariance of a random moving average of the given order, plus noise. */
  public CovarianceFixture createToeplitz(int n, int order) {
    double[] weights = scale(1 / Math.sqrt(order + 1), inputs.nextNormals(order + 1));
    double[] autocovariance = new double[n];
    autocovariance[0] = 0.5;
    for (int i = 0; i <= order; i++) {
      for (int j = 0; j <= i; j++) {
        autocovariance[i - j] += weights[i] * weights[j];
      }
    }
    return new CovarianceFixture(
        "toeplitz" + n + "q" + order,
        () -> Covariance.fromAutocovariance(autocovariance),
        createMatrix(n, n, (i, j) -> autocovariance[Math.abs(i - j)]));
  }

  public CovarianceFixture createSemidefinite(int n, int rank) {
    double[][] lower = computeCholesky(inputs.nextPositiveDefiniteMatrix(n));
    double[][] w = createMatrix(n, rank, (i, j) -> lower[i][j]);
    double[][] matrix =
        computeCongruence(
            createSelectionMatrix(n, inputs.nextDistinctIndices(n, n)), computeGram(w));
    return new CovarianceFixture(
        "semidefinite" + n + "r" + rank, () -> Covariance.semidefinite(matrix), matrix);
  }

  /** Returns A Aᵀ for an n × k matrix A, in the factored form that {@code transform} returns. */
  public CovarianceFixture createGram(int n, int k) {
    double[][] lower = computeCholesky(inputs.nextPositiveDefiniteMatrix(Math.max(n, k)));
    double[][] a = createMatrix(n, k, (i, j) -> n < k ? lower[j][i] : lower[i][j]);
    return new CovarianceFixture(
        "mapped" + n + "x" + k,
        () -> Gaussian.standard(k).transform(a).covariance(),
        computeGram(a));
  }

  /** Returns a singular diagonal from {@code fitDiagonal}, with a zero at every third index. */
  public CovarianceFixture createSingularDiagonal(int n) {
    double[] row = createVector(n, i -> i % 3 == 1 ? 0 : inputs.nextPositiveVector(1)[0]);
    return new CovarianceFixture(
        "fitted" + n,
        () ->
            Gaussian.fitDiagonal(Points.copyOf(new double[][] {row, scale(-1, row)})).covariance(),
        createDiagonalMatrix(extractDiagonal(computeOuterProduct(row))));
  }

  public static CovarianceFixture createKronecker(CovarianceFixture a, CovarianceFixture b) {
    return new CovarianceFixture(
        "(" + a + " ⊗ " + b + ")",
        () -> Covariance.kronecker(a.createCovariance(), b.createCovariance()),
        Matrices.computeKroneckerProduct(a.getExpectedMatrix(), b.getExpectedMatrix()));
  }

  public static CovarianceFixture createBlockDiagonal(CovarianceFixture... blocks) {
    return new CovarianceFixture(
        Arrays.toString(blocks),
        () ->
            Covariance.blockDiagonal(
                Stream.of(blocks)
                    .map(CovarianceFixture::createCovariance)
                    .toArray(Covariance[]::new)),
        Stream.of(blocks)
            .map(CovarianceFixture::getExpectedMatrix)
            .reduce(Matrices::computeDirectSum)
            .orElseThrow());
  }
}
