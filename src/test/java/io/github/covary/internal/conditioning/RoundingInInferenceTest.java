package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.KernelMatrices.createRbfMatrix;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inference where rank meets rounding. Expected values are closed forms unless a test says so. */
class RoundingInInferenceTest {
  private static final Covariance ZERO_NOISE = Covariance.isotropic(1, 0);
  private static final Covariance UNIT_NOISE = Covariance.isotropic(1, 1);
  private static final double[] ONE = {1};

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-8, 3e11})
  void knownCoordinateLeavesOtherVariancesUnchanged(double unit) {
    double[][] matrix =
        rescaleCovariance(
            new double[] {1, unit, 1}, new double[][] {{4, 1, 1}, {1, 6, 1}, {1, 1, 7}});
    int[] index = {1};
    double[] value = {unit};
    Gaussian once =
        Gaussian.of(new double[3], matrix).observe(index, value, ZERO_NOISE).posterior();
    assertClose(once.condition(index, value).variance(), new double[] {23 / 6.0, 41 / 6.0});
    Gaussian twice = once.observe(index, value, ZERO_NOISE).posterior();
    assertClose(twice.variance(), new double[] {23 / 6.0, 0, 41 / 6.0});
    assertThat(twice.variance()[1]).isZero();
  }

  @Test
  void exactAndNoisyObservationsCommute() {
    Gaussian prior = Gaussian.of(new double[3], createMatrix(3, 3, (i, j) -> i == j ? 2 : 1));
    int[] exact = {2};
    int[] noisy = {0};
    for (Gaussian posterior :
        new Gaussian[] {
          prior
              .observe(exact, ONE, ZERO_NOISE)
              .posterior()
              .observe(noisy, ONE, UNIT_NOISE)
              .posterior(),
          prior
              .observe(noisy, ONE, UNIT_NOISE)
              .posterior()
              .observe(exact, ONE, ZERO_NOISE)
              .posterior()
        }) {
      assertClose(
          posterior.logProb(new double[] {2, 3, 1}),
          -2.7 - Math.log(2 * Math.PI) - 0.5 * Math.log(0.8));
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 178", "3, 1000", "7, 500", "20, 300"})
  void repeatedConstraintIsImposedOnce(int n, int stepCount) {
    double[][] sum = {createFilledVector(n, 1)};
    double[] precisions = createFilledVector(n, 1);
    Gaussian state = Gaussian.standard(n);
    for (int step = 0; step < stepCount; step++) {
      state = state.observe(sum, ONE, ZERO_NOISE).posterior();
      state =
          state
              .observe(new int[] {step % n}, new double[] {Math.sin(step)}, UNIT_NOISE)
              .posterior();
      precisions[step % n]++;
    }
    double total = Arrays.stream(precisions).map(p -> 1 / p).sum();
    assertClose(
        state.variance(), createVector(n, i -> (1 - 1 / (precisions[i] * total)) / precisions[i]));
  }

  /** The expected value is from NumPy, with the constant term handled by Sherman-Morrison. */
  @Test
  void evidenceKeepsTheVarianceUnderALargeConstantTerm() {
    int n = 500;
    Gaussian prior =
        Gaussian.of(
            new double[n],
            createMatrix(n, n, (i, j) -> 1e8 + Math.exp(-(i - j) * (i - j) / 800.0)));
    double[] y = createVector(n, i -> Math.sin(i / 20.0) + 0.01 * Math.sin(i * i));
    Covariance noise = Covariance.isotropic(n, 1e-4);
    assertThat(
            new double[] {
              prior.observe(IntStream.range(0, n).toArray(), y, noise).logEvidence(),
              prior.observe(createIdentity(n), y, noise).logEvidence(),
              prior.plus(noise).logProb(y)
            })
        .containsExactly(createFilledVector(3, 1524.8021185578327), within(0.05));
  }

  /** The least-squares slope of t² / 10 on t = 0..9 is 0.9. */
  @ParameterizedTest
  @ValueSource(doubles = {1e16, 1e30, 1e60, 1e200})
  void diffusePriorUpdatedByRowsGivesLeastSquares(double priorVariance) {
    Gaussian state = new Gaussian(new double[2], Covariance.isotropic(2, priorVariance));
    for (int t = 0; t < 10; t++) {
      state =
          state
              .observe(new double[][] {{1, t - 9}}, new double[] {t * t / 10.0}, UNIT_NOISE)
              .posterior();
    }
    assertClose(state.mean()[1], 0.9);
    assertClose(state.variance()[1], 1 / 82.5);
  }

  @Test
  void conservedSumStaysOnTheSupport() {
    double[][] transition = {{0.75, 0, 0.25}, {0.25, 0.75, 0}, {0, 0.25, 0.75}};
    Covariance process = Covariance.semidefinite(createMatrix(3, 3, (i, j) -> i == j ? 2 : -1));
    double[] point = createFilledVector(3, 10);
    Gaussian state = new Gaussian(point, process);
    for (int step = 0; step < 20_000; step++) {
      double[] y = {10 + Math.sin(step)};
      state =
          state
              .transform(transition)
              .plus(process)
              .observe(new int[] {step % 3}, y, UNIT_NOISE)
              .posterior();
      assertThat(state.logProb(point)).as("step %d", step).isFinite();
    }
    assertThat(state.logProb(new double[] {10, 10, 10.001})).isEqualTo(Double.NEGATIVE_INFINITY);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 50})
  void solvedSystemIsThePointMassAtItsSolution(int transformCount) {
    Gaussian solved =
        Gaussian.standard(2)
            .observe(
                new double[][] {{1, 2}, {3, 5}}, new double[] {1, 3}, Covariance.isotropic(2, 0))
            .posterior();
    for (int i = 0; i < transformCount; i++) {
      solved = solved.transform(createIdentity(2));
    }
    double[] solution = {1, 0};
    Gaussian pointMass = new Gaussian(solution, Covariance.semidefinite(new double[2][2]));
    assertThat(solved.logProb(solution)).isZero();
    assertThat(solved.klDivergence(pointMass)).isZero();
    assertThat(pointMass.klDivergence(solved)).isZero();
    assertThat(solved.logProb(new double[] {1, 1e-9})).isEqualTo(Double.NEGATIVE_INFINITY);
  }

  @ParameterizedTest
  @CsvSource({"1e-160, 1e160, 1e80", "1e160, 1e-160, 1e-80", "1e-300, 1e200, 1e50"})
  void transformDoesNotOverflowBetweenScales(double variance, double factor, double deviation) {
    RandomKey key = RandomKey.of(1);
    Gaussian image =
        new Gaussian(new double[1], Covariance.isotropic(1, variance))
            .transform(new double[][] {{factor}});
    assertClose(image.sample(key)[0] / deviation, Gaussian.standard(1).sample(key)[0]);
  }

  @ParameterizedTest
  @CsvSource({"1e300, 1e-30", "1e300, 1e-300", "1e-300, 1e300"})
  void observeDoesNotOverflowBetweenScales(double priorVariance, double noiseVariance) {
    Gaussian prior = new Gaussian(new double[1], Covariance.isotropic(1, priorVariance));
    Covariance noise = Covariance.isotropic(1, noiseVariance);
    double expected = Math.min(priorVariance, noiseVariance);
    assertClose(prior.observe(new int[] {0}, ONE, noise).posterior().variance()[0] / expected, 1);
    assertClose(
        prior.observe(new double[][] {ONE}, ONE, noise).posterior().variance()[0] / expected, 1);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.2, 0.3})
  void smoothKernelWithoutNoiseHasNoEvidence(double lengthScale) {
    double[] times = createVector(40, i -> i / 39.0);
    Gaussian prior = Gaussian.of(new double[40], createRbfMatrix(times, lengthScale));
    double[] y = createVector(40, i -> Math.sin(6 * times[i]));
    Update update = prior.observe(IntStream.range(0, 40).toArray(), y, Covariance.isotropic(40, 0));
    assertThat(update.logEvidence()).isNaN();
    assertThat(update.posterior().mean()).containsExactly(y, within(1e-4));
  }

  @Test
  void interpolationBeyondDoublePrecisionIsRefused() {
    double[] times = createVector(41, i -> i < 40 ? i / 39.0 : 0.52);
    double[] y =
        createVector(40, i -> Math.pow(6 * times[i] - 2, 2) * StrictMath.sin(12 * times[i] - 4));
    Gaussian prior = Gaussian.of(new double[41], createRbfMatrix(times, 0.5));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> prior.condition(IntStream.range(0, 40).toArray(), y))
        .withMessageContaining("noise");
  }

  @Test
  void crossEntropyOfASingularGaussianIsFiniteWithinTheSupport() {
    Gaussian line = Gaussian.standard(1).transform(new double[][] {{1}, {1}});
    assertClose(line.crossEntropy(Gaussian.standard(2)), Math.log(2 * Math.PI) + 1);
    assertThat(Gaussian.standard(2).crossEntropy(line)).isEqualTo(Double.POSITIVE_INFINITY);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void repeatedIndexIsASecondMeasurement(boolean isDense) {
    Gaussian prior = isDense ? Gaussian.of(new double[2], createIdentity(2)) : Gaussian.standard(2);
    Gaussian posterior =
        prior
            .observe(new int[] {0, 0}, new double[] {1, 2}, Covariance.isotropic(2, 1))
            .posterior();
    assertClose(posterior.mean(), new double[] {1, 0});
    assertClose(posterior.variance(), new double[] {1 / 3.0, 1});
  }

  @Test
  void infiniteNoiseOmitsItsMeasurement() {
    Covariance noise = Covariance.diagonal(new double[] {1, Double.POSITIVE_INFINITY});
    double[] y = {1, 2};
    Gaussian prior = Gaussian.standard(2);
    assertClose(
        prior.observe(new int[] {0, 1}, y, noise).posterior().mean(), new double[] {0.5, 0});
    assertClose(
        prior.observe(createIdentity(2), y, noise).posterior().variance(), new double[] {0.5, 1});
  }

  @Test
  void nanMeasurementIsRefusedWithTheWayToOmitIt() {
    double[] y = {1, Double.NaN};
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Gaussian.standard(2).observe(new int[] {0, 1}, y, Covariance.isotropic(2, 1)))
        .withMessageContainingAll("[1]", "NaN", "noise variance");
  }

  @Test
  void indefinitePrecisionCannotBeConditioned() {
    Gaussian invalid =
        new Gaussian(new double[2], Covariance.fromPrecision(new double[][] {{1, 2}, {2, 1}}));
    assertThatThrownBy(() -> invalid.condition(new int[] {0}, ONE))
        .isInstanceOf(NotPositiveDefiniteException.class);
    assertThatThrownBy(() -> invalid.observe(new int[] {0}, ONE, UNIT_NOISE))
        .isInstanceOf(NotPositiveDefiniteException.class);
  }
}
