package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.KernelMatrices.createGrid;
import static io.github.covary.testkit.KernelMatrices.createRbfMatrix;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.JavaSerialization;
import io.github.covary.testkit.Oracle;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Extreme ratios of prior to noise, and long chains of operations. */
@Tag("backend")
class IllConditionedInferenceTest {
  private static final int[] OBSERVED_INDICES = {7, 2, 5};

  private final InputGenerator inputs = new InputGenerator(1);

  @Test
  void rbfProcessInterpolatesNoiselessValuesOnFineGrid() {
    double[] t = IntStream.range(0, 99).mapToDouble(i -> i / 98.0).toArray();
    double[][] kernel = new double[99][99];
    for (int i = 0; i < 99; i++) {
      for (int j = 0; j < 99; j++) {
        kernel[i][j] = Math.exp(-Math.pow((t[i] - t[j]) / 0.3, 2) / 2);
      }
    }
    int[] evenIndices = IntStream.range(0, 50).map(i -> 2 * i).toArray();
    double[] values = IntStream.of(evenIndices).mapToDouble(i -> Math.sin(5 * t[i])).toArray();

    double[] mean = Gaussian.of(new double[99], kernel).condition(evenIndices, values).mean();

    for (int i = 0; i < mean.length; i++) {
      assertThat(mean[i]).isCloseTo(Math.sin(5 * t[2 * i + 1]), within(1e-5));
    }
  }

