package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CorrelationTest {
  /** Its smallest eigenvalue is 1 − √2. */
  private static final double[][] INDEFINITE = {{1, 1, 0}, {1, 1, 1}, {0, 1, 1}};

  private static final double[] ONES = {1, 1};

  private static double[][] createPair(double correlation) {
    return new double[][] {{1, correlation}, {correlation, 1}};
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.TWO_SIZES, CovarianceFixtures.SINGULAR})
  void everyStructureRoundTripsThroughItsCorrelationMatrix(CovarianceFixture fixture) {
    Covariance covariance = fixture.createCovariance();
    double[][] correlation = covariance.toCorrelationMatrix();
    double[] stddev = Arrays.stream(covariance.variance()).map(Math::sqrt).toArray();

    assertThat(extractDiagonal(correlation)).containsOnly(1);
    assertThat(flatten(abs(correlation))).matches(x -> Arrays.stream(x).allMatch(c -> c <= 1));
    assertClose(
        Covariance.fromCorrelation(correlation, stddev).toMatrix(), fixture.getExpectedMatrix());
  }

  @Test
  void entriesThatMissTheirBoundsByRoundingAreMadeExact() {
    double[][] fromFloats = {{0.99999994f, 1.0000001f}, {1.0000001f, 1.0000001f}};
    assertThat(Covariance.fromCorrelation(fromFloats, new double[] {2, 3}))
        .isEqualTo(Covariance.dense(new double[][] {{4, 6}, {6, 9}}));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1.001, -85, Double.NaN})
  void entryOutOfRangeIsNamed(double entry) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromCorrelation(createPair(entry), ONES))
        .withMessage("correlation[0][1] must be from -1 to 1, but is " + entry);
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1, 1e-170, 1e170, Double.NaN})
  void invalidStddevIsNamed(double stddev) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromCorrelation(createPair(0), new double[] {1, stddev}))
        .withMessage("stddev[1] must be 0 or from 1.0E-150 to 1.0E150, but is " + stddev);
  }

  @Test
  void covarianceOrOneTriangleIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromCorrelation(createDiagonalMatrix(1, 0.04), ONES))
        .withMessage("correlation[1][1] must be 1, but is 0.04");
    double[][] triangle = {{1, 0}, {0.5, 1}};
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromCorrelation(triangle, ONES))
        .withMessageContaining("symmetric");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.computeNearestCorrelation(triangle, 0))
        .withMessageContaining("symmetric");
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-9, 0})
  void indefiniteMatrixIsRefusedInAnyUnitsWithTheRepair(double stddev) {
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> Covariance.fromCorrelation(INDEFINITE, new double[] {1, 1, stddev}))
        .withMessageContainingAll("-0.41", "computeNearestCorrelation");
  }

  @Test
  void indefiniteCovarianceCanBeConvertedForTheRepair() {
    Covariance covariance = Covariance.dense(new double[][] {{4, 9}, {9, 9}});
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(covariance::requirePositiveDefinite)
        .withMessageContaining("computeNearestCorrelation");
    assertThat(covariance.toCorrelationMatrix()).isDeepEqualTo(createPair(1.5));
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(covariance.times(-1)::toCorrelationMatrix);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -2e-16, 1e-33})
  void varianceThatIsSubtractionResidueHasNoCorrelation(double variance) {
    Covariance covariance = Covariance.dense(new double[][] {{1, 1e-16}, {1e-16, variance}});
    assertThat(covariance.toCorrelationMatrix()).isDeepEqualTo(createIdentity(2));
  }

  /** The expected values are from alternating projections in mpmath, with 30 digits. */
  @ParameterizedTest
  @CsvSource({
    "0, 0.76068985340228378, 0.15729810613837599",
    "0.1, 0.70098458641709266, 0.19195420087631657",
    "1, 0, 0"
  })
  void nearestMatrixMatchesHighPrecisionValues(double minEigenvalue, double near, double far) {
    assertThat(flatten(Covariance.computeNearestCorrelation(INDEFINITE, minEigenvalue)))
        .containsExactly(new double[] {1, near, far, near, 1, near, far, near, 1}, within(1e-14));
  }

  /**
   * With Y = X − δ I, X is optimal exactly if some diagonal D makes S = X − G + D semidefinite with
   * S Y = 0. The diagonal of that equation determines D.
   */
  @ParameterizedTest
  @CsvSource({"4, 1, 0", "25, 1, 0.05", "70, 1, 0", "70, 1.5, 1e-8", "40, 100, 0", "12, 1, 0.999"})
  void nearestMatrixMeetsTheOptimalityConditions(int n, double stress, double minEigenvalue) {
    double[][] sample =
        Gaussian.fit(new InputGenerator(n).nextPoints(n / 2 + 1, n))
            .covariance()
            .toCorrelationMatrix();
    double[][] g =
        createMatrix(n, n, (i, j) -> i == j ? 1 : stress * Math.rint(1000 * sample[i][j]) / 1000);
    double[][] x = Covariance.computeNearestCorrelation(g, minEigenvalue);

    double[][] y = subtract(x, scale(minEigenvalue, createIdentity(n)));
    double[][] s = subtract(x, g);
    for (int i = 0; i < n; i++) {
      s[i][i] = -dot(s[i], y[i]) / y[i][i];
    }
    double tolerance = 1e-13 * n * stress * stress / (1 - minEigenvalue);
    assertThat(x).isDeepEqualTo(transpose(x));
    assertThat(extractDiagonal(x)).containsOnly(1);
    assertThat(flatten(multiply(s, y))).containsExactly(new double[n * n], within(tolerance));
    assertThat(computeMinEigenvalue(s)).isGreaterThan(-tolerance);
    assertThat(computeMinEigenvalue(x)).isCloseTo(minEigenvalue, within(1e-14));
    Covariance accepted =
        Covariance.fromCorrelation(x, new InputGenerator(0).nextPowersOfTwo(n, 20));
    assertThat(accepted.isPositiveDefinite()).isEqualTo(minEigenvalue > 0);
    assertThat(Covariance.computeNearestCorrelation(x, minEigenvalue / 2)).isDeepEqualTo(x);
  }

  private static double computeMinEigenvalue(double[][] matrix) {
    // The shift keeps the rank model from rounding a negative value to zero.
    Covariance shifted = Covariance.dense(matrix).plusDiagonal(1);
    return shifted.computeEigendecomposition().eigenvalues()[matrix.length - 1] - 1;
  }

  @Test
  void diagonalDoesNotAffectTheNearestMatrix() {
    assertThat(Covariance.computeNearestCorrelation(new double[][] {{0, 0.3}, {0.3, 7}}, 0))
        .isDeepEqualTo(createPair(0.3));
  }

  @Test
  void nearestMatrixNamesAnInvalidArgument() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.computeNearestCorrelation(createPair(Double.NaN), 0))
        .withMessageContaining("matrix[0][1] is NaN");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.computeNearestCorrelation(createPair(2e4), 0))
        .withMessageContainingAll("matrix[1][0]", "20000", "toCorrelationMatrix");
    for (double minEigenvalue : new double[] {-0.1, 1.5, Double.NaN}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Covariance.computeNearestCorrelation(INDEFINITE, minEigenvalue))
          .withMessage("minEigenvalue must be from 0 to 1, but is " + minEigenvalue);
    }
  }
}
