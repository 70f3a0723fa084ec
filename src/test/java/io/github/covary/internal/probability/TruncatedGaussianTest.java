package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.BoxCase.*;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.*;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.IntegrationOptions;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.TruncatedGaussian;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TruncatedGaussianTest {
  private static final RandomKey KEY = RandomKey.of(5);

  /** A factor model with two factors, in which {@code noiselessCount} coordinates have no noise. */
  private static Covariance createFactorModel(int noiselessCount) {
    return Covariance.lowRankPlusDiagonal(
        createMatrix(12, 2, (i, j) -> Math.cos(i * (j + 0.3))),
        createVector(12, i -> i < noiselessCount ? 0 : 0.1 + 0.02 * i));
  }

  static List<BoxCase> createTiltedCases() {
    Gaussian singular =
        Gaussian.standard(3).transform(createMatrix(7, 3, (i, j) -> 1 + Math.cos(i * (j + 1.0))));
    return List.of(
        createCube(createAutoregressive(6, 0.8), 0.5, POSITIVE_INFINITY),
        createCube(createEquicorrelated(4, -0.25), -0.4, 3),
        createCube(singular.covariance(), 1, 6),
        createCube(createFactorModel(0), -0.8, 1.5),
        createCube(createFactorModel(0), NEGATIVE_INFINITY, 0.7),
        createCube(createFactorModel(1), -0.8, 1.5),
        createCube(createFactorModel(3), -0.8, POSITIVE_INFINITY));
  }

  /** Compares two moment estimates, whose error is that of {@code drawCount} draws. */
  private static void assertSameMoments(Gaussian actual, Gaussian expected, double drawCount) {
    double[] stddev = expected.stddev();
    double[] meanErrors = subtract(actual.mean(), expected.mean());
    double[][] covarianceErrors = subtract(actual.covarianceMatrix(), expected.covarianceMatrix());
    for (int i = 0; i < stddev.length; i++) {
      double tolerance = 4.5 * stddev[i] / Math.sqrt(drawCount) + 1e-12;
      assertThat(meanErrors[i]).isCloseTo(0, within(tolerance));
      for (int j = 0; j <= i; j++) {
        assertThat(covarianceErrors[i][j]).isCloseTo(0, within(2 * tolerance * stddev[j] + 1e-12));
      }
    }
  }

  private static void assertAgreesWithRejection(BoxCase box, int proposalCount) {
    double[][] expected = box.sampleByRejection(proposalCount);
    TruncatedGaussian truncated = box.truncateToBox();
    Points draws = truncated.sample(KEY, expected.length);
    assertThat(Arrays.stream(draws.toRows()).allMatch(box::containsPoint)).isTrue();
    Gaussian expectedMoments = Gaussian.fit(Points.copyOf(expected));
    assertSameMoments(Gaussian.fit(draws), expectedMoments, expected.length / 2.0);
    assertSameMoments(
        truncated.estimateMoments(new IntegrationOptions(0.1, 8192, KEY)),
        expectedMoments,
        expected.length);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void everyStructureAgreesWithPlainRejection(CovarianceFixture fixture) {
    assertAgreesWithRejection(createMixedBox(fixture.createGaussian()), 6000);
  }

  @ParameterizedTest
  @MethodSource("createTiltedCases")
  void tiltedDrawsAgreeWithPlainRejection(BoxCase box) {
    assertAgreesWithRejection(box, 200_000);
  }

  @ParameterizedTest
  @CsvSource({"50, Infinity", "-2, -1.9999999999"})
  void drawsInADistantOrNarrowBoxMatchItsMoments(double lower, double upper) {
    TruncatedGaussian truncated =
        createCube(createAutoregressive(5, 0.6), lower, upper).truncateToBox();
    Gaussian moments = truncated.estimateMoments();
    double[][] draws = truncated.sample(KEY, 4000).toRows();
    double[] stddev = moments.stddev();
    for (int j = 0; j < 5; j++) {
      double mean = moments.mean()[j];
      int column = j;
      double[] scores = createVector(draws.length, i -> (draws[i][column] - mean) / stddev[column]);
      assertThat(Arrays.stream(scores).average().orElseThrow()).isCloseTo(0, within(0.07));
      assertThat(dot(scores, scores) / scores.length).isCloseTo(1, within(0.2));
    }
  }

  @ParameterizedTest
  @MethodSource("createTiltedCases")
  void drawIsAddressableOnAnyThreads(BoxCase tilted) {
    tilted.lower()[1] = NEGATIVE_INFINITY;
    tilted.upper()[1] = POSITIVE_INFINITY;
    int n = tilted.lower().length;
    Points all = tilted.truncateToBox().sample(KEY, 30, 50);
    TruncatedGaussian truncated = tilted.truncateToBox();
    assertThat(all.shape()).containsExactly(30, 50, n);
    assertThat(truncated.sample(KEY)).isEqualTo(all.point(0, 0));
    Points shard = Points.allocate(21, n);
    Parallelism.sequential().run(() -> truncated.sampleInto(KEY, 1403, shard));
    assertThat(shard).isEqualTo(all.sliceRows(1403, 1424));
    assertThat(truncated.sample(RandomKey.of(6))).isNotEqualTo(all.point(0, 0));
  }

  @Test
  void factorModelWithLittleNoiseIsSampledInItsDenseForm() {
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(16, 4, (i, j) -> 1 + Math.cos(i * (j + 1.0))),
            createFilledVector(16, 1e-4));
    BoxCase box = createCube(covariance, 150, POSITIVE_INFINITY);
    assertThat(box.truncateToBox().sample(KEY, 100).toRows())
        .matches(rows -> Arrays.stream(rows).allMatch(box::containsPoint));
  }

  @ParameterizedTest
  @MethodSource("createTiltedCases")
  void envelopeBoundsEveryWeightTightly(BoxCase tilted) {
    SeparatedBox box = SeparatedBox.fromStructure(tilted.toInternalBox());
    Envelope envelope = Envelope.fromTilt(box, new MinimaxTilt(box));
    int variableCount = box.getVariableCount();
    SobolPoints points =
        Scrambles.createScramble(IntegrationSettings.PROBABILITY_DEFAULTS, 0, variableCount);
    double maxLogWeight = NEGATIVE_INFINITY;
    try (PointBlock block = new PointBlock(variableCount)) {
      for (int first = 0; first < 8192; first += PointBlock.MAX_LANE_COUNT) {
        block.generatePoints(envelope.proposal(), points, first, PointBlock.MAX_LANE_COUNT);
        maxLogWeight = Math.max(maxLogWeight, Arrays.stream(block.logWeights).max().orElseThrow());
      }
    }
    assertThat(maxLogWeight - envelope.logWeightBound()).isBetween(-0.5, 1e-12);
  }

  @Test
  void fewBoundsKeepTheCostOfALargeStructure() {
    Covariance axis = createAutoregressive(150, 0.9);
    BoxCase box =
        createCube(Covariance.kronecker(axis, axis), NEGATIVE_INFINITY, POSITIVE_INFINITY);
    box.lower()[0] = 30;
    double[] draw = box.truncateToBox().sample(KEY);
    assertThat(draw[0]).isBetween(30.0, 31.0);
    assertThat(draw[1]).isCloseTo(0.9 * draw[0], within(2.0));
    assertThat(draw[150]).isCloseTo(0.9 * draw[0], within(2.0));
  }

  @Test
  void lowAcceptanceRateIsRefusedBeforeAnyDraw() {
    int n = 400;
    TruncatedGaussian truncated = createCube(createAutoregressive(n, 0.7), -1, 2).truncateToBox();
    Points out = Points.allocate(2, n);
    assertThatIllegalStateException()
        .isThrownBy(() -> truncated.sampleInto(KEY, 0, out))
        .withMessageMatching("the predicted acceptance rate .* is \\d\\.\\de-\\d+, .*");
    assertThat(out.data()).containsOnly(0);
  }

  @Test
  void diagonalMomentsAreExact() {
    Gaussian gaussian = new Gaussian(new double[] {1, 0, 3}, Covariance.isotropic(3, 4));
    double[] lower = {1, NEGATIVE_INFINITY, NEGATIVE_INFINITY};
    double[] upper = {POSITIVE_INFINITY, 0, POSITIVE_INFINITY};
    Gaussian moments = gaussian.truncateToBox(lower, upper).estimateMoments();
    double shift = 2 * Math.sqrt(2 / Math.PI);
    assertClose(moments.mean(), new double[] {1 + shift, -shift, 3});
    assertClose(moments.variance(), new double[] {4 - shift * shift, 4 - shift * shift, 4});
  }

  @ParameterizedTest
  @CsvSource({
    "-0.3, 0.4",
    "-1, 2",
    "2, 2.4",
    "5.9, 9",
    "6.1, 9",
    "7, 7.2",
    "-400.01, -400",
    "3, 3.000001"
  })
  void univariateMomentsMatchQuadrature(double lower, double upper) {
    TruncatedNormal normal = TruncatedNormal.fromInterval(lower, upper, upper - lower);
    double logMass = computeLogExpectation(_ -> 0, lower, upper);
    double logOffset = computeLogExpectation(z -> Math.log(z - lower), lower, upper);
    double logSquare =
        computeLogExpectation(z -> 2 * Math.log(Math.abs(z - normal.mean())), lower, upper);
    assertThat(normal.mean() - lower)
        .isCloseTo(Math.exp(logOffset - logMass), withinPercentage(1e-6));
    assertThat(normal.variance()).isCloseTo(Math.exp(logSquare - logMass), withinPercentage(1e-6));
  }

  @Test
  void singularMomentsKeepTheSupport() {
    BoxCase box = createTiltedCases().get(2);
    Gaussian moments = box.truncateToBox().estimateMoments();
    assertThat(moments.covariance().rank()).isEqualTo(3);
    assertThat(moments.logProb(box.truncateToBox().sample(KEY))).isFinite();
  }

  @ParameterizedTest
  @CsvSource({"3, 0", "7, 0", "7, 4"})
  void gradientMatchesFiniteDifferences(int n, double shift) {
    BoxCase box = createMixedBox(new CovarianceFixtures(2).createDense(n).createGaussian());
    Gaussian gaussian =
        box.gaussian().withMean(add(box.gaussian().mean(), createFilledVector(n, shift)));
    Gradient gradient =
        gaussian.truncateToBox(box.lower(), box.upper()).estimateLogProbabilityGradient();
    double[] v = createVector(n, i -> Math.cos(i));
    assertDerivative(
        dot(gradient.mean(), v), box, h -> gaussian.withMean(add(gaussian.mean(), scale(h, v))));
    assertDerivative(
        dot(v, gradient.multiply(v)),
        box,
        h ->
            Gaussian.of(
                gaussian.mean(),
                add(gaussian.covarianceMatrix(), scale(h, computeOuterProduct(v)))));
    assertClose(gradient.multiply(v), multiply(gradient.covariance(), v));
    assertClose(gradient.variance(), extractDiagonal(gradient.covariance()));
  }

  private static void assertDerivative(double actual, BoxCase box, DoubleFunction<Gaussian> path) {
    double step = 1e-3;
    double[] values =
        createVector(
            2,
            i ->
                new BoxCase(path.apply((2 * i - 1) * step), box.lower(), box.upper())
                    .estimateProbability(0, 1 << 15, 0)
                    .logProbability());
    assertThat(actual)
        .isCloseTo((values[1] - values[0]) / (2 * step), within(3e-3 * (1 + Math.abs(actual))));
  }

  @Test
  void momentsThrowUnlessTheyConverge() {
    TruncatedGaussian truncated = createTiltedCases().getFirst().truncateToBox();
    assertThatIllegalStateException()
        .isThrownBy(() -> truncated.estimateMoments(new IntegrationOptions(1e-6, 512, KEY)))
        .withMessageContainingAll("512", "maxSampleCount");
  }

  @Test
  void logProbIsNormalizedInsideAndInfiniteOutside() {
    BoxCase box = createCube(createEquicorrelated(2, 0.5), 0, POSITIVE_INFINITY);
    TruncatedGaussian truncated = box.truncateToBox();
    double[][] rows = {{0, 2}, {-1e-9, 2}, {NaN, -1}};
    double[] logProbs = truncated.logProb(rows);
    assertClose(logProbs[0], box.gaussian().logProb(rows[0]) + Math.log(3));
    assertThat(logProbs[1]).isEqualTo(NEGATIVE_INFINITY);
    assertThat(logProbs[2]).isNaN();
    assertThat(truncated.logProb(Points.copyOf(rows))).isEqualTo(logProbs);
    assertClose(truncated.logProb(rows[0]), logProbs[0]);
  }

  @Test
  void boundsAreCopiedAndCompared() {
    BoxCase box = createCube(createEquicorrelated(2, 0.5), 0, 1);
    TruncatedGaussian truncated = box.truncateToBox();
    assertThat(truncated).isEqualTo(box.truncateToBox());
    box.upper()[1] = 2;
    assertThat(truncated).isNotEqualTo(box.truncateToBox());
    assertThat(truncated.toString()).endsWith("lower=[0.0, 0.0], upper=[1.0, 1.0]]");
  }

  @Test
  void boxOfProbabilityZeroIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Gaussian.standard(2).truncateToBox(new double[] {0, 1}, new double[] {1, 1}))
        .withMessageContainingAll("lower[1]", "condition");
    TruncatedGaussian offSupport =
        createCube(createEquicorrelated(5, -0.25), 0.1, 1).truncateToBox();
    assertThatIllegalStateException()
        .isThrownBy(() -> offSupport.sample(KEY))
        .withMessageContaining("support");
    assertThatIllegalStateException()
        .isThrownBy(offSupport::estimateMoments)
        .withMessageContaining("support");
    assertThatIllegalStateException()
        .isThrownBy(() -> offSupport.logProb(new double[5]))
        .withMessageContaining("support");
  }

  @Test
  void indefiniteCovarianceHasNanDensityAndNoDraws() {
    TruncatedGaussian truncated = createCube(createEquicorrelated(2, 2), 0, 1).truncateToBox();
    assertThat(truncated.logProb(new double[2])).isNaN();
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> truncated.sample(KEY));
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(truncated::estimateMoments);
  }
}
