package io.github.covary.internal.gradient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.function.DoubleUnaryOperator;

final class FiniteDifferences {
  /** Balances the truncation error, about STEP², and the rounding error, about 1e-14 / STEP. */
  static final double STEP = 1e-5;

  private static final double RELATIVE_TOLERANCE = 1e-6;

  /** The rounding error of a central difference does not shrink with the derivative. */
  private static final double ABSOLUTE_TOLERANCE = 1e-7;

  private FiniteDifferences() {}

  static void assertDerivativeAtZero(double actual, DoubleUnaryOperator f) {
    double centralDifference = (f.applyAsDouble(STEP) - f.applyAsDouble(-STEP)) / (2 * STEP);
    double maxError =
        Math.max(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * Math.abs(centralDifference));
    assertThat(centralDifference).isFinite();
    assertThat(actual).isCloseTo(centralDifference, within(maxError));
  }
}
