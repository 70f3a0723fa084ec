package io.github.covary;

import static io.github.covary.BatchAssertions.KEY;
import static io.github.covary.BatchAssertions.createList;
import static io.github.covary.BatchAssertions.packArrays;
import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Singular and ill-conditioned members get the single Gaussian's rank and accuracy. */
@Tag("backend")
class GaussianBatchRankTest {
  private static final BatchAssertions TO_ROUNDING = new BatchAssertions(1e-9);
  private static final double[][] TRANSITION = {{1, 1}, {0, 1}};
  private static final double[][] POSITION = {{1, 0}};
  private static final Covariance UNIT_NOISE = Covariance.isotropic(1, 1);

  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 7, 20})
  void densityExistsForTheSameDenseMatrices(int n) {
    List<Gaussian> singles =
        createList(
            64,
            i -> {
              double[][] singular = computeGram(inputs.nextNormals(n, n - 1));
              double shift = i < 8 ? 0 : Math.pow(10, -i / 3.0);
              return Gaussian.of(new double[n], add(singular, scale(shift, createIdentity(n))));
            });
    double[] entropies = packArrays(singles).entropy();
    assertThat(createList(64, i -> Double.isNaN(entropies[i])))
        .isEqualTo(createList(64, i -> Double.isNaN(singles.get(i).entropy())))
        .contains(true, false);
  }

  @Test
  void diffusePriorsAndRankOneProcessNoiseMatchTheSingleFilter() {
    List<Gaussian> singles =
        createList(16, i -> new Gaussian(new double[2], Covariance.isotropic(2, Math.pow(100, i))));
    Covariance processNoise = Covariance.semidefinite(new double[][] {{0.01, 0.02}, {0.02, 0.04}});
    GaussianBatch batch = packArrays(singles);
    for (int step = 0; step < 6; step++) {
      Points y = inputs.nextPoints(16, 1);
      List<Gaussian> priors = singles;
      singles =
          createList(
              16,
              i ->
                  priors
                      .get(i)
                      .transform(TRANSITION)
                      .plus(processNoise)
                      .observe(POSITION, y.point(i), UNIT_NOISE)
                      .posterior());
      batch =
          batch
              .transform(TRANSITION)
              .plus(processNoise)
              .observe(POSITION, y, UNIT_NOISE)
              .posterior();
    }
    TO_ROUNDING.assertSameMembers(batch, singles);
    // Only the lanes return a Cholesky factor here, so every member has left the single route.
    GaussianBatch predicted = batch.transform(TRANSITION).plus(processNoise);
    assertThat(createList(16, i -> predicted.getGaussian(i).covariance().toParameters().kind()))
        .containsOnly("cholesky");
  }

  /** A has rank 1, but the rounding errors of its cancelling rows look independent. */
  @Test
  void roundingErrorOfACancellationAddsNoRank() {
    List<Gaussian> singles =
        createList(
            20,
            i -> {
              double delta = 2e-15 * (i + 1);
              return new Gaussian(
                  new double[2],
                  Covariance.fromCholesky(new double[][] {{0.7, 0}, {0.7 + delta, delta}}));
            });
    GaussianBatch images =
        GaussianBatch.fromGaussians(singles).transform(new double[][] {{1, -1}, {0.3, -0.3}});
    assertThat(createList(20, i -> images.getGaussian(i).covariance().rank())).containsOnly(1);
  }

  @Test
  void singularTransitionWithDefiniteNoiseHasFullRank() {
    List<Gaussian> singles =
        createList(
            3, _ -> Gaussian.of(inputs.nextNormals(2), inputs.nextPositiveDefiniteMatrix(2)));
    double[][] a = {{1, 2}, {2, 4}};
    Covariance noise = Covariance.isotropic(2, 0.5);
    GaussianBatch images = packArrays(singles).transform(a);
    TO_ROUNDING.assertSameMembers(
        images.plus(noise), createList(3, i -> singles.get(i).transform(a).plus(noise)));
    TO_ROUNDING.assertSameMembers(images, createList(3, i -> singles.get(i).transform(a)));
    assertThat(images.getGaussian(0).covariance().rank()).isEqualTo(1);
  }

  @Test
  void exactConstraintSurvivesALongChain() {
    double[][] sum = {{1, 1, 1}};
    Points ones = Points.wrap(createFilledVector(3, 1), 1);
    GaussianBatch batch = GaussianBatch.fromGaussians(createList(3, _ -> Gaussian.standard(3)));
    for (int step = 0; step < 200; step++) {
      batch = batch.observe(sum, ones, Covariance.isotropic(1, 0)).posterior();
      batch =
          batch
              .observe(createSelectionMatrix(3, step % 3), inputs.nextPoints(3, 1), UNIT_NOISE)
              .posterior();
    }
    assertThat(batch.getGaussian(2).covariance().rank()).isEqualTo(2);
    assertThat(findNonFinite(batch.logProb(batch.sample(KEY)))).isEmpty();
    assertThat(findNonFinite(batch.logProb(batch.sample(KEY).roundToFloats()))).isEmpty();
  }

  private static double[] findNonFinite(double[] values) {
    return Arrays.stream(values).filter(value -> !Double.isFinite(value)).toArray();
  }

  @Test
  void divergenceOfNearlyEqualMembersKeepsItsDigits() {
    double[][] matrix = inputs.nextPositiveDefiniteMatrix(4);
    List<Gaussian> p = createList(7, _ -> Gaussian.of(new double[4], matrix));
    List<Gaussian> q =
        createList(7, i -> Gaussian.of(new double[4], scale(1 + Math.pow(10, -i - 3), matrix)));
    double[] divergences = packArrays(q).klDivergence(packArrays(p));
    for (int i = 0; i < 7; i++) {
      // KL = 2 (δ − log(1 + δ)) = δ² (1 − 2 δ / 3 + …).
      double delta = Math.pow(10, -i - 3);
      assertThat(divergences[i])
          .isCloseTo(delta * delta * (1 - 2 * delta / 3), withinPercentage(1e-3));
    }
  }
}
