package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class SmoothingTest {
  private static final double[][] CONSTANT_VELOCITY = {{1, 1}, {0, 1}};
  private static final double[][] POSITION = {{1, 0}};

  private final InputGenerator inputs = new InputGenerator(1);

  /** Smoothing after y = H x′ + e must equal observing y = H F x + (H w + e) directly. */
  private Gaussian assertMatchesDirectObservation(
      CovarianceFixture state, CovarianceFixture noise, double measurementVariance) {
    int n = state.getDimension();
    int k = noise.getDimension();
    double[][] f = scale(1 / Math.sqrt(n), inputs.nextNormals(k, n));
    double[][] h = scale(1 / Math.sqrt(k), inputs.nextNormals(1, k));
    double[] y = inputs.nextNormals(1);
    Gaussian filtered = state.createGaussian();
    Covariance q = noise.createCovariance();
    Gaussian next =
        filtered
            .transform(f)
            .plus(q)
            .observe(h, y, Covariance.isotropic(1, measurementVariance))
            .posterior();
    double[][] totalNoise =
        add(
            computeCongruence(h, noise.getExpectedMatrix()),
            createDiagonalMatrix(measurementVariance));
    Oracle expected = state.createOracle().observe(multiply(h, f), y, totalNoise);
    Gaussian smoothed = filtered.smoothState(f, q, next);
    assertMoments(smoothed, expected);
    if (filtered.covariance().isPositiveDefinite() && totalNoise[0][0] > 0) {
      assertSameDistribution(smoothed, expected);
    }
    return smoothed;
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES})
  void matchesDenseJointForEveryStructure(CovarianceFixture fixture) {
    CovarianceFixture other = new CovarianceFixtures(60).createDense(5);
    assertMatchesDirectObservation(fixture, fixture, 1);
    assertMatchesDirectObservation(fixture, other, 1);
    assertMatchesDirectObservation(other, fixture, 0);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void keepsTheRankOfTheFilteredStateWithSingularNoise(CovarianceFixture singular) {
    CovarianceFixtures fixtures = new CovarianceFixtures(61);
    for (CovarianceFixture other :
        List.of(fixtures.createDense(12), fixtures.createSemidefinite(12, 2))) {
      for (double measurementVariance : new double[] {0, 1}) {
        assertThat(
                assertMatchesDirectObservation(singular, other, measurementVariance)
                    .covariance()
                    .rank())
            .isEqualTo(singular.createCovariance().rank());
        assertThat(
                assertMatchesDirectObservation(other, singular, measurementVariance)
                    .covariance()
                    .rank())
            .isEqualTo(other.createCovariance().rank());
      }
    }
  }

  @Test
  void exactMeasurementWithoutProcessNoiseLowersTheRank() {
    CovarianceFixture state = new CovarianceFixtures(62).createDense(6);
    Gaussian smoothed = assertMatchesDirectObservation(state, state.times(0), 0);
    assertThat(smoothed.covariance().rank()).isEqualTo(5);
    assertThat(smoothed.logProb(smoothed.sample(RandomKey.of(1)))).isFinite();
  }

  private static Gaussian[] smoothSeries(
      Gaussian prior, double[][] f, Covariance q, double[][] h, double[][] y, Covariance r) {
    Gaussian[] states = new Gaussian[y.length];
    for (int t = 0; t < y.length; t++) {
      Gaussian predicted = t == 0 ? prior : states[t - 1].transform(f).plus(q);
      states[t] = predicted.observe(h, y[t], r).posterior();
    }
    for (int t = y.length - 2; t >= 0; t--) {
      states[t] = states[t].smoothState(f, q, states[t + 1]);
    }
    return states;
  }

  /**
   * The reference is generalized least squares for the first state, in information form, where a
   * diffuse prior only adds a tiny precision. The noise has rank 0, 1 or 2.
   */
  @ParameterizedTest
  @CsvSource({
    "1, 1", "1e15, 0", "1e15, 1", "1e15, 2", "1e18, 0", "1e18, 1", "1e18, 2", "1e30, 0", "1e30, 1",
    "1e30, 2"
  })
  void diffusePriorKeepsItsDigits(double priorVariance, int noiseRank) {
    int stepCount = 8;
    double[][] fullRoot = {{0.125, 0.0625}, {0.25, 0}};
    double[][] q = computeGram(createMatrix(2, 2, (i, j) -> j < noiseRank ? fullRoot[i][j] : 0));
    double[][] y = inputs.nextNormals(stepCount, 1);
    Gaussian prior = new Gaussian(new double[2], Covariance.isotropic(2, priorVariance));
    Gaussian first =
        smoothSeries(
            prior, CONSTANT_VELOCITY, Covariance.dense(q), POSITION, y, Covariance.isotropic(1, 1))[
            0];

    double[][] design = createMatrix(stepCount, 2, (t, j) -> j == 0 ? 1 : t);
    double[][] errorCovariance = createIdentity(stepCount);
    for (int s = 1; s < stepCount; s++) {
      int start = s;
      double[][] effect =
          createMatrix(stepCount, 2, (t, j) -> t < start ? 0 : design[t - start][j]);
      errorCovariance = add(errorCovariance, computeCongruence(effect, q));
    }
    double[][] weighted = multiply(transpose(design), invert(errorCovariance));
    double[][] covariance =
        invert(add(multiply(weighted, design), scale(1 / priorVariance, createIdentity(2))));
    assertSameDistribution(
        first, new Oracle(multiply(covariance, multiply(weighted, flatten(y))), covariance));
  }

  /** Flows between three compartments conserve their total, which is known and far from zero. */
  @ParameterizedTest
  @ValueSource(doubles = {1, 1e9})
  void conservedTotalStaysExactAlongLongSeries(double total) {
    int stepCount = 500;
    double[][] f = {{0.9, 0.2, 0.1}, {0.1, 0.7, 0.1}, {0, 0.1, 0.8}};
    double[][] flows = {{1, 0}, {-1, 1}, {0, -1}};
    Gaussian prior =
        Gaussian.standard(2).transform(flows, scale(total, new double[] {0.6, 0.25, 0.15}));
    Covariance q = Gaussian.standard(1).transform(new double[][] {{0.1}, {-0.1}, {0}}).covariance();
    double[][] y = new double[stepCount][];
    double[] state = prior.sample(RandomKey.of(1));
    for (int t = 0; t < stepCount; t++) {
      y[t] = add(selectEntries(state, 0), inputs.nextNormals(1));
      state = add(multiply(f, state), q.unwhiten(inputs.nextNormals(3)));
    }
    Gaussian[] states =
        smoothSeries(prior, f, q, createSelectionMatrix(3, 0), y, Covariance.isotropic(1, 1));

    double[][] sum = {{1, 1, 1}};
    for (int t : IntStream.of(0, 1, stepCount / 2).toArray()) {
      assertThat(states[t].covariance().rank()).isEqualTo(2);
      assertThat(states[t].transform(sum).variance()).containsOnly(0);
      assertClose(states[t].transform(sum).mean(), new double[] {total});
    }
  }

  @Test
  void invalidArgumentsAreRefusedByName() {
    Gaussian state = Gaussian.standard(2);
    Covariance noise = state.covariance();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> state.smoothState(createIdentity(3), noise, state))
        .withMessageStartingWith("transition[0] must have length 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> state.smoothState(scale(Double.NaN, CONSTANT_VELOCITY), noise, state))
        .withMessageStartingWith("transition[0] must be finite");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> state.smoothState(POSITION, noise, Gaussian.standard(1)))
        .withMessageStartingWith("processNoise must have dimension 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> state.smoothState(CONSTANT_VELOCITY, noise, Gaussian.standard(1)))
        .withMessageStartingWith("nextSmoothed must have dimension 2");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> state.smoothState(CONSTANT_VELOCITY, noise.times(-1), state))
        .withMessageStartingWith("processNoise must be positive semidefinite");
    Gaussian known = state.withCovariance(noise.times(0));
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            known.smoothState(
                CONSTANT_VELOCITY, noise.times(0), known.withMean(new double[] {1, 0})))
        .withMessageStartingWith("the mean of nextSmoothed must lie on the support");
    assertThat(known.smoothState(CONSTANT_VELOCITY, noise.times(0), known).variance())
        .containsOnly(0);
  }
}
