package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.LowDimensionalProbability.computeLogProbability;
import static io.github.covary.internal.special.SpecialFunctions.computeLogIntervalProbability;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.internal.io.RowMajorView;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class LowDimensionalProbabilityTest {
  @ParameterizedTest
  @CsvFileSource(resources = "/io/github/covary/reference/low-dimensional-boxes.csv")
  void matchesHighPrecisionValue(ArgumentsAccessor row) {
    int dimension = row.size() / 3;
    double[] lower = new double[dimension];
    double[] upper = new double[dimension];
    double[][] correlation = new double[dimension][dimension];
    for (int i = 0; i < dimension; i++) {
      lower[i] = row.getDouble(3 * i + 2);
      upper[i] = row.getDouble(3 * i + 3);
      for (int j = 0; j < dimension; j++) {
        correlation[i][j] = i == j ? 1 : row.getDouble(3 * i + 1) * row.getDouble(3 * j + 1);
      }
    }
    assertLogEquals(computeLogProbability(lower, upper, correlation), row.getDouble(0));
  }

  @ParameterizedTest
  @CsvSource({
    "0.3, -0.6, 0.2",
    "-0.4, -0.4, -0.4",
    "0.5, 0.5, -0.5",
    "0.6, 0.8, 0",
    "1, 0.3, 0.3",
    "1, 1, 1",
    "0, 0, -0.7",
    "0.999999, 0.999998, 0.999999"
  })
  void orthantAtTheMeanMatchesItsClosedForm(double r01, double r02, double r12) {
    double expected = 0.125 + (Math.asin(r01) + Math.asin(r02) + Math.asin(r12)) / (4 * Math.PI);
    assertLogEquals(
        computeLogCdf(new double[3], createCorrelation(r01, r02, r12)), Math.log(expected));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1 - 0x1p-52, 1 + 0x1p-52})
  void perfectCorrelationIntersectsTheIntervals(double magnitude) {
    double[] lower = {30, 30.5};
    double[] upper = {31, 40};
    assertLogEquals(
        computeLogProbability(lower, upper, createCorrelation(magnitude)),
        computeLogIntervalProbability(30.5, 31));
    assertThat(computeLogProbability(lower, upper, createCorrelation(-magnitude)))
        .isEqualTo(NEGATIVE_INFINITY);
  }

  /** With these correlations the coordinates sum to 0, so the box is a triangle or is empty. */
  @Test
  void rankTwoBoxHasTheAreaOfItsSection() {
    double[][] correlation = createCorrelation(-0.5, -0.5, -0.5);
    double side = 0x1p-20;
    double density = 1 / (2 * Math.PI * Math.sqrt(0.75));
    assertLogEquals(
        computeLogCdf(new double[] {side, 0, 0}, correlation), Math.log(density * side * side / 2));
    assertThat(computeLogCdf(new double[] {1, -2, 0.9}, correlation)).isEqualTo(NEGATIVE_INFINITY);
  }

  /** Three bounds that meet in one point leave a triangle whose size is their rounding error. */
  @Test
  void rankTwoBoxThatTouchesTheSupportIsNegligible() {
    Random random = new Random(1);
    for (int trial = 0; trial < 50; trial++) {
      double x = random.nextGaussian();
      double y = random.nextGaussian();
      double[] upper = {x, y, -(0.6 * x + 0.8 * y) + 1e-15 * trial};
      assertThat(computeLogCdf(upper, createCorrelation(0, -0.6, -0.8))).isLessThan(-55);
    }
  }

  /** Covers the correlations that one factor cannot produce, of full rank and of rank two. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void twoSidesOfOneBoundSumToTheMarginal(int rank) {
    Random random = new Random(rank);
    for (int trial = 0; trial < 60; trial++) {
      double[][] correlation = createRandomCorrelation(random, rank);
      double[] upper = random.doubles(3, -6, 4).toArray();
      double[] lower =
          Arrays.stream(upper)
              .map(b -> random.nextInt(3) > 0 ? NEGATIVE_INFINITY : b - random.nextDouble())
              .toArray();
      lower[2] = NEGATIVE_INFINITY;
      double below = computeLogProbability(lower, upper, correlation);
      lower[2] = upper[2];
      upper[2] = POSITIVE_INFINITY;
      double above = computeLogProbability(lower, upper, correlation);
      lower[2] = NEGATIVE_INFINITY;
      double sum = Math.max(below, above) + Math.log1p(Math.exp(-Math.abs(below - above)));
      assertLogEquals(sum, computeLogProbability(lower, upper, correlation));
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {-0.999999, -0.95, -0.3, 0.01, 0.7, 0.99, 0.99999999})
  void fixedRulesAgreeWithAdaptiveQuadratureAndCoverMostPoints(double correlation) {
    Random random = new Random(1);
    int count = 203;
    double[] first = new double[count];
    double[] second = new double[count];
    for (int i = 0; i < count; i++) {
      double spread = i % 2 == 0 ? 2 : 15;
      first[i] = random.nextGaussian(0, spread);
      double noiseScale = i % 3 == 0 ? Math.sqrt(1 - correlation * correlation) : 1;
      second[i] = random.nextGaussian(correlation * first[i], spread * noiseScale);
    }
    double[] actual = new double[count];
    new BivariateCdf(correlation, count).computeLogCdfs(first, second, actual, 0, count);
    BivariateProbability quadrature = new BivariateProbability(correlation, 1);
    for (int i = 0; i < count; i++) {
      if (!Double.isNaN(actual[i])) {
        assertLogEquals(
            actual[i],
            quadrature.integrateBox(
                StandardInterval.createBelow(first[i]), StandardInterval.createBelow(second[i])));
      }
    }
    assertThat(Arrays.stream(actual).filter(Double::isNaN).count()).isLessThan(count / 5);
  }

  @ParameterizedTest
  @CsvSource({"1, 600, 0", "2, 1500, -0.8", "2, 300, 1", "3, 40, 0.4"})
  void batchMatchesSinglePoints(int dimension, int count, double entry) {
    double[][] correlation =
        dimension == 3 ? createCorrelation(entry, -0.2, 0.6) : createCorrelation(entry);
    Random random = new Random(dimension);
    double[][] points = new double[count][];
    Arrays.setAll(points, _ -> random.doubles(dimension, -20, 10).toArray());
    points[1][0] = POSITIVE_INFINITY;
    points[2][0] = NEGATIVE_INFINITY;
    points[3][dimension - 1] = Double.NaN;
    double[] mean = Arrays.copyOf(new double[] {1, -2, 0.5}, dimension);
    double[] stddev = Arrays.copyOf(new double[] {2, 0.5, 3}, dimension);
    double[] actual = computeLogCdfs(points, mean, stddev, correlation);
    for (int i = 0; i < count; i++) {
      double[] point = points[i];
      Arrays.setAll(point, j -> (point[j] - mean[j]) / stddev[j]);
      assertThat(actual[i])
          .as("point %d", i)
          .isEqualByComparingTo(computeLogCdf(point, correlation));
    }
    assertThat(actual[2]).isEqualTo(NEGATIVE_INFINITY);
    assertThat(actual[3]).isNaN();
  }

  @Test
  void explicitWidthsResolveBoundsThatRoundToOnePoint() {
    double[] point = {2, 2, 2};
    double[] widths = {1e-20, 1e-30, 1e-40};
    // The determinant is 1/2, and the squared Mahalanobis distance is 6.
    double logDensity = -3 - 0.5 * Math.log(0.5 * Math.pow(2 * Math.PI, 3));
    assertLogEquals(
        computeLogProbability(point, point, widths, createCorrelation(0.5, 0.5, 0.5)),
        logDensity + Math.log(1e-90));
  }

  @Test
  void quadratureThatCannotConvergeThrows() {
    Random random = new Random(1);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() ->
            LogConcaveIntegrator.computeLogIntegral(
                (_, _, logs) -> Arrays.setAll(logs, _ -> random.nextDouble()), new double[] {0, 1}))
        .withMessageContaining("after 100 refinements");
  }

  @Test
  void constantCoordinateIsInsideItsOwnBound() {
    double[][] points = {{0, 5}, {0, 6}, {0, 4}};
    assertThat(
            computeLogCdfs(
                points, new double[] {0, 5}, new double[] {1, 0}, createCorrelation(Double.NaN)))
        .containsExactly(
            new double[] {Math.log(0.5), Math.log(0.5), NEGATIVE_INFINITY}, within(1e-15));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e3, 1e10, 1e100, Double.MAX_VALUE})
  void largeBoundsActAsInfinite(double large) {
    double[][] correlation = createCorrelation(0.9, -0.3, -0.5);
    double expected = computeLogCdf(new double[] {-1, 2}, correlation);
    double[] upper = {-1, 2, large};
    assertLogEquals(computeLogCdf(upper, correlation), expected);
    assertLogEquals(
        computeLogProbability(new double[] {-large, -large, -large}, upper, correlation), expected);
  }

  /** The logarithm tends to minus half the squared Mahalanobis distance of the corner. */
  @ParameterizedTest
  @ValueSource(doubles = {1e7, 1e10, 1e30, 1e150})
  void extremeTailKeepsTheDigitsOfItsLogarithm(double t) {
    assertLogEquals(computeLogCdf(new double[] {-t, -t}, createCorrelation(0.5)), -t * t / 1.5);
    assertLogEquals(
        computeLogCdf(new double[] {-t, -t, -t}, createCorrelation(0.5, 0.5, 0.5)), -0.75 * t * t);
  }

  private static void assertLogEquals(double actual, double expected) {
    assertThat(actual).isCloseTo(expected, within(1e-10 * Math.max(1, Math.abs(expected))));
  }

  private static double computeLogCdf(double[] upper, double[][] correlation) {
    double[] lower = new double[upper.length];
    Arrays.fill(lower, NEGATIVE_INFINITY);
    return computeLogProbability(lower, upper, correlation);
  }

  private static double[] computeLogCdfs(
      double[][] points, double[] mean, double[] stddev, double[][] correlation) {
    double[] result = new double[points.length];
    LowDimensionalCdfs.computeLogCdfs(
        RowMajorView.of(points, mean.length), mean, stddev, correlation, result);
    return result;
  }

  private static double[][] createCorrelation(double r) {
    return new double[][] {{1, r}, {r, 1}};
  }

  private static double[][] createCorrelation(double r01, double r02, double r12) {
    return new double[][] {{1, r01, r02}, {r01, 1, r12}, {r02, r12, 1}};
  }

  /** Returns the cosines between three random directions in {@code rank} dimensions. */
  private static double[][] createRandomCorrelation(Random random, int rank) {
    double a = random.nextDouble(Math.PI);
    double b = random.nextDouble(Math.PI);
    double partialCorrelation = rank == 2 ? 1 : random.nextDouble(-1, 1);
    return createCorrelation(
        Math.cos(a),
        Math.cos(b),
        Math.cos(a) * Math.cos(b) + partialCorrelation * Math.sin(a) * Math.sin(b));
  }
}
