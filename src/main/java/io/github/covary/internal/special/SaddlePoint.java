package io.github.covary.internal.special;

/**
 * The terms of Loader's (2000) form of the gamma and beta densities. Unlike differences of log Γ,
 * they do not cancel at large shapes.
 */
final class SaddlePoint {
  /** From here on, five terms of Stirling's series have an error under 1e-16. */
  private static final double MIN_SERIES_ARGUMENT = 17;

  /** Beyond this relative difference, the direct formula for the deviance loses under 3 bits. */
  private static final double MAX_SERIES_DIFFERENCE = 0.5;

  private SaddlePoint() {}

  /** Returns log Γ(a + 1) − log(√(2π a) (a / e)ᵃ), for a ≥ ½. */
  static double computeStirlingError(double a) {
    if (a < MIN_SERIES_ARGUMENT) {
      return computeStirlingError(a + 1) + ((a + 0.5) * StrictMath.log1p(1 / a) - 1);
    }
    double t = 1 / (a * a);
    return (1.0 / 12 - t * (1.0 / 360 - t * (1.0 / 1260 - t * (1.0 / 1680 - t / 1188)))) / a;
  }

  /**
   * Returns x − a − a log(x / a).
   *
   * @param difference x − a, which the caller may know more accurately than x
   */
  static double computeDeviance(double a, double x, double difference) {
    if (!(Math.abs(difference) < MAX_SERIES_DIFFERENCE * a)) {
      return difference - a * SpecialFunctions.log(Math.min(x / a, Double.MAX_VALUE));
    }
    // log(x / a) = 2 artanh v, and |v| < 1/3, so the series ends within 17 terms.
    double v = difference / (2 * a + difference);
    double sum = difference * v;
    double power = 2 * a * v;
    double previousSum = -1;
    for (int k = 3; sum != previousSum; k += 2) {
      previousSum = sum;
      power *= v * v;
      sum -= power / k;
    }
    return sum;
  }
}
