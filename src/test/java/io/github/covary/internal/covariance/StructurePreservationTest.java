package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** At n = 50,000 a dense result throws, so an operation that returns has preserved structure. */
class StructurePreservationTest {
  private static final int N = 50_000;
  private static final int[] INDICES = {3, 4, 25_000, 49_999};
  private static final double[] VALUES = {1, -1, 0.5, 2};
  private static final Map<LargeCovarianceCase, Gaussian> GAUSSIAN_CACHE =
      new EnumMap<>(LargeCovarianceCase.class);

  @AfterAll
  static void releaseMemory() {
    GAUSSIAN_CACHE.clear();
  }

  @Test
  void transformedFactorsPlusDiagonalAreLowRank() {
    double[][] loadings = new double[N][];
    Arrays.setAll(loadings, i -> new double[] {Math.sin(i), Math.cos(3.0 * i), 1});
    Covariance noise = getGaussian(LargeCovarianceCase.DIAGONAL).covariance();
    Gaussian factors = Gaussian.standard(3).transform(loadings);
    double expected = Covariance.lowRankPlusDiagonal(loadings, noise.variance()).logDeterminant();
    assertClose(factors.plus(noise).covariance().logDeterminant(), expected);
    assertClose(noise.plus(factors.covariance()).logDeterminant(), expected);
  }

  @Test
  void chainOfOuterProductsTurnsDenseWhereThatIsCheaper() {
    int n = 96;
    Covariance actual = Covariance.isotropic(n, 1);
    Covariance expected = Covariance.dense(actual.toMatrix());
    Random random = new Random(1);
    for (int rank = 1; rank <= 10; rank++) {
      double[] v = random.doubles(n, -1, 1).toArray();
      actual = actual.plusOuter(v);
      expected = expected.plusOuter(v);
      assertThat(actual.toParameters().kind())
          .isEqualTo(rank <= n / 16 ? "lowRankPlusDiagonal" : "cholesky");
      assertClose(actual.solve(v), expected.solve(v));
    }
  }

  @ParameterizedTest
  @EnumSource
  void timesPreservesStructure(LargeCovarianceCase structure) {
    Covariance covariance = getGaussian(structure).covariance();
    assertClose(
        covariance.times(3).logDeterminant(), covariance.logDeterminant() + N * Math.log(3));
  }

  @ParameterizedTest
  @EnumSource
  void plusIsotropicNoisePreservesStructure(LargeCovarianceCase structure) {
    Covariance covariance = getGaussian(structure).covariance();
    assertSolveInvertsSum(covariance.plusDiagonal(0.5), covariance, Covariance.isotropic(N, 0.5));
    assertSolveInvertsSum(
        covariance.plus(Covariance.isotropic(N, 0.5)), covariance, Covariance.isotropic(N, 0.5));
  }

  @ParameterizedTest
  @EnumSource(names = {"ISOTROPIC", "DIAGONAL", "BANDED", "LOW_RANK", "BLOCKS"})
  void plusDiagonalOrSameStructurePreservesStructure(LargeCovarianceCase structure) {
    Covariance covariance = getGaussian(structure).covariance();
    Covariance noise = getGaussian(LargeCovarianceCase.DIAGONAL).covariance();
    assertSolveInvertsSum(covariance.plusDiagonal(noise.variance()), covariance, noise);
    assertSolveInvertsSum(noise.plus(covariance), covariance, noise);
    assertSolveInvertsSum(covariance.plus(covariance), covariance, covariance);
  }

  @ParameterizedTest
  @EnumSource
  void divergenceBetweenSameStructuresAvoidsDenseMatrix(LargeCovarianceCase structure) {
    Gaussian q = getGaussian(structure);
    Gaussian p = q.withCovariance(q.covariance().times(2));
    assertClose(q.klDivergence(p), 0.5 * N * (Math.log(2) - 0.5));
  }

  @ParameterizedTest
  @EnumSource
  void divergenceWithDiagonalArgumentAvoidsDenseMatrix(LargeCovarianceCase structure) {
    Gaussian gaussian = getGaussian(structure);
    Gaussian independent = gaussian.withCovariance(Covariance.diagonal(gaussian.variance()));
    double totalCorrelation = independent.entropy() - gaussian.entropy();
    // At the mean, the gradient's diagonal is that of −Σ⁻¹ / 2.
    double trace =
        -2 * dot(gaussian.parameterGradient(gaussian.mean()).variance(), gaussian.variance());
    assertClose(gaussian.klDivergence(independent) / N, totalCorrelation / N);
    assertClose(independent.klDivergence(gaussian) / N, (0.5 * (trace - N) - totalCorrelation) / N);
  }

