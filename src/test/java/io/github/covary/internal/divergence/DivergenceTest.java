package io.github.covary.internal.divergence;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class DivergenceTest {
  @ParameterizedTest
  @CsvSource({"3, 4, 3, 4", "3, 4, 4, 3", "7, 5, 7, 5"})
  void everyPairOfStructuresMatchesOracle(int a, int b, int c, int d) {
    List<CovarianceFixture> pFixtures = new CovarianceFixtures(11).createEveryStructure(c, d);
    SoftAssertions softly = new SoftAssertions();
    for (CovarianceFixture q : new CovarianceFixtures(10).createEveryStructure(a, b)) {
      for (CovarianceFixture p : pFixtures) {
        double[] expected = {
          q.createOracle().klDivergence(p.createOracle()),
          q.createOracle().crossEntropy(p.createOracle())
        };
        double[] actual = {
          q.createGaussian().klDivergence(p.createGaussian()),
          q.createGaussian().crossEntropy(p.createGaussian())
        };
        softly
            .assertThat(actual)
            .as("q = %s, p = %s", q, p)
            .containsExactly(expected, Offset.offset(1e-12 * expected[1]));
      }
    }
    softly.assertAll();
  }

  @Test
  void differentBandwidthsAndRanksMatchOracle() {
    CovarianceFixtures fixtures = new CovarianceFixtures(12);
    List<CovarianceFixture> fixtureList =
        List.of(
            fixtures.createBanded(40, 0),
            fixtures.createBanded(40, 1),
            fixtures.createBanded(40, 17),
            fixtures.createBanded(40, 39),
            fixtures.createLowRank(40, 1),
            fixtures.createLowRank(40, 17),
            fixtures.createLowRank(40, 45));
    for (CovarianceFixture q : fixtureList) {
      for (CovarianceFixture p : fixtureList) {
        // For equal arguments, the oracle returns only its own rounding error.
        double expected = q.equals(p) ? 0 : q.createOracle().klDivergence(p.createOracle());
        assertClose(q.createGaussian().klDivergence(p.createGaussian()), expected);
      }
    }
  }

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    CovarianceFixtures.SINGULAR
  })
  void divergenceIsZeroForEqualArgumentsAndNeverNegative(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    assertThat(gaussian.klDivergence(fixture.createGaussian())).isZero();
    for (int ulps = 1; ulps < 6; ulps++) {
      Gaussian perturbed =
          gaussian.withCovariance(fixture.times(1 + ulps * 0x1p-52).createCovariance());
      assertThat(gaussian.klDivergence(perturbed)).isBetween(0.0, 1e-11);
      assertThat(perturbed.klDivergence(gaussian)).isBetween(0.0, 1e-11);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 16, 70})
  void nearlyEqualDenseAndDiagonalArgumentsKeepRelativeAccuracy(int n) {
    double delta = 0x1p-30;
    // n (δ − log(1 + δ)) / 2. Computing it as trace − n would cancel every significant digit.
    double expected = n * delta * delta / 4;
    double[] variances = new InputGenerator(n).nextPositiveVector(n);
    Covariance diagonal = Covariance.diagonal(variances);
    Covariance diagonalAsDense = Covariance.dense(createDiagonalMatrix(variances));
    Covariance dense = new CovarianceFixtures(n).createDense(n).createCovariance();
    Covariance isotropic = Covariance.isotropic(n, 3);
    for (Covariance[] pair :
        new Covariance[][] {
          {dense, dense},
          {diagonal, diagonal},
          {isotropic, isotropic},
          {diagonal, diagonalAsDense},
          {diagonalAsDense, diagonal}
        }) {
      Gaussian p = new Gaussian(new double[n], pair[1]);
      assertThat(p.withCovariance(pair[0].times(1 + delta)).klDivergence(p))
          .isCloseTo(expected, withinPercentage(0.01));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void divergenceIsAccurateAtExtremeVarianceRatios(CovarianceFixture fixture) {
    Gaussian lowVariance = fixture.times(1e-200).createGaussian().withMean(fixture.createMean());
    Gaussian highVariance = fixture.times(1e200).createGaussian().withMean(fixture.createMean());
    assertClose(lowVariance.klDivergence(highVariance), 6 * (400 * Math.log(10) - 1));
    assertClose(highVariance.klDivergence(fixture.createGaussian()), 6e200);
    assertThat(highVariance.klDivergence(lowVariance)).isEqualTo(Double.POSITIVE_INFINITY);
  }
}
