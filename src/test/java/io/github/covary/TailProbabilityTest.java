package io.github.covary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.util.Arrays;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.commons.math3.distribution.UniformRealDistribution;
import org.apache.commons.math3.stat.inference.KolmogorovSmirnovTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TailProbabilityTest {
  private static final RandomKey KEY = RandomKey.of(5);

  private static double testUniformity(double[] pValues) {
    return new KolmogorovSmirnovTest()
        .kolmogorovSmirnovTest(new UniformRealDistribution(), pValues);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void degreesOfFreedomAreTheRank(CovarianceFixture fixture) {
    Gaussian gaussian =
        new Gaussian(fixture.createMean(), fixture.createCovariance().toSemidefinite());
    var chiSquare = new ChiSquaredDistribution(gaussian.covariance().rank());
    Points draws = gaussian.sample(KEY, 20);
    double[] known = gaussian.computeTailProbability(draws);
    double[] fitted = gaussian.computeTailProbability(draws, 50);
    for (int i = 0; i < draws.count(); i++) {
      double[] x = draws.point(i);
      double distance = gaussian.mahalanobisSquared(x);
      assertThat(known[i])
          .isCloseTo(1 - chiSquare.cumulativeProbability(distance), within(1e-12))
          .isCloseTo(gaussian.computeTailProbability(x), within(1e-12))
          .isCloseTo(gaussian.computeTailProbability(x, Long.MAX_VALUE), within(1e-12));
      assertThat(fitted[i]).isCloseTo(gaussian.computeTailProbability(x, 50), within(1e-12));
      assertThat(gaussian.computeMahalanobisSquaredQuantile(1 - known[i]))
          .isCloseTo(distance, within(1e-9));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 2", "5, 5, 6", "5, 5, 12", "6, 3, 5"})
  void newPointsUnderAFitHaveUniformPValuesOnlyWithTheRowCount(int n, int rank, int rowCount) {
    double[] variances = new double[n];
    Arrays.fill(variances, 0, rank, 3);
    Gaussian truth = new Gaussian(new double[n], Covariance.diagonal(variances));
    double[] fitted = new double[2000];
    double[] known = new double[fitted.length];
    for (int i = 0; i < fitted.length; i++) {
      Points rows = truth.sample(KEY.foldIn(i), rowCount + 1);
      Gaussian fit = Gaussian.fit(rows.sliceRows(0, rowCount));
      fitted[i] = fit.computeTailProbability(rows.point(rowCount), rowCount);
      known[i] = fit.computeTailProbability(rows.point(rowCount));
    }
    assertThat(testUniformity(fitted)).isGreaterThan(0.001);
    assertThat(testUniformity(known)).isLessThan(1e-6);
  }

  @Test
  void farTailsKeepTheirRelativeAccuracy() {
    Gaussian gaussian = Gaussian.standard(2);
    assertThat(gaussian.computeTailProbability(new double[] {30, 0}) / Math.exp(-450))
        .isCloseTo(1, within(1e-12));
    // In two dimensions the F tail is (1 + d² / (m + 1)) to the power 1 − m / 2.
    assertThat(gaussian.computeTailProbability(new double[] {1e10, 0}, 22) / Math.pow(23e-20, 10))
        .isCloseTo(1, within(1e-12));
  }

  @Test
  void nonFiniteInputFollowsLogProb() {
    double[][] rows = {{Double.NaN, 0}, {Double.POSITIVE_INFINITY, 0}, {1e200, 0}, {0, 0}};
    Points points = Points.copyOf(rows);
    Gaussian constant = new Gaussian(new double[2], Covariance.isotropic(2, 0).toSemidefinite());
    for (Gaussian gaussian : new Gaussian[] {Gaussian.standard(2), constant}) {
      assertThat(gaussian.computeTailProbability(points)).containsExactly(Double.NaN, 0, 0, 1);
      assertThat(gaussian.computeTailProbability(points, 9)).containsExactly(Double.NaN, 0, 0, 1);
    }
    Gaussian invalid = new Gaussian(new double[2], Covariance.isotropic(2, -1));
    assertThat(invalid.computeTailProbability(new double[2])).isNaN();
    assertThat(invalid.computeTailProbability(new double[2], 9)).isNaN();
    assertThat(invalid.computeMahalanobisSquaredQuantile(0.5)).isNaN();
    assertThat(constant.computeMahalanobisSquaredQuantile(0.99)).isZero();
    assertThat(Gaussian.standard(3).computeMahalanobisSquaredQuantile(0)).isZero();
    assertThat(Gaussian.standard(3).computeMahalanobisSquaredQuantile(1)).isInfinite();
  }

  @Test
  void fitToTooFewRowsIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gaussian.standard(3).computeTailProbability(new double[3], 3))
        .withMessageContaining("fitRowCount must be at least 4");
    Gaussian singular = Gaussian.fit(Gaussian.standard(8).sample(KEY, 5));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> singular.computeTailProbability(Points.allocate(1, 8), 5))
        .withMessageContaining("at least 6 for a fit of rank 4 in 8 dimensions, but is 5");
  }

  @ParameterizedTest
  @ValueSource(doubles = {-0.1, 95, Double.NaN})
  void probabilityOutsideTheUnitIntervalIsRefused(double probability) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gaussian.standard(2).computeMahalanobisSquaredQuantile(probability))
        .withMessage("probability must be from 0 to 1, but is " + probability);
  }
}