  /** The values of d span both low-rank factorizations, and both distance formulas in span(W). */
  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-2, 2.1e-4, 1.9e-4, 1e-8, 1e-16})
  void lowRankMahalanobisDistanceIsAccurateInSpanOfLoadings(double d) {
    int n = 2000;
    double[][] w = new double[n][];
    Arrays.setAll(w, i -> new double[] {1, i % 2 == 0 ? 1 : -1});
    double[] diagonal = new double[n];
    Arrays.fill(diagonal, d);
    double[] ones = new double[n];
    Arrays.fill(ones, 1);

    Gaussian gaussian = new Gaussian(new double[n], Covariance.lowRankPlusDiagonal(w, diagonal));

    // The whitened point has norm √(n / d), and its n rounding errors may be orthogonal to W.
    double orthogonalError = n * Math.ulp(1.0) * Math.sqrt(n / d);
    assertThat(gaussian.mahalanobisSquared(ones))
        .isCloseTo(n / (n + d), within(1e-9 + orthogonalError * orthogonalError));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void observeWithNegligibleNoiseMatchesCondition(CovarianceFixture prior) {
    double[] y = inputs.nextNormals(3);
    for (double noise : new double[] {1e-14, 1e-20, 1e-40}) {
      Covariance noiseCovariance = Covariance.isotropic(3, noise);
      for (Update update :
          List.of(
              prior.createGaussian().observe(OBSERVED_INDICES, y, noiseCovariance),
              prior
                  .createGaussian()
                  .observe(createSelectionMatrix(12, OBSERVED_INDICES), y, noiseCovariance))) {
        assertClose(
            update.logEvidence(), prior.createOracle().marginal(OBSERVED_INDICES).logProb(y));
        assertMoments(
            update.posterior().marginal(complementIndices(12, OBSERVED_INDICES)),
            prior.createOracle().condition(OBSERVED_INDICES, y));
        if (noise > 1e-25) {
          assertThat(update.posterior().variance()[7]).isCloseTo(noise, withinPercentage(0.01));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void observeWithMixedNoiseScalesMatchesOracle(CovarianceFixture prior) {
    double[][] h = inputs.nextNormals(3, 12);
    double[] y = inputs.nextNormals(3);
    double[] noise = {1, 1e-20, 1};
    Update update = prior.createGaussian().observe(h, y, Covariance.diagonal(noise));
    assertMoments(
        update.posterior(), prior.createOracle().observe(h, y, createDiagonalMatrix(noise)));
    assertClose(
        update.logEvidence(),
        prior.createOracle().predictObservation(h, createDiagonalMatrix(noise)).logProb(y));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void diffusePriorGivesLeastSquaresEstimate(CovarianceFixture fixture) {
    for (int rowCount : new int[] {16, 60}) {
      double[][] h = inputs.nextNormals(rowCount, 12);
      double[] y = inputs.nextNormals(rowCount);
      double[][] covarianceOfEstimate = invert(computeGram(transpose(h)));
      Oracle expected =
          new Oracle(
              multiply(covarianceOfEstimate, multiply(transpose(h), y)), covarianceOfEstimate);
      for (double priorScale : new double[] {1e16, 1e30}) {
        Gaussian prior = fixture.times(priorScale).createGaussian();
        assertSameDistribution(
            prior.observe(h, y, Covariance.isotropic(rowCount, 1)).posterior(), expected);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10, 30, 100})
  void noiselessRbfProcessInterpolatesPriorDraw(int count) {
    Gaussian prior = Gaussian.of(new double[150], createRbfMatrix(createGrid(0, 1, 150), 0.2));
    double[] draw = prior.sample(RandomKey.of(count));
    int[] observedIndices = inputs.nextDistinctIndices(count, 150);
    Gaussian posterior = prior.condition(observedIndices, selectEntries(draw, observedIndices));
    double[] errors =
        subtract(selectEntries(draw, complementIndices(150, observedIndices)), posterior.mean());
    double[] stddev = posterior.stddev();
    for (int i = 0; i < errors.length; i++) {
      assertThat(Math.abs(errors[i])).isLessThan(5 * stddev[i] + 1e-6);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1})
  void kalmanFilterWithSingularProcessNoiseMatchesDenseRecursion(double noiseVariance) {
    double[][] transitionMatrix = {{1, 1, 0}, {0, 1, 1}, {0, 0, 0.9}};
    double[][] processNoise = computeOuterProduct(new double[] {0.25, 0.5, 1});
    double[][] h = {{1, 0, 0}};
    double[][] noise = {{noiseVariance}};
    Gaussian state = Gaussian.standard(3);
    Oracle expected = new Oracle(new double[3], createIdentity(3));
    for (int step = 0; step < 25; step++) {
      double[] y = inputs.nextNormals(1);
      state = state.transform(transitionMatrix).plus(Covariance.semidefinite(processNoise));
      state = state.observe(h, y, Covariance.semidefinite(noise)).posterior();
      expected =
          expected
              .transform(transitionMatrix)
              .plus(new double[3], processNoise)
              .observe(h, y, noise);
      assertClose(state.mean(), expected.mean(), 1e-8);
      assertClose(state.covarianceMatrix(), expected.covariance(), 1e-8);
    }
  }

  @Test
  void noiselessObservationIsIdempotent() {
    double[][] h = inputs.nextNormals(2, 12);
    double[] y = inputs.nextNormals(2);
    Covariance zeroNoise = Covariance.semidefinite(new double[2][2]);
    Gaussian once =
        new CovarianceFixtures(1)
            .createDense(12)
            .createGaussian()
            .observe(h, y, zeroNoise)
            .posterior();
    Gaussian twice = once.observe(h, y, zeroNoise).posterior();
    assertThat(twice.covariance().rank()).isEqualTo(10);
    assertMoments(twice, new Oracle(once.mean(), once.covarianceMatrix()));
  }

  @ParameterizedTest
  @ValueSource(doubles = {100, 1e9})
  void supportToleranceIncludesCancellationErrorOfMean(double offset) {
    Gaussian prior = Gaussian.standard(3).withMean(new double[] {offset + 0.1, offset, offset});
    Covariance zeroNoise = Covariance.semidefinite(new double[1][1]);
    double[] y = {0.1};

    Gaussian posterior = prior.observe(new int[] {1}, y, zeroNoise).posterior();
    assertThat(posterior.logProb(new double[] {offset, 0.1, offset})).isFinite();

    double[][] contrasts = {{1, -1, 0}, {0.3, -0.3, 0}};
    double[] image = multiply(contrasts, prior.sample(RandomKey.of(1)));
    assertThat(prior.transform(contrasts).logProb(image)).isFinite();

    double[][] h = {{1, 0.3, 0.2}};
    assertThat(prior.observe(h, y, zeroNoise).posterior().observe(h, y, zeroNoise).logEvidence())
        .isZero();
  }

  /** Adaptive Metropolis calls plusOuter on every step, so the stored factor must not grow. */
  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void repeatedPlusOuterKeepsStorageBounded(CovarianceFixture initial) throws IOException {
    double[][] vectors = inputs.nextNormals(500, 12);
    Covariance covariance = initial.createCovariance();
    for (double[] v : vectors) {
      covariance = covariance.plusOuter(v);
    }
    assertClose(
        covariance.toMatrix(), add(initial.getExpectedMatrix(), computeGram(transpose(vectors))));
    assertThat(JavaSerialization.serialize(covariance).length)
        .isLessThan(10 * 12 * 12 * Double.BYTES);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void repeatedPlusKeepsStorageBounded(CovarianceFixture noise) throws IOException {
    Covariance step = noise.createCovariance();
    Covariance accumulated = step;
    for (int i = 1; i < 500; i++) {
      accumulated = accumulated.plus(step);
    }
    assertClose(accumulated.toMatrix(), scale(500, noise.getExpectedMatrix()));
    assertThat(accumulated.rank()).isEqualTo(step.rank());
    assertThat(JavaSerialization.serialize(accumulated).length)
        .isLessThan(10 * 12 * 12 * Double.BYTES);
  }

  @Test
  void repeatedObservationsEqualOneWithCombinedPrecision() {
    for (CovarianceFixture prior : CovarianceFixtures.createSmallFixtures()) {
      double[] y = inputs.nextNormals(3);
      Gaussian state = prior.createGaussian();
      for (int i = 0; i < 300; i++) {
        state = state.observe(OBSERVED_INDICES, y, Covariance.isotropic(3, 300)).posterior();
      }
      assertSameDistribution(
          state,
          prior
              .createOracle()
              .observe(createSelectionMatrix(12, OBSERVED_INDICES), y, createIdentity(3)));
    }
  }
}
