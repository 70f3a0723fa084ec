package io.github.covary;

import static io.github.covary.testkit.Matrices.createFilledVector;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.Matrices;
import io.github.covary.testkit.OperationSuite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class NonFiniteTest {
  private static final RandomKey KEY = RandomKey.of(1);

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 5, 9, 17})
  void nanMeanDoesNotAffectPosteriorCovariance(int n) {
    Gaussian prior = new CovarianceFixtures(3).createDense(n).createGaussian();
    Gaussian nanMeanPrior = prior.withMean(Matrices.createFilledVector(n, Double.NaN));
    int[] indices = {0, n - 1};
    double[] y = {1, 2};
    Covariance noise = Covariance.isotropic(2, 1);
    assertThat(nanMeanPrior.observe(indices, y, noise).posterior().covariance())
        .isEqualTo(prior.observe(indices, y, noise).posterior().covariance());
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.TWO_SIZES, CovarianceFixtures.SINGULAR})
  void nonFinitePointAffectsOnlyItsOwnLogProb(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    int lastIndex = gaussian.dimension() - 1;
    double[][] rows = gaussian.sample(KEY, 34).toRows();
    double[] expected = gaussian.logProb(rows);
    rows[0][0] = NaN;
    rows[2][lastIndex] = NaN;
    rows[3][0] = POSITIVE_INFINITY;
    rows[3][lastIndex] = NaN;
    expected[0] = expected[2] = expected[3] = NaN;
    rows[5][0] = POSITIVE_INFINITY;
    rows[15][lastIndex] = NEGATIVE_INFINITY;
    rows[16] = createFilledVector(lastIndex + 1, POSITIVE_INFINITY);
    rows[20][1] = 1e200;
    rows[33] = createFilledVector(lastIndex + 1, -Double.MAX_VALUE);
    expected[5] = expected[15] = expected[16] = expected[20] = expected[33] = NEGATIVE_INFINITY;

    assertThat(gaussian.logProb(rows)).isEqualTo(expected);
    assertThat(gaussian.logProb(Points.copyOf(rows))).isEqualTo(expected);
    for (int i : new int[] {0, 2, 3, 5, 15, 16, 20, 33}) {
      assertThat(gaussian.logProb(rows[i])).isEqualTo(Double.valueOf(expected[i]));
      assertThat(gaussian.mahalanobisSquared(rows[i])).isEqualTo(Double.valueOf(-expected[i]));
    }
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void nonFiniteMeanGivesNaNAndCannotBeSampled(CovarianceFixture fixture) {
    Gaussian valid = fixture.createGaussian();
    for (double nonFinite : new double[] {NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY}) {
      double[] mean = fixture.createMean();
      mean[7] = nonFinite;
      Gaussian gaussian = valid.withMean(mean);
      assertThat(gaussian.logProb(fixture.createMean())).isNaN();
      assertThat(gaussian.logProb(Points.allocate(17, 12))).isEqualTo(createFilledVector(17, NaN));
      assertThat(gaussian.klDivergence(valid)).isNaN();
      assertThat(gaussian.klDivergence(gaussian)).isNaN();
      assertThat(valid.klDivergence(gaussian)).isNaN();
      assertThat(valid.crossEntropy(gaussian)).isNaN();
      assertThatThrownBy(() -> gaussian.sample(KEY))
          .hasMessageContainingAll("mean[7]", "" + nonFinite);
      assertThatThrownBy(() -> gaussian.sample(KEY, 20)).hasMessageContaining("mean[7]");
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void overflowingMeanDifferenceGivesInfiniteDivergence(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian().withMean(createFilledVector(12, -1e308));
    assertThat(gaussian.klDivergence(gaussian.withMean(createFilledVector(12, 1e308))))
        .isEqualTo(POSITIVE_INFINITY);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.TWO_SIZES)
  void nanInWorkspaceDoesNotAffectLaterResults(CovarianceFixture fixture) {
    Gaussian standard = Gaussian.standard(fixture.getDimension());
    double[] expected = OperationSuite.computeResults(fixture.createGaussian(), standard, 19);
    for (CovarianceFixture larger : new CovarianceFixtures(1).createEveryStructure(8, 8)) {
      Points nanPoints = Points.wrap(createFilledVector(64 * 64, NaN), 64);
      assertThat(larger.createCovariance().solve(nanPoints)).isEqualTo(nanPoints);
    }
    assertThat(OperationSuite.computeResults(fixture.createGaussian(), standard, 19))
        .isEqualTo(expected);
  }
}
