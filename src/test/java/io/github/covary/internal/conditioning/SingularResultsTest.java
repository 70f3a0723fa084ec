package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.KernelMatrices.*;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class SingularResultsTest {
  private static final RandomKey KEY = RandomKey.of(8);

  /** (u, 2u, u + v), for independent standard normals u and v. */
  private static final double[][] RANK_TWO_MATRIX = {{1, 2, 1}, {2, 4, 2}, {1, 2, 2}};

  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void tallOrRankDeficientTransformGivesSemidefiniteGaussian(CovarianceFixture fixture) {
    double[][] tall = scale(0.2, inputs.nextNormals(30, 12));
    double[][] rankDeficient = {tall[0], new double[12], tall[1], add(tall[0], tall[1]), tall[0]};
    for (double[][] a : new double[][][] {tall, rankDeficient}) {
      assertHasDensityOnItsSupport(
          fixture.createGaussian().transform(a), fixture.createOracle().transform(a));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void marginalOfSingularGaussianHasRankOfSubmatrix(CovarianceFixture fixture) {
    for (int count : new int[] {1, 3, 8, 12}) {
      int[] indices = inputs.nextDistinctIndices(count, 12);
      assertHasDensityOnItsSupport(
          fixture.createGaussian().marginal(indices), fixture.createOracle().marginal(indices));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void observePreservesSupportOfSingularPrior(CovarianceFixture prior) {
    double[][] h = scale(0.3, inputs.nextNormals(4, 12));
    double[] y = inputs.nextNormals(4);
    Update update = prior.createGaussian().observe(h, y, Covariance.isotropic(4, 1));
    assertHasDensityOnItsSupport(
        update.posterior(), prior.createOracle().observe(h, y, createIdentity(4)));
    assertClose(
        update.logEvidence(),
        prior.createOracle().predictObservation(h, createIdentity(4)).logProb(y));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void noiselessObservationReducesRank(CovarianceFixture prior) {
    double[][] h = inputs.nextNormals(3, 12);
    double[] y = inputs.nextNormals(3);
    double[][] zeroMatrix = new double[3][3];
    Covariance zeroNoise = Covariance.semidefinite(zeroMatrix);
    Update update = prior.createGaussian().observe(h, y, zeroNoise);
    assertHasDensityOnItsSupport(
        update.posterior(), prior.createOracle().observe(h, y, zeroMatrix));
    assertClose(
        update.logEvidence(), prior.createOracle().predictObservation(h, zeroMatrix).logProb(y));

    int[] indices = {7, 2, 5};
    assertHasDensityOnItsSupport(
        prior.createGaussian().observe(indices, y, zeroNoise).posterior(),
        prior.createOracle().observe(createSelectionMatrix(12, indices), y, zeroMatrix));
  }

  @Test
  void conditionGivesZeroVarianceToPerfectlyCorrelatedCoordinate() {
    Oracle expected = new Oracle(new double[] {6, 3}, createDiagonalMatrix(0, 1));
    for (Covariance singular :
        new Covariance[] {
          Covariance.semidefinite(RANK_TWO_MATRIX), Covariance.dense(RANK_TWO_MATRIX)
        }) {
      assertHasDensityOnItsSupport(
          new Gaussian(new double[3], singular).condition(new int[] {0}, new double[] {3}),
          expected);
    }
  }

  @Test
  void conditionOnDependentCoordinatesRequiresConsistentValues() {
    Gaussian singular = new Gaussian(new double[3], Covariance.semidefinite(RANK_TWO_MATRIX));
    int[] dependentIndices = {0, 1};
    assertMoments(
        singular.condition(dependentIndices, new double[] {3, 6}),
        new Oracle(new double[] {3}, createIdentity(1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> singular.condition(dependentIndices, new double[] {3, 6.01}));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-2, 1e-6})
  void rbfPriorOnFineGridCanBeConditionedAndSampled(double noise) {
    int m = 15;
    int n = m + 200;
    double[] times = flatten(createGrid(0, 10, m), createGrid(0, 10, 200));
    double[][] kernel = createRbfMatrix(times, 1);
    double[][] noisyKernel =
        add(kernel, createDiagonalMatrix(createVector(n, i -> i < m ? noise : 0)));
    int[] observedIndices = IntStream.range(0, m).toArray();
    double[] y = createVector(m, i -> Math.sin(times[i]));
    Oracle expected = new Oracle(new double[n], noisyKernel).condition(observedIndices, y);

    Gaussian conditioned = Gaussian.of(new double[n], noisyKernel).condition(observedIndices, y);
    Update update =
        Gaussian.of(new double[n], kernel)
            .observe(observedIndices, y, Covariance.isotropic(m, noise));
    assertClose(
        update.logEvidence(),
        new Oracle(new double[n], noisyKernel).marginal(observedIndices).logProb(y));
    for (Gaussian posterior :
        new Gaussian[] {
          conditioned, update.posterior().marginal(complementIndices(n, observedIndices))
        }) {
      assertMoments(posterior, expected);
      Points draws = posterior.sample(KEY, 50);
      // The prior is singular only by rounding, so a lower-rank density must be asked for.
      assertThat(posterior.logProb(draws.point(0))).isNaN();
      Gaussian onSupport = posterior.withCovariance(posterior.covariance().toSemidefinite());
      assertThat(Arrays.stream(onSupport.logProb(draws)).sum()).isFinite();
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e6, 1e12, 1e20})
  void lowNoiseObservationOfDiffusePriorGivesNoiseVariance(double priorScale) {
    Gaussian prior = Gaussian.of(new double[2], scale(priorScale, new double[][] {{2, 1}, {1, 2}}));
    Covariance noise = Covariance.isotropic(1, 1e-6);
    for (Update update :
        new Update[] {
          prior.observe(new int[] {0}, new double[] {5}, noise),
          prior.observe(new double[][] {{1, 0}}, new double[] {5}, noise)
        }) {
      Gaussian posterior = update.posterior();
      assertThat(posterior.covariance().isPositiveDefinite()).isTrue();
      assertThat(posterior.variance()[0]).isCloseTo(1e-6, withinPercentage(1e-4));
      assertThat(posterior.variance()[1]).isCloseTo(1.5 * priorScale, withinPercentage(1e-4));
      assertClose(posterior.mean(), new double[] {5, 2.5});
    }
  }
}
