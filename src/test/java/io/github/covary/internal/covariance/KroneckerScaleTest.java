package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.JavaSerialization;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Factors on extreme scales, whose product is in range, and noise that is not finite. */
@Tag("backend")
class KroneckerScaleTest {
  private final InputGenerator inputs = new InputGenerator(9);

  @Test
  void timesDoesNotOverflowOneFactor() {
    Covariance product =
        Covariance.kronecker(Covariance.isotropic(2, 1e200), Covariance.isotropic(2, 1e-200));
    assertClose(product.times(1e150).logDeterminant(), 4 * Math.log(1e150));
  }

  /** Each number is a power of ten: three factors' scales, and the argument of times. */
  @ParameterizedTest
  @CsvSource({
    "200, -200, 0, 150", "-200, 200, 0, -150", "300, 0, -300, -290", "200, 200, -300, 0",
    "-200, -200, 300, 0", "-300, 250, 250, -200", "300, 300, -300, -300", "0, 0, 300, -300",
    "-290, 0, 0, 300", "10, -10, 0, 285", "307, -15, 0, -3"
  })
  void everyOperationMatchesTheUnscaledProduct(int first, int second, int third, int exponent)
      throws Exception {
    Covariance regular = Covariance.dense(inputs.nextPositiveDefiniteMatrix(2));
    for (Covariance a :
        List.of(
            regular,
            Covariance.fromCholesky(regular.cholesky()),
            Covariance.fromPrecision(regular.toMatrix()),
            Covariance.lowRankPlusDiagonal(new double[][] {{0.5}, {1}}, new double[] {1, 0.5}),
            Covariance.blockDiagonal(Covariance.isotropic(1, 2), Covariance.isotropic(1, 1)))) {
      Covariance b = Covariance.banded(inputs.nextBands(3, 1));
      Covariance expected = Covariance.kronecker(Covariance.kronecker(a, b), regular);
      Covariance actual =
          Covariance.kronecker(
                  Covariance.kronecker(a.times(Math.pow(10, first)), b.times(Math.pow(10, second))),
                  regular.times(Math.pow(10, third)))
              .times(Math.pow(10, exponent));
      double scale = Math.pow(10, first + second + third + exponent);

      assertEqualsScaled(actual, expected, scale);
      assertClose(
          scale(1 / Math.sqrt(scale), actual.unwhiten(createFilledVector(12, 1))),
          expected.unwhiten(createFilledVector(12, 1)));
      assertEqualsScaled(actual.plusDiagonal(scale), expected.plusDiagonal(1), scale);
      assertThat(JavaSerialization.deserialize(JavaSerialization.serialize(actual)))
          .isEqualTo(actual);
    }
  }

  private void assertEqualsScaled(Covariance actual, Covariance expected, double scale) {
    int n = expected.dimension();
    double root = Math.sqrt(scale);
    double[] x = inputs.nextNormals(n);
    Gaussian gaussian = new Gaussian(new double[n], actual);

    assertClose(actual.logDeterminant(), expected.logDeterminant() + n * Math.log(scale));
    assertClose(scale(1 / scale, actual.variance()), expected.variance());
    assertClose(scale(1 / scale, actual.toMatrix()), expected.toMatrix());
    assertClose(scale(1 / root, actual.multiply(scale(1 / root, x))), expected.multiply(x));
    assertClose(scale(root, actual.solve(scale(root, x))), expected.solve(x));
    assertClose(gaussian.mahalanobisSquared(scale(root, x)), dot(x, expected.solve(x)));
    assertClose(
        scale(1 / scale, gaussian.marginal(7, 0).covarianceMatrix()),
        computeCongruence(createSelectionMatrix(n, 7, 0), expected.toMatrix()));
    assertClose(
        gaussian.klDivergence(gaussian.withCovariance(actual.times(2))),
        0.5 * n * (Math.log(2) - 0.5));
  }

  @Test
  void multiplyAndSolveDoNotOverflowBetweenFactors() {
    for (double scale : new double[] {1e250, 1e-250}) {
      Covariance identity =
          Covariance.kronecker(Covariance.isotropic(2, scale), Covariance.isotropic(2, 1 / scale));
      for (double value : new double[] {1e200, 1e-200}) {
        assertClose(
            scale(1 / value, identity.multiply(createFilledVector(4, value))),
            createFilledVector(4, 1));
        assertClose(
            scale(1 / value, identity.solve(createFilledVector(4, value))),
            createFilledVector(4, 1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
  void nonFiniteNoiseGivesNanDensitiesAtAnySize(double noise) {
    int n = 200_000;
    Covariance grid =
        Covariance.kronecker(Covariance.isotropic(400, 1), Covariance.isotropic(500, 1));
    Covariance band =
        Covariance.kronecker(
            Covariance.banded(inputs.nextBands(n / 2, 1)), Covariance.isotropic(2, 1));
    for (Covariance sum :
        List.of(
            grid.plusDiagonal(noise),
            grid.plusDiagonal(createFilledVector(n, noise)),
            grid.plusDiagonal(1).plusDiagonal(noise),
            grid.plusDiagonal(noise).plusDiagonal(1),
            grid.times(noise).plusDiagonal(1),
            Covariance.isotropic(n, noise).plus(grid),
            band.plusDiagonal(noise))) {
      Gaussian gaussian = new Gaussian(new double[n], sum);
      assertThat(gaussian.entropy()).isNaN();
      assertThat(gaussian.logProb(new double[n])).isNaN();
    }
  }
}
