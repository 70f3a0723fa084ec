package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import java.util.Arrays;

/**
 * Entrywise numeric assertions. The error of an entry is relative to its own expected magnitude, or
 * to min(1, largest expected magnitude) if that is greater, which allows for cancellation. A large
 * entry therefore never widens the tolerance of a small one, and uniformly small results are
 * compared at their own scale.
 */
public final class NumericAssertions {
  /** Rounding error, amplified by the condition numbers of the test data. */
  private static final double DEFAULT_TOLERANCE = 1e-11;

  private NumericAssertions() {}

  public static void assertClose(double actual, double expected) {
    assertClose(new double[] {actual}, new double[] {expected});
  }

  public static void assertClose(double[] actual, double[] expected) {
    assertClose(actual, expected, DEFAULT_TOLERANCE);
  }

  public static void assertClose(double[][] actual, double[][] expected) {
    assertClose(actual, expected, DEFAULT_TOLERANCE);
  }

  public static void assertClose(double[][] actual, double[][] expected, double tolerance) {
    assertThat(actual).hasSameDimensionsAs(expected);
    assertClose(flatten(actual), flatten(expected), tolerance);
  }

  public static void assertClose(double[] actual, double[] expected, double tolerance) {
    assertClose(actual, expected, tolerance, 0);
  }

  /** {@code cancellationScale} is the magnitude of the terms subtracted to compute expected. */
  private static void assertClose(
      double[] actual, double[] expected, double tolerance, double cancellationScale) {
    double maxMagnitude =
        Arrays.stream(expected).map(Math::abs).reduce(cancellationScale, Math::max);
    assertThat(maxMagnitude).as("largest expected magnitude").isFinite();
    assertThat(actual).hasSameSizeAs(expected);
    // An all-zero result has no scale of its own, so its tolerance is absolute.
    double minScale = maxMagnitude == 0 ? 1 : Math.min(1, maxMagnitude);
    for (int i = 0; i < expected.length; i++) {
      double maxError = tolerance * Math.max(minScale, Math.abs(expected[i]));
      if (!(Math.abs(actual[i] - expected[i]) <= maxError)) {
        assertThat(actual[i]).as("entry %d", i).isCloseTo(expected[i], within(maxError));
      }
    }
  }

  /** Compares the moments, and requires exact symmetry and nonnegative variances. */
  public static void assertMoments(Gaussian actual, Oracle expected) {
    double[][] covariance = actual.covarianceMatrix();
    assertClose(actual.mean(), expected.mean());
    double scale = expected.getCancellationScale();
    assertClose(flatten(covariance), flatten(expected.covariance()), DEFAULT_TOLERANCE, scale);
    assertClose(
        actual.variance(), extractDiagonal(expected.covariance()), DEFAULT_TOLERANCE, scale);
    assertThat(covariance).isDeepEqualTo(transpose(covariance));
    assertThat(Arrays.stream(actual.variance()).min().orElseThrow()).isNotNegative();
  }

  /** Compares the moments and also the density, which exercises the factorization. */
  public static void assertSameDistribution(Gaussian actual, Oracle expected) {
    assertMoments(actual, expected);
    double[] x = new InputGenerator(0).nextNormals(actual.dimension());
    assertClose(actual.logProb(x), expected.logProb(x));
  }
}
