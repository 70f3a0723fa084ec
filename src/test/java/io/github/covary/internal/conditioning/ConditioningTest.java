package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;

import io.github.covary.Gaussian;
import io.github.covary.Update;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Marginals, conditionals, linear maps and observations of every structure. */
@Tag("backend")
class ConditioningTest {
  private final InputGenerator inputs = new InputGenerator(1);

  static List<CovarianceFixture> createLargeFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(40);
    return List.of(fixtures.createDense(150), fixtures.createLowRank(150, 20));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.TWO_SIZES, "createLargeFixtures"})
  void marginalPreservesIndexOrder(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    for (int[] indices : createIndexSets(n)) {
      assertSameDistribution(
          fixture.createGaussian().marginal(indices), fixture.createOracle().marginal(indices));
    }
    int[] permutation = inputs.nextDistinctIndices(n, n);
    assertSameDistribution(
        fixture.createGaussian().marginal(permutation),
        fixture.createOracle().marginal(permutation));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.TWO_SIZES, "createLargeFixtures"})
  void conditionPreservesOrderOfRemainingCoordinates(CovarianceFixture fixture) {
    for (int[] indices : createIndexSets(fixture.getDimension())) {
      double[] values = inputs.nextNormals(indices.length);
      assertSameDistribution(
          fixture.createGaussian().condition(indices, values),
          fixture.createOracle().condition(indices, values));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void conditionOnEmptyIndicesIsIdentity(CovarianceFixture fixture) {
    assertSameDistribution(
        fixture.createGaussian().condition(new int[0], new double[0]), fixture.createOracle());
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES, "createLargeFixtures"})
  void transformMatchesOracle(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    for (int rowCount : new int[] {1, (n + 1) / 2, n}) {
      double[][] lower = computeCholesky(inputs.nextPositiveDefiniteMatrix(n));
      double[][] a =
          multiply(createSelectionMatrix(n, inputs.nextDistinctIndices(rowCount, n)), lower);
      double[] b = inputs.nextNormals(rowCount);
      Oracle expected = fixture.createOracle().transform(a);
      assertSameDistribution(fixture.createGaussian().transform(a), expected);
      assertSameDistribution(
          fixture.createGaussian().transform(a, b),
          expected.plus(b, new double[rowCount][rowCount]));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void sumOfIndependentGaussiansMatchesOracle(CovarianceFixture fixture) {
    CovarianceFixture other = new CovarianceFixtures(41).createLowRank(12, 2);
    Gaussian gaussian = fixture.createGaussian();
    assertSameDistribution(
        gaussian.plus(other.createGaussian()),
        fixture.createOracle().plus(other.createMean(), other.getExpectedMatrix()));
    assertSameDistribution(
        gaussian.plus(other.createCovariance()),
        fixture.createOracle().plus(new double[12], other.getExpectedMatrix()));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES, "createLargeFixtures"})
  void observeMatchesOracleForEveryPriorStructure(CovarianceFixture prior) {
    CovarianceFixtures fixtures = new CovarianceFixtures(42);
    int n = prior.getDimension();
    for (int m : new int[] {1, (n + 1) / 2, n, n + 5}) {
      assertObserveMatchesOracle(prior, fixtures.createDense(m));
      assertObserveMatchesOracle(prior, fixtures.createDiagonal(m));
    }
  }

  @Test
  void observeMatchesOracleForEveryNoiseStructure() {
    for (CovarianceFixture noise : CovarianceFixtures.createSmallFixtures()) {
      assertObserveMatchesOracle(new CovarianceFixtures(43).createDense(20), noise);
      assertObserveMatchesOracle(new CovarianceFixtures(43).createLowRank(20, 2), noise);
    }
  }

  private void assertObserveMatchesOracle(CovarianceFixture prior, CovarianceFixture noise) {
    int n = prior.getDimension();
    int m = noise.getDimension();
    double[] y = inputs.nextNormals(m);
    double[][] h = scale(1 / Math.sqrt(n), inputs.nextNormals(m, n));
    assertUpdateMatchesOracle(
        prior.createGaussian().observe(h, y, noise.createCovariance()), prior, h, y, noise);
    if (m <= n) {
      int[] indices = inputs.nextDistinctIndices(m, n);
      Update update = prior.createGaussian().observe(indices, y, noise.createCovariance());
      assertUpdateMatchesOracle(update, prior, createSelectionMatrix(n, indices), y, noise);
    }
  }

  private static void assertUpdateMatchesOracle(
      Update update, CovarianceFixture prior, double[][] h, double[] y, CovarianceFixture noise) {
    assertSameDistribution(
        update.posterior(), prior.createOracle().observe(h, y, noise.getExpectedMatrix()));
    assertClose(
        update.logEvidence(),
        prior.createOracle().predictObservation(h, noise.getExpectedMatrix()).logProb(y));
  }

  private List<int[]> createIndexSets(int n) {
    return List.of(
        new int[] {n - 1},
        IntStream.range(0, n / 3).toArray(),
        IntStream.range(n / 2, n).toArray(),
        IntStream.range(0, n / 2).map(i -> 2 * i).toArray(),
        inputs.nextDistinctIndices(n / 2, n),
        inputs.nextDistinctIndices(n - 1, n));
  }
}
