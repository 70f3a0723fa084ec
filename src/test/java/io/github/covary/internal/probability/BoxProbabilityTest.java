package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.BoxCase.*;
import static io.github.covary.testkit.Matrices.*;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.*;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.IntegrationOptions;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.ProbabilityEstimate;
import io.github.covary.RandomKey;
import io.github.covary.StandardNormal;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.JavaSerialization;
import io.github.covary.testkit.KernelMatrices;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoxProbabilityTest {
  private static final ProbabilityEstimate EMPTY = new ProbabilityEstimate(NEGATIVE_INFINITY, 0, 0);

  /** Twice the 99% half-width is missed by fewer than one key in 10,000. */
  private static void assertCovers(
      ProbabilityEstimate estimate, double expected, double tolerance) {
    assertThat(estimate.relativeError()).isLessThanOrEqualTo(tolerance);
    assertThat(estimate.logProbability())
        .isCloseTo(expected, within(2 * estimate.relativeError() + 1e-9));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void everyStructureAgreesWithCountedDraws(CovarianceFixture fixture) {
    BoxCase box = createMixedBox(fixture.createGaussian());
    int drawCount = 10_000;
    int hitCount = box.sampleByRejection(drawCount).length;
    assertThat(Math.exp(box.estimateProbability(3e-3, 1 << 16, 0).logProbability()))
        .isCloseTo((double) hitCount / drawCount, within(4.5 * Math.sqrt(hitCount) / drawCount));
  }

  @ParameterizedTest
  @CsvSource({"10, -1, 2", "100, -1, 2", "12, 6, 9"})
  void autoregressiveBoxMatchesTransferOperator(int n, double lower, double upper) {
    assertCovers(
        createCube(createAutoregressive(n, 0.7), lower, upper).estimateProbability(),
        computeAutoregressiveReference(n, 0.7, lower, upper),
        1e-3);
  }

  @Test
  void botevExampleNeedsUnderTenThousandPoints() {
    Covariance covariance =
        Covariance.fromPrecision(createMatrix(25, 25, (i, j) -> i == j ? 1 : 0.5));
    ProbabilityEstimate estimate = createCube(covariance, 0.5, 1).estimateProbability(0, 10_000, 0);
    assertThat(estimate.sampleCount()).isEqualTo(8192);
    // The expected value is a Fourier integral over the sum of the coordinates, by quadrature.
    assertCovers(estimate, -121.049281719, 2e-4);
  }

  @ParameterizedTest
  @CsvSource({"40, 0.3, 1", "40, 0.3, -30", "3000, 0.3, 3", "3000, 0.9999, -2"})
  void oneFactorCdfMatchesQuadrature(int n, double correlation, double upper) {
    double loading = Math.sqrt(correlation);
    double noise = Math.sqrt(1 - correlation);
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(n, 1, (_, _) -> loading), createFilledVector(n, 1 - correlation));
    double center = Math.min(0, upper / loading);
    assertCovers(
        createCube(covariance, NEGATIVE_INFINITY, upper).estimateProbability(),
        computeLogExpectation(
            z -> n * StandardNormal.computeLogCdf((upper - loading * z) / noise),
            center - 8,
            center + 8),
        1e-3);
  }

  @Test
  void factorModelWithNoiselessCoordinateMatchesQuadrature() {
    int n = 5000;
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(n, 1, (_, _) -> 1), createVector(n, i -> i < 2 ? 0 : 1));
    BoxCase box = createCube(covariance, NEGATIVE_INFINITY, 3);
    box.lower()[0] = -1;
    box.upper()[1] = -0.5;
    assertCovers(
        box.estimateProbability(),
        computeLogExpectation(z -> (n - 2) * StandardNormal.computeLogCdf(3 - z), -1, -0.5),
        1e-3);
  }

  @Test
  void factorsBoundedByAPolytopeAreFound() {
    // In the limit of no noise, 200 rows bound two factors to the square [2, 2.01]².
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(200, 2, (i, j) -> i % 2 == j ? 1 : 0), createFilledVector(200, 1e-12));
    double side = StandardNormal.computeCdf(-2) - StandardNormal.computeCdf(-2.01);
    assertCovers(
        createCube(covariance, 2, 2.01).estimateProbability(0.02, 1 << 16, 0),
        2 * Math.log(side),
        0.02);
  }

  @Test
  void blocksMultiplyAndShareTheTolerance() {
    Covariance[] blocks =
        Collections.nCopies(20, createEquicorrelated(5, 0.5)).toArray(Covariance[]::new);
    Covariance covariance =
        Covariance.blockDiagonal(
            Covariance.blockDiagonal(blocks),
            Covariance.isotropic(7, 3),
            createEquicorrelated(3, 0.5));
    // An orthant with correlation 1/2 has the probability 1 / (n + 1).
    assertCovers(
        createCube(covariance, 0, POSITIVE_INFINITY).estimateProbability(),
        -20 * Math.log(6) - 7 * Math.log(2) - Math.log(4),
        1e-3);
  }

  @ParameterizedTest
  @ValueSource(doubles = {POSITIVE_INFINITY, Double.MAX_VALUE})
  void unboundedCoordinatesAreMarginalizedFirst(double infinity) {
    Covariance axis = createEquicorrelated(300, 0.5);
    BoxCase box = createCube(Covariance.kronecker(axis, axis), -infinity, infinity);
    assertThat(box.estimateProbability()).isEqualTo(new ProbabilityEstimate(0, 0, 0));
    Arrays.fill(box.upper(), 5, 8, 0);
    assertCovers(box.estimateProbability(), -Math.log(4), 0);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-5, 1e-13})
  void narrowBoxHasDensityTimesVolume(double width) {
    BoxCase box = createCube(createAutoregressive(9, 0.7), 1.3, 1.3 + width);
    double expected =
        box.gaussian().logProb(createFilledVector(9, 1.3 + width / 2))
            + 9 * Math.log(box.upper()[0] - 1.3);
    assertCovers(box.estimateProbability(), expected, 1e-8);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-10})
  void smoothKernelAgreesWithCountedDraws(double jitter) {
    double[][] kernel = KernelMatrices.createRbfMatrix(KernelMatrices.createGrid(0, 1, 80), 0.2);
    BoxCase box = createCube(Covariance.dense(kernel).plusDiagonal(jitter), NEGATIVE_INFINITY, 1);
    double frequency = box.sampleByRejection(20_000).length / 20_000.0;
    assertThat(Math.exp(box.estimateProbability(3e-3, 1 << 16, 0).logProbability()))
        .isCloseTo(frequency, within(0.015));
  }

  /** Independent (a, b), then a + b and a − b. */
  private static Gaussian createPlane() {
    return Gaussian.standard(2).transform(new double[][] {{1, 0}, {0, 1}, {1, 1}, {1, -1}});
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 40})
  void dependentCoordinatesRestrictASingularGaussian(double bound) {
    // a + b and a − b are independent, and their bounds imply the others.
    double[] lower = {-1, -1e3, bound, bound};
    assertCovers(
        createPlane().estimateProbability(lower, createFilledVector(4, POSITIVE_INFINITY)),
        2 * StandardNormal.computeLogCdf(-bound / Math.sqrt(2)),
        1e-3);
  }

  @Test
  void sliverOfTheSupportIsFound() {
    double side = 1e-4;
    double[] lower = {1, 1, NEGATIVE_INFINITY, -5};
    double[] upper = {POSITIVE_INFINITY, POSITIVE_INFINITY, 2 + side, 5};
    double expected =
        Gaussian.standard(2).logProb(createFilledVector(2, 1 + side / 3))
            + Math.log(side * side / 2);
    assertCovers(createPlane().estimateProbability(lower, upper), expected, 1e-3);
  }

  @ParameterizedTest
  @ValueSource(doubles = {2, 1.999, -50})
  void boxOffTheSupportIsEmpty(double maxSum) {
    double[] lower = {1, 1, NEGATIVE_INFINITY, -5};
    double[] upper = {POSITIVE_INFINITY, POSITIVE_INFINITY, maxSum, 5};
    ProbabilityEstimate estimate = createPlane().estimateProbability(lower, upper);
    assertThat(estimate.logProbability()).isEqualTo(NEGATIVE_INFINITY);
    assertThat(estimate.relativeError()).isZero();
  }

  @Test
  void constantCoordinateLiesInAClosedInterval() {
    Gaussian gaussian = new Gaussian(new double[] {2, 0}, Covariance.diagonal(new double[] {0, 1}));
    assertThat(
            gaussian
                .estimateProbability(new double[] {2, 0}, new double[] {2, 1e9})
                .logProbability())
        .isCloseTo(-Math.log(2), within(1e-15));
    assertThat(gaussian.estimateProbability(new double[] {2.1, 0}, new double[] {3, 1}))
        .isEqualTo(EMPTY);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "Infinity, Infinity", "-Infinity, -Infinity"})
  void emptyIntervalGivesProbabilityZero(double lower, double upper) {
    BoxCase box = createCube(createAutoregressive(6, 0.5), -1, 1);
    box.lower()[4] = lower;
    box.upper()[4] = upper;
    assertThat(box.estimateProbability()).isEqualTo(EMPTY);
  }

  @Test
  void invalidGaussianGivesNan() {
    double[] upper = {0, POSITIVE_INFINITY};
    for (Gaussian gaussian :
        new Gaussian[] {
          Gaussian.of(new double[2], new double[][] {{1, 2}, {2, 1}}),
          Gaussian.standard(2).withMean(new double[] {0, NaN})
        }) {
      assertThat(gaussian.estimateProbability(new double[2], upper).logProbability()).isNaN();
      assertThat(gaussian.computeCdf(upper)).isNaN();
      assertThat(gaussian.computeLogCdf(Points.wrap(upper, 2))[0]).isNaN();
    }
  }

  @Test
  void badBoundsAndOptionsAreRefusedByName() {
    Gaussian gaussian = Gaussian.standard(2);
    double[] withNan = {0, NaN};
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.estimateProbability(withNan, new double[2]))
        .withMessageContaining("lower[1]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.computeCdf(withNan))
        .withMessageContaining("upper[1]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.computeLogCdf(Points.copyOf(new double[][] {{0, 0}, withNan})))
        .withMessageContaining("uppers[1][1]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.truncateToBox(new double[] {-1, 3}, new double[2]))
        .withMessage("lower[1] must be at most upper[1], but they are 3.0 and 0.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.estimateProbability(new double[2], new double[3]))
        .withMessageContaining("upper must have length 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new IntegrationOptions(NaN, 1000, RandomKey.of(0)))
        .withMessageContaining("relativeTolerance");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new IntegrationOptions(0.1, 255, RandomKey.of(0)))
        .withMessageContaining("maxSampleCount");
  }

  @Test
  void tooManyCoupledVariablesAreRefused() {
    Covariance band = Covariance.banded(createFilledVector(4097, 1), createFilledVector(4096, 0.3));
    assertThatIllegalArgumentException()
        .isThrownBy(createCube(band, -1, 1)::estimateProbability)
        .withMessageContainingAll("4096", "4097");
  }

  @Test
  void sampleLimitReturnsTheErrorThatWasReached() {
    ProbabilityEstimate estimate =
        createCube(createEquicorrelated(30, 0.5), 0, POSITIVE_INFINITY)
            .estimateProbability(1e-6, 300, 0);
    assertThat(estimate.sampleCount()).isEqualTo(256);
    assertThat(estimate.relativeError()).isGreaterThan(1e-3);
    assertCovers(estimate, -Math.log(31), 0.2);
  }

  @Test
  void unreachableRequiredToleranceStopsEarlyAndThrows() {
    IntegrationSettings settings = new IntegrationSettings(1e-9, 1L << 24, new Bits128(0, 0), true);
    GaussianBox box = createCube(createAutoregressive(6, 0.5), 0, 9).toInternalBox();
    BoxEstimate estimate = BoxProbability.estimateProbability(box, settings);
    assertThatIllegalStateException()
        .isThrownBy(() -> estimate.requireTolerance(settings.tolerance()))
        .withMessageContainingAll("after 65536 points", "estimateProbability");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void cdfOfABatchMatchesSinglePoints(int n) {
    Gaussian gaussian = new CovarianceFixtures(3).createDense(n).createGaussian();
    Points uppers = gaussian.sample(RandomKey.of(1), 9);
    double[] lower = createFilledVector(n, NEGATIVE_INFINITY);
    double[] logCdfs = gaussian.computeLogCdf(uppers);
    for (int i = 0; i < logCdfs.length; i++) {
      double expected = gaussian.estimateProbability(lower, uppers.point(i)).logProbability();
      assertThat(logCdfs[i]).isCloseTo(expected, within(1e-12));
      assertThat(gaussian.computeCdf(uppers.point(i)))
          .isCloseTo(Math.exp(expected), withinPercentage(1e-10));
    }
  }

  @Test
  void estimateDependsOnKeyButNotOnThreadsOrUnits() {
    BoxCase box = createMixedBox(new CovarianceFixtures(3).createDense(20).createGaussian());
    ProbabilityEstimate estimate = box.estimateProbability(0, 1 << 14, 1);
    assertThat(Parallelism.sequential().call(() -> box.estimateProbability(0, 1 << 14, 1)))
        .isEqualTo(estimate);
    assertThat(box.estimateProbability(0, 1 << 14, 2)).isNotEqualTo(estimate);
    double[] units = createVector(20, i -> Math.scalb(1.0, 40 * (i - 10)));
    double[][] rescale = createDiagonalMatrix(units);
    BoxCase rescaled =
        new BoxCase(
            Gaussian.of(
                multiply(rescale, box.gaussian().mean()),
                rescaleCovariance(units, box.gaussian().covarianceMatrix())),
            createVector(20, i -> units[i] * box.lower()[i]),
            createVector(20, i -> units[i] * box.upper()[i]));
    assertThat(rescaled.estimateProbability(0, 1 << 14, 1).logProbability())
        .isCloseTo(estimate.logProbability(), within(1e-10));
  }

  @ParameterizedTest
  @CsvSource({"0.7, -1, 2", "0.7, 5, 9", "0.3, 12, 14"})
  void errorBarCoversTheTruth(double correlation, double lower, double upper) {
    BoxCase box = createCube(createAutoregressive(4, correlation), lower, upper);
    double truth = computeAutoregressiveReference(4, correlation, lower, upper);
    int missCount = 0;
    for (int seed = 0; seed < 1000; seed++) {
      ProbabilityEstimate estimate = box.estimateProbability(1e-3, 1 << 22, seed);
      double error = Math.abs(Math.expm1(truth - estimate.logProbability()));
      missCount += error <= estimate.relativeError() ? 0 : 1;
    }
    assertThat(missCount).isLessThanOrEqualTo(20);
  }

  @Test
  void valuesSurviveSerialization() throws Exception {
    BoxCase box = createCube(createAutoregressive(5, 0.7), NEGATIVE_INFINITY, 2);
    for (Object value :
        new Object[] {
          box.estimateProbability(),
          box.truncateToBox(),
          new IntegrationOptions(0.1, 999, RandomKey.of(4))
        }) {
      assertThat(JavaSerialization.deserialize(JavaSerialization.serialize(value)))
          .isEqualTo(value)
          .hasSameHashCodeAs(value);
    }
  }
}
