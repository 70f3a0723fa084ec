package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class SymmetryTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "1e300, 1e300", "1.7e308, 1.7e308", "1e-300, 1e-300", "1e6, 1e-6"})
  void asymmetryToleranceIsRelativeToTheCorrelationScale(
      double firstVariance, double secondVariance) {
    double scale = Math.sqrt(firstVariance) * Math.sqrt(secondVariance);
    double[][] accepted = {{firstVariance, 0.75 * scale}, {0.750_009 * scale, secondVariance}};
    double[][] rejected = {{firstVariance, 0.75 * scale}, {0.750_011 * scale, secondVariance}};

    Covariance covariance = Covariance.dense(accepted);
    double[][] averaged = covariance.toMatrix();
    assertThat(averaged[0][1])
        .isEqualTo(averaged[1][0])
        .isCloseTo(0.750_004_5 * scale, withinPercentage(1e-12));
    assertThat(covariance.isPositiveDefinite()).isTrue();
    assertThatIllegalArgumentException().isThrownBy(() -> Covariance.dense(rejected));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 16, 17, 35})
  void asymmetricEntryIsReportedAtEveryIndex(int n) {
    for (int i = 0; i < n; i++) {
      for (int j = i + 1; j < n; j++) {
        double[][] matrix = createIdentity(n);
        matrix[i][j] = 0.125;
        assertThatIllegalArgumentException()
            .isThrownBy(() -> Covariance.dense(n, flatten(matrix)))
            .withMessageContainingAll("[" + i + "][" + j + "]", "0.125", "0.0");
        assertThatIllegalArgumentException()
            .isThrownBy(() -> Covariance.fromCholesky(matrix))
            .withMessageContainingAll("[" + i + "][" + j + "]", "0.125");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
  void nonFiniteEntryInEitherTriangleGivesNonPositiveDefiniteCovariance(double entry) {
    double[][] matrix = createIdentity(35);
    matrix[3][20] = entry;
    assertThat(Covariance.dense(matrix).isPositiveDefinite()).isFalse();
    assertThat(Covariance.dense(transpose(matrix)).isPositiveDefinite()).isFalse();
  }

  @Test
  void asymmetryWithinTheResidueOfTheLargestVarianceIsNotPositiveDefinite() {
    Covariance covariance = Covariance.dense(new double[][] {{1e200, 0.75}, {0.750_011, 1e-200}});
    assertThat(covariance.isPositiveDefinite()).isFalse();
    assertThat(
            Covariance.dense(new double[][] {{1e200, 0.75}, {0.750_009, 1e-200}})
                .isPositiveDefinite())
        .isTrue();
  }
}
