package io.github.covary.internal.covariance;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rank where information enters: fits, transforms and supplied matrices. */
class RankDecisionTest {
  private static final RandomKey KEY = RandomKey.of(1);

  @ParameterizedTest
  @CsvSource({"10, 6, 1", "10, 6, 1e-9", "3, 40, 1e7", "500, 17, 1", "2000, 70, 3"})
  void identicalColumnsHaveRankOne(int rowCount, int n, double unit) {
    Points rows = Points.copyOf(createMatrix(rowCount, n, (i, _) -> unit * Math.sin(i)));
    Covariance fitted = Gaussian.fit(rows).covariance();
    assertThat(fitted.rank()).isEqualTo(1);
    assertClose(fitted.logDeterminant(), Math.log(n * Gaussian.fitDiagonal(rows).variance()[0]));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 6, 7, 33, 100})
  void allOnesTransformHasRankOne(int n) {
    Covariance image = Gaussian.standard(n).transform(createMatrix(n, n, (_, _) -> 1)).covariance();
    assertThat(image.rank()).isEqualTo(1);
    assertClose(image.logDeterminant(), 2 * Math.log(n));
  }

  /** L is bidiagonal with entries (1, 2), so the smallest eigenvalue is about 4⁻ⁿ. */
  @ParameterizedTest
  @ValueSource(ints = {40, 300, 600, 1200})
  void overflowingInverseIsNotPositiveDefinite(int n) {
    double[] diagonal = createVector(n, i -> i == 0 ? 1 : 5);
    Covariance banded = Covariance.banded(diagonal, createFilledVector(n - 1, 2));
    assertThat(banded.isPositiveDefinite()).isFalse();
    assertThat(Covariance.dense(banded.toMatrix()).isPositiveDefinite()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "0.333333333333, 0.111111111111",
    "0.333333333333, 0.111111111110",
    "0.33333333, 0.11111111",
    "0.33333334, 0.11111111"
  })
  void printedRankOneMatrixHasRankOneForEitherSignOfError(double covariance, double variance) {
    double[][] printed = {{1, covariance}, {covariance, variance}};
    Gaussian gaussian = new Gaussian(new double[2], Covariance.semidefinite(printed));
    assertThat(gaussian.logProb(printed[0])).isCloseTo(-1.4716187910335858, within(1e-6));
  }

  @ParameterizedTest
  @ValueSource(doubles = {6e-8, 0, -6e-8})
  void multinomialCovarianceInFloatsLosesOneRank(double error) {
    double[] p = {0.1f, 0.2f, 0.3f, 0.4f};
    double[][] matrix =
        createMatrix(4, 4, (i, j) -> (float) ((i == j ? p[i] * (1 + error) : 0) - p[i] * p[j]));
    assertThat(Covariance.semidefinite(matrix).rank()).isEqualTo(3);
  }

  @Test
  void toleranceDecidesWhetherASmallPivotIsZero() {
    double[][] matrix = {{1, 1}, {1, 1 + 1e-9}};
    assertThat(Covariance.semidefinite(matrix).rank()).isEqualTo(1);
    assertThat(Covariance.semidefinite(matrix, 0).rank()).isEqualTo(2);
    assertThat(Covariance.semidefinite(new double[][] {{1, 1}, {1, 0.999}}, 0.01).rank())
        .isEqualTo(1);
  }

  @Test
  void toSemidefiniteGivesASingularCovarianceItsDensity() {
    Covariance singular = Covariance.diagonal(new double[] {4, 0});
    assertThat(singular.logDeterminant()).isNaN();
    assertClose(singular.toSemidefinite().logDeterminant(), Math.log(4));
    assertThat(Covariance.diagonal(new double[] {4, -1}).toSemidefinite().logDeterminant()).isNaN();
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-20, 1e20})
  void subtractionResidueIsSampledAsZero(double scale) {
    double[][] negativeVariance = scale(scale, new double[][] {{0.06, 0}, {0, -2.2e-16}});
    double[][] asymmetric = scale(scale, new double[][] {{0.06, 0}, {-1.1e-16, 0}});
    double expected = Math.sqrt(0.06 * scale) * Gaussian.standard(2).sample(KEY)[0];
    for (double[][] matrix : new double[][][] {negativeVariance, asymmetric}) {
      Gaussian gaussian = Gaussian.of(new double[2], matrix);
      assertThat(gaussian.sample(KEY))
          .containsExactly(new double[] {expected, 0}, within(1e-12 * Math.sqrt(scale)));
      assertThat(gaussian.covariance().isPositiveDefinite()).isFalse();
    }
  }

  @Test
  void restoredSingularSumGivesTheSameDraws() throws Exception {
    Gaussian original =
        new Gaussian(
            new double[6],
            Covariance.kronecker(
                    Covariance.fromCholesky(new double[][] {{-1, 0, 0}, {-1, -1, 0}, {-2, 1, 1}}),
                    Covariance.semidefinite(new double[][] {{0, 0}, {0, 1}}))
                .plusOuter(new double[] {0, 1, 0, 0, 1, -1}));
    assertThat(((Gaussian) deserialize(serialize(original))).sample(KEY, 20))
        .isEqualTo(original.sample(KEY, 20));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e9, -1e15})
  void covarianceOfAResultDoesNotDependOnTheMean(double mean) {
    double[][] tall = {{1}, {2}};
    Covariance centred = Gaussian.standard(1).transform(tall).covariance();
    assertThat(Gaussian.standard(1).withMean(new double[] {mean}).transform(tall).covariance())
        .isEqualTo(centred)
        .hasSameHashCodeAs(centred);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, 1e300})
  void rowOfWeightZeroIsIgnored(double entry) {
    Points rows = Points.wrap(new double[] {1, entry, 3}, 1);
    double[] weights = {1, 0, 1};
    Gaussian fitted = Gaussian.fit(rows, weights);
    assertThat(fitted.mean()).containsExactly(2);
    assertClose(fitted.variance(), new double[] {1});
  }
}
