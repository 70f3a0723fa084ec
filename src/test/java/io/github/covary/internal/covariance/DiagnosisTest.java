package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.RandomKey;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A refusal names the argument, and each remedy that it offers works. */
class DiagnosisTest {
  private static final double[][] INDEFINITE = {{1, 1.002}, {1.002, 1}};

  private static String captureMessage(ThrowingCallable call) {
    return catchThrowableOfType(NotPositiveDefiniteException.class, call).getMessage();
  }

  private static double parseNumberAfter(String prefix, String message) {
    Matcher matcher = Pattern.compile(Pattern.quote(prefix) + "([0-9.E-]+)").matcher(message);
    assertThat(matcher.find()).as(message).isTrue();
    return Double.parseDouble(matcher.group(1));
  }

  @Test
  void observeNamesThePriorOrTheNoise() {
    Covariance invalid = Covariance.dense(INDEFINITE);
    Covariance valid = Covariance.isotropic(2, 1);
    int[] indices = {0, 1};
    double[] zeros = new double[2];
    assertThat(captureMessage(() -> new Gaussian(zeros, valid).observe(indices, zeros, invalid)))
        .contains("noise must");
    assertThat(captureMessage(() -> new Gaussian(zeros, invalid).observe(indices, zeros, valid)))
        .contains("prior");
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-12, 1e12})
  void suggestedToleranceAndNoiseSuffice(double scale) {
    double[][] matrix = scale(scale, INDEFINITE);
    String message =
        captureMessage(() -> Gaussian.of(new double[2], matrix).sample(RandomKey.of(1)));
    assertThat(message).contains("-0.0040 on the correlation scale");
    assertThat(Covariance.semidefinite(matrix, parseNumberAfter("tolerance = ", message)).rank())
        .isEqualTo(1);
    double noise = parseNumberAfter("plusDiagonal(", message);
    assertThat(Covariance.dense(matrix).plusDiagonal(noise).isPositiveDefinite()).isTrue();
    assertThat(Covariance.dense(matrix).plusDiagonal(noise / 10).isPositiveDefinite()).isFalse();
  }

  @Test
  void semidefiniteIsNotSuggestedWhereFullRankIsRequired() {
    Covariance singular = Covariance.semidefinite(new double[][] {{1, 1}, {1, 1}});
    String message = captureMessage(singular::cholesky);
    assertThat(message).contains("rank 1").doesNotContainIgnoringCase("semidefinite");
    assertThat(
            singular.plusDiagonal(parseNumberAfter("plusDiagonal(", message)).isPositiveDefinite())
        .isTrue();
  }

  @Test
  void nonFiniteVarianceGetsNoRemedy() {
    assertThat(captureMessage(Covariance.diagonal(new double[] {1, Double.NaN})::cholesky))
        .endsWith("its variance at index 1 is NaN");
  }
}
