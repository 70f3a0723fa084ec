package io.github.covary.internal.divergence;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.SpectralCases.createGradedMatrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Parallelism;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WassersteinDistanceTest {
  private static double computeDistance(Covariance a, Covariance b) {
    double[] mean = new double[a.dimension()];
    return new Gaussian(mean, a).computeWassersteinDistance(new Gaussian(mean, b));
  }

  private static double computeDenseDistance(double[][] a, double[][] b) {
    return computeDistance(Covariance.dense(a), Covariance.dense(b));
  }

  private static double computeTrace(Covariance covariance) {
    return Arrays.stream(covariance.variance()).sum();
  }

  /**
   * The expected values are from mpmath with 90 digits. A step of 2 gives condition number 1e23.
   */
  @ParameterizedTest
  @CsvSource({
    "0, 0, 1.9520900673657202",
    "0, -10, 0.0023974464528035307",
    "0, -30, 2.2871266562722946e-9",
    "2, 0, 0.42909502856781815",
    "2, -20, 4.9543152909077742e-7",
    "2, -30, 4.8381997075571498e-10"
  })
  void closeArgumentsHaveAnAbsoluteErrorAtRoundingLevel(
      int exponentStep, int changeExponent, double expected) {
    double[][] a = createGradedMatrix(20, exponentStep);
    double[][] b =
        createMatrix(
            20, 20, (i, j) -> a[i][j] * (1 + Math.scalb(1.0, changeExponent - Math.abs(i - j))));
    assertThat(computeDenseDistance(a, b)).isCloseTo(expected, within(3e-14));
    assertThat(computeDenseDistance(b, a)).isCloseTo(expected, within(3e-14));
  }

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    CovarianceFixtures.SINGULAR
  })
  void multipleOfEveryStructureHasItsClosedForm(CovarianceFixture fixture) {
    Covariance covariance = fixture.createCovariance();
    double norm = Math.sqrt(computeTrace(covariance));
    assertThat(computeDistance(covariance, fixture.createCovariance())).isZero();
    for (double ratio : new double[] {0.25, 3, 1 + 1e-4, 1 + 1e-9}) {
      assertThat(computeDistance(covariance, covariance.times(ratio * ratio)))
          .isCloseTo(Math.abs(ratio - 1) * norm, within(1e-13 * norm));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void everyPairOfStructuresMatchesItsDenseMatrices(CovarianceFixture fixture) {
    for (CovarianceFixture other : new CovarianceFixtures(21).createEveryStructure(3, 4)) {
      assertThat(computeDistance(fixture.createCovariance(), other.createCovariance()))
          .isCloseTo(
              computeDenseDistance(fixture.getExpectedMatrix(), other.getExpectedMatrix()),
              within(1e-11));
    }
  }

  /** If B = T A T for a positive definite T, the optimal map is T, and W₂ = ‖(T − I) R‖. */
  @ParameterizedTest
  @CsvSource({"5, 1, 1", "40, 17, 1", "40, 17, 1e-8", "90, 90, 1", "90, 90, 1e-8"})
  void linearImageIsAtTheCostOfItsMap(int n, int rank, double change) {
    InputGenerator inputs = new InputGenerator(n);
    double[][] root = inputs.nextNormals(n, rank);
    double[][] displacement = scale(change, multiply(inputs.nextPositiveDefiniteMatrix(n), root));
    Gaussian a = Gaussian.standard(rank).transform(root);
    Gaussian b = Gaussian.standard(rank).transform(add(root, displacement));
    assertThat(a.computeWassersteinDistance(b))
        .isCloseTo(Math.sqrt(dot(flatten(displacement), flatten(displacement))), within(1e-10));
  }

  /** The QL shift is lost to rounding here, so one singular value takes over 60 sweeps. */
  @Test
  void geometricSpectrumConverges() {
    int n = 600;
    double[][] basis =
        Covariance.dense(createGradedMatrix(n, 0))
            .computeEigendecomposition()
            .eigenvectors()
            .toRows();
    double[] stddev = createVector(n, k -> Math.pow(1e-8, (double) k / n));
    Covariance covariance =
        Gaussian.standard(n)
            .transform(createMatrix(n, n, (i, k) -> basis[k][i] * stddev[k]))
            .covariance();
    assertThat(computeDistance(covariance, covariance.times(4)))
        .isCloseTo(Math.sqrt(dot(stddev, stddev)), within(1e-12));
  }

  @Test
  void supportsMayDifferOrBeOrthogonal() {
    double[][] diagonalA = createDiagonalMatrix(4, 0, 1, 0, 9, 0);
    double[][] diagonalB = createDiagonalMatrix(0, 1, 1, 1e-12, 4, 0);
    assertThat(computeDenseDistance(diagonalA, diagonalB))
        .isCloseTo(Math.sqrt(6 + 1e-12), within(1e-14));
    assertThat(computeDenseDistance(createDiagonalMatrix(9, 0), createDiagonalMatrix(0, 16)))
        .isEqualTo(5);
    assertThat(computeDenseDistance(new double[2][2], createDiagonalMatrix(9, 16))).isEqualTo(5);
    assertThat(
            computeDenseDistance(
                createDiagonalMatrix(1, 9e-20, 0, 0), createDiagonalMatrix(1, 0, 7e-20, 9e-20)))
        .isCloseTo(5e-10, withinPercentage(1e-10));
  }

  @Test
  void partlyOrthogonalSupportsMatchTheirPrincipalAngles() {
    double[][] a = createMatrix(12, 6, (i, k) -> i == k ? 1 : 0);
    double[][] b = createMatrix(12, 6, (i, k) -> k % 2 == 0 ? (i == k + 6 ? 1 : 0) : a[i][k]);
    double[][] mixing =
        Covariance.dense(createGradedMatrix(6, 0))
            .computeEigendecomposition()
            .eigenvectors()
            .toRows();
    Gaussian first = Gaussian.standard(6).transform(multiply(a, mixing));
    assertThat(first.computeWassersteinDistance(Gaussian.standard(6).transform(b)))
        .isCloseTo(Math.sqrt(6), within(1e-14));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-150, 1, 1e150})
  void distanceScalesWithTheUnitAndIncludesTheMeans(double unit) {
    double[][] matrix = scale(unit * unit, new double[][] {{5, 2}, {2, 4}});
    Gaussian a = Gaussian.of(new double[] {0, 4 * unit}, matrix);
    Gaussian b = Gaussian.of(new double[2], scale(4, matrix));
    assertThat(a.computeWassersteinDistance(b)).isCloseTo(5 * unit, withinPercentage(1e-12));
  }

  @Test
  void largeStructuresAreComparedByPartsOrRefused() {
    Covariance factor = Covariance.dense(createGradedMatrix(30, 0));
    Covariance square = Covariance.kronecker(factor, factor.times(-1).times(-1));
    Covariance large = Covariance.kronecker(square, square);
    Covariance negated = Covariance.kronecker(square.times(-8), square.times(-0.5));
    assertThat(computeDistance(large, negated)).isCloseTo(900, within(1e-9));
    assertThat(computeDistance(large, large.times(0))).isCloseTo(900, within(1e-9));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> computeDistance(large, Covariance.isotropic(large.dimension(), 1)))
        .withMessageContaining("computeWassersteinDistance");
  }

  @Test
  void undefinedArgumentGivesNanAndOtherDimensionThrows() {
    Gaussian valid = Gaussian.standard(2);
    Gaussian indefinite = Gaussian.of(new double[2], new double[][] {{1, 2}, {2, 1}});
    assertThat(valid.computeWassersteinDistance(indefinite)).isNaN();
    assertThat(indefinite.computeWassersteinDistance(indefinite)).isNaN();
    assertThat(
            valid
                .withMean(new double[] {Double.POSITIVE_INFINITY, 0})
                .computeWassersteinDistance(valid))
        .isNaN();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> valid.computeWassersteinDistance(Gaussian.standard(3)))
        .withMessage("other must have dimension 2, but has dimension 3");
  }

  @Test
  void parallelResultHasTheSequentialBits() {
    Covariance a = Covariance.dense(createGradedMatrix(300, 0));
    Covariance b = a.plusDiagonal(1e-3);
    assertThat(computeDistance(a, b))
        .isEqualTo(Parallelism.sequential().call(() -> computeDistance(a, b)));
  }
}
