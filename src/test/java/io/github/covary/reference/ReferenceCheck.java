package io.github.covary.reference;

import java.util.function.Supplier;

/** A call and its expected result. The tolerance is absolute; non-finite entries must be equal. */
public final class ReferenceCheck {
  private final String name;
  private final Supplier<double[]> call;
  private final double tolerance;
  private final double[] expected;

  ReferenceCheck(String name, Supplier<double[]> call, double tolerance, double... expected) {
    this.name = name;
    this.call = call;
    this.tolerance = tolerance;
    this.expected = expected;
  }

  public void verify() {
    double[] actual = call.get();
    if (actual.length != expected.length) {
      throw new AssertionError(
          "%s: expected %d entries, but got %d".formatted(name, expected.length, actual.length));
    }
    for (int i = 0; i < expected.length; i++) {
      if (!isWithinTolerance(actual[i], expected[i])) {
        throw new AssertionError(
            "%s: expected %s ± %s at index %d, but got %s"
                .formatted(name, expected[i], tolerance, i, actual[i]));
      }
    }
  }

  private boolean isWithinTolerance(double actual, double expectedValue) {
    return Double.isFinite(expectedValue)
        ? Math.abs(actual - expectedValue) <= tolerance
        : Double.compare(actual, expectedValue) == 0;
  }

  @Override
  public String toString() {
    return name;
  }
}