  @ParameterizedTest
  @EnumSource
  void smallMarginalAvoidsDenseMatrix(LargeCovarianceCase structure) {
    Gaussian gaussian = getGaussian(structure);
    assertSameDistribution(gaussian.marginal(INDICES), createMarginalOracle(gaussian, INDICES));
  }

  @ParameterizedTest
  @EnumSource(names = {"ISOTROPIC", "DIAGONAL", "LOW_RANK", "BLOCKS"})
  void largeMarginalsAndConditionalsSatisfyChainRule(LargeCovarianceCase structure) {
    Gaussian joint = getGaussian(structure);
    double[] x = joint.sample(RandomKey.of(1));
    int[] remainingIndices = complementIndices(N, INDICES);
    assertClose(
        joint.marginal(INDICES).logProb(selectEntries(x, INDICES))
            + joint
                .condition(INDICES, selectEntries(x, INDICES))
                .logProb(selectEntries(x, remainingIndices)),
        joint.logProb(x));
    assertClose(
        joint.marginal(remainingIndices).logProb(selectEntries(x, remainingIndices))
            + joint
                .condition(remainingIndices, selectEntries(x, remainingIndices))
                .logProb(selectEntries(x, INDICES)),
        joint.logProb(x));
  }

  @ParameterizedTest
  @EnumSource(names = {"ISOTROPIC", "DIAGONAL", "LOW_RANK", "BLOCKS"})
  void observeWithIndependentNoisePreservesStructure(LargeCovarianceCase structure) {
    Gaussian prior = getGaussian(structure);
    Update update = prior.observe(INDICES, VALUES, Covariance.isotropic(4, 1));
    Oracle marginal = createMarginalOracle(prior, INDICES);
    assertClose(
        update.logEvidence(),
        marginal.predictObservation(createIdentity(4), createIdentity(4)).logProb(VALUES));
    assertSameDistribution(
        update.posterior().marginal(INDICES),
        marginal.observe(createIdentity(4), VALUES, createIdentity(4)));
  }

  @ParameterizedTest
  @EnumSource
  void gradientVarianceAndMultiplyAvoidDenseMatrix(LargeCovarianceCase structure) {
    Gaussian q = getGaussian(structure);
    KlGradient kl = q.klGradient(getGaussian(LargeCovarianceCase.DIAGONAL));
    for (Gradient gradient : new Gradient[] {q.parameterGradient(new double[N]), kl.q(), kl.p()}) {
      assertClose(gradient.variance()[7], gradient.multiply(createSelectionMatrix(N, 7)[0])[7]);
      assertThatIllegalArgumentException().isThrownBy(gradient::covariance);
    }
  }

  @Test
  void operationWithDenseResultThrows() {
    Covariance grid = getGaussian(LargeCovarianceCase.KRONECKER).covariance();
    Gaussian diagonal = getGaussian(LargeCovarianceCase.DIAGONAL);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grid.plusDiagonal(diagonal.variance()).logDeterminant());
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> grid.plus(getGaussian(LargeCovarianceCase.BANDED).covariance()).logDeterminant());
    assertThat(grid.isPositiveDefinite()).isTrue();
  }

  private static Gaussian getGaussian(LargeCovarianceCase structure) {
    InputGenerator inputs = new InputGenerator(structure.name().hashCode());
    return GAUSSIAN_CACHE.computeIfAbsent(
        structure,
        _ -> new Gaussian(inputs.nextNormals(N), structure.createAtMinDimension(inputs)));
  }

  private static Oracle createMarginalOracle(Gaussian gaussian, int[] indices) {
    return new Oracle(
        selectEntries(gaussian.mean(), indices),
        Arrays.stream(createSelectionMatrix(N, indices))
            .map(basisVector -> selectEntries(gaussian.covariance().multiply(basisVector), indices))
            .toArray(double[][]::new));
  }

  private static void assertSolveInvertsSum(Covariance sum, Covariance a, Covariance b) {
    double[] x = new InputGenerator(1).nextNormals(N);
    assertClose(sum.solve(add(a.multiply(x), b.multiply(x))), x, 1e-9);
  }
}
