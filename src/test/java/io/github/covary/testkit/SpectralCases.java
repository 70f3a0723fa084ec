package io.github.covary.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

/** Inputs and assertions for results that span many orders of magnitude. */
public final class SpectralCases {
  private SpectralCases() {}

  /**
   * Returns correlations 1 / (1 + |i − j|), with standard deviations that are shuffled powers of 2
   * to the −{@code exponentStep}. n must not be a multiple of 7.
   */
  public static double[][] createGradedMatrix(int n, int exponentStep) {
    return Matrices.createMatrix(
        n,
        n,
        (i, j) -> Math.scalb(1.0 / (1 + Math.abs(i - j)), -exponentStep * (7 * i % n + 7 * j % n)));
  }

  /** Compares each entry on its own scale. */
  public static void assertRelativelyClose(double[] actual, double[] expected, double tolerance) {
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < expected.length; i++) {
      assertThat(actual[i]).isCloseTo(expected[i], withinPercentage(100 * tolerance));
    }
  }
}
