package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.KernelMatrices;
import io.github.covary.testkit.Oracle;
import io.github.covary.testkit.RangeBasis;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class SemidefiniteTest {
  private static final RandomKey KEY = RandomKey.of(4);

  static List<CovarianceFixture> createMultiTileFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(30);
    return List.of(
        fixtures.createSemidefinite(17, 16),
        fixtures.createSemidefinite(40, 17),
        fixtures.createSemidefinite(70, 33),
        fixtures.createGram(70, 33));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SINGULAR, "createMultiTileFixtures"})
  void densityUsesRankAndPseudoDeterminant(CovarianceFixture fixture) {
    assertHasDensityOnItsSupport(fixture.createGaussian(), fixture.createOracle());
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SINGULAR, "createMultiTileFixtures"})
  void solveAppliesPseudoInverseAndWhitenInvertsUnwhiten(CovarianceFixture fixture) {
    Covariance covariance = fixture.createCovariance();
    double[][] pseudoInverse =
        new RangeBasis(fixture.getExpectedMatrix())
            .computePseudoInverse(fixture.getExpectedMatrix());
    Points points = new InputGenerator(1).nextPoints(19, covariance.dimension());
    Points onSupport = covariance.unwhiten(points);

    CovarianceContract.assertOperatorMatches(
        points, covariance::solve, covariance::solve, x -> multiply(pseudoInverse, x));
    CovarianceContract.assertOperatorMatches(
        points,
        covariance::multiply,
        covariance::multiply,
        x -> multiply(fixture.getExpectedMatrix(), x));
    assertClose(
        computeGram(CovarianceContract.computeFactorMatrix(covariance)),
        fixture.getExpectedMatrix());
    assertClose(covariance.unwhiten(covariance.whiten(onSupport)).data(), onSupport.data());
  }

  @ParameterizedTest
  @MethodSource("createMultiTileFixtures")
  void whitenIsZeroAtIndicesFromRank(CovarianceFixture fixture) {
    Covariance covariance = fixture.createCovariance();
    double[] z = covariance.whiten(new InputGenerator(1).nextNormals(covariance.dimension()));
    assertThat(z).hasSize(covariance.dimension());
    assertClose(
        Arrays.copyOfRange(z, covariance.rank(), z.length),
        new double[z.length - covariance.rank()],
        0);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void divergenceIsFiniteOnASharedSupportAndInfiniteOtherwise(CovarianceFixture fixture) {
    RangeBasis support = new RangeBasis(fixture.getExpectedMatrix());
    InputGenerator inputs = new InputGenerator(2);
    double[] offset = inputs.nextNormals(12);
    Oracle other =
        new Oracle(
            add(fixture.createMean(), support.projectVector(offset)),
            computeCongruence(fixture.getExpectedMatrix(), inputs.nextPositiveDefiniteMatrix(12)));
    Gaussian q = fixture.createGaussian();
    Gaussian p = new Gaussian(other.mean(), Covariance.semidefinite(other.covariance()));
    Oracle restricted = support.restrictOracle(fixture.createOracle());

    assertClose(q.klDivergence(p), restricted.klDivergence(support.restrictOracle(other)));
    assertClose(p.klDivergence(q), support.restrictOracle(other).klDivergence(restricted));
    assertClose(p.crossEntropy(q), support.restrictOracle(other).crossEntropy(restricted));
    assertClose(
        q.klDivergence(q.withCovariance(q.covariance().times(2))),
        0.5 * support.getRank() * (Math.log(2) - 0.5));
    for (Gaussian otherSupport :
        List.of(
            q.withMean(add(q.mean(), offset)),
            q.withCovariance(
                new CovarianceFixtures(3)
                    .createSemidefinite(12, support.getRank())
                    .createCovariance()),
            q.withCovariance(q.covariance().plusDiagonal(1)),
            Gaussian.standard(12))) {
      assertThat(q.klDivergence(otherSupport)).isEqualTo(POSITIVE_INFINITY);
      assertThat(otherSupport.klDivergence(q)).isEqualTo(POSITIVE_INFINITY);
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void plusDiagonalRestoresFullRank(CovarianceFixture fixture) {
    CovarianceContract.assertSatisfied(fixture.plusDiagonal(0.5));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void gradientsOfSingularGaussianThrow(CovarianceFixture fixture) {
    Gaussian singular = fixture.createGaussian();
    Stream.<Function<Gaussian, ?>>of(
            g -> g.covariance().requirePositiveDefinite(),
            g -> g.gradLogProb(g.mean()),
            g -> g.gradLogProb(g.sample(KEY, 3)),
            g -> g.parameterGradient(g.mean()).mean(),
            g -> g.klGradient(g).q().covariance(),
            g -> Gaussian.standard(12).klGradient(g).p().variance())
        .forEach(call ->
            assertThatExceptionOfType(NotPositiveDefiniteException.class)
                .isThrownBy(() -> call.apply(singular)));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SINGULAR, "createMultiTileFixtures"})
  void drawsHaveFiniteLogProbWithLargeMean(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    assertDrawsHaveFiniteLogProb(fixture.createGaussian().withMean(createFilledVector(n, 1e9)));
    assertDrawsHaveFiniteLogProb(
        fixture.createGaussian().withMean(createVector(n, i -> i % 3 == 0 ? 1e9 : 0)));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.05, 0.3, 3})
  void drawsOfRbfKernelMatrixHaveFiniteLogProb(double lengthScale) {
    double[][] kernel =
        KernelMatrices.createRbfMatrix(KernelMatrices.createGrid(0, 1, 150), lengthScale);
    assertDrawsHaveFiniteLogProb(
        new Gaussian(createFilledVector(150, 340), Covariance.semidefinite(kernel)));
  }

  @Test
  void rankOfIntegerMatrixIsExactAtAnyScale() {
    InputGenerator inputs = new InputGenerator(5);
    for (int trial = 0; trial < 300; trial++) {
      int n = inputs.nextIntInclusive(2, 40);
      double[][] w = inputs.nextIntegerMatrix(n, inputs.nextIntInclusive(1, n - 1));
      double[][] matrix = rescaleCovariance(inputs.nextPowersOfTwo(n, 100), computeGram(w));
      Gaussian gaussian = new Gaussian(new double[n], Covariance.semidefinite(matrix));
      assertThat(gaussian.covariance().rank())
          .as("trial %d", trial)
          .isEqualTo(new RangeBasis(transpose(w)).getRank());
      assertThat(gaussian.entropy()).as("trial %d", trial).isFinite();
      assertDrawsHaveFiniteLogProb(gaussian);
    }
  }

  @Test
  void rankZeroIsAPointMass() {
    double[] mean = {1, 2};
    Gaussian pointMass = new Gaussian(mean, Covariance.semidefinite(new double[2][2]));
    assertThat(pointMass.covariance().rank()).isZero();
    assertThat(pointMass.sample(KEY, 20).point(19)).isEqualTo(mean);
    assertThat(pointMass.entropy()).isZero();
    assertThat(pointMass.logProb(mean)).isZero();
    assertThat(pointMass.logProb(new double[] {1, 2.001})).isEqualTo(NEGATIVE_INFINITY);
    assertThat(pointMass.klDivergence(pointMass)).isZero();
    assertClose(pointMass.covariance().solve(mean), new double[2], 0);
  }

  private static void assertDrawsHaveFiniteLogProb(Gaussian gaussian) {
    assertThat(Arrays.stream(gaussian.logProb(gaussian.sample(KEY, 200))).sum()).isFinite();
  }
}
