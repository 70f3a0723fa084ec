package io.github.covary.internal.special;

/**
 * The regularized incomplete beta function Iₓ(a, b), for a, b ≥ ½, by the continued fraction of
 * DiDonato and Morris (1992). That form takes 1 − x as an argument, so it does not cancel when one
 * shape is huge.
 */
public final class IncompleteBeta {
  /** The most is needed at the mean: about 200 terms at a shape of ½, and 6,000 at 2³⁰. */
  private static final int MAX_TERM_COUNT = 100_000;

  /** The rounding error of one factor of Lentz's product. */
  private static final double CONVERGED_CHANGE = 0x1p-52;

  private final double a;
  private final double b;

  /** The value of log(xᵃ (1 − x)ᵇ / B(a, b)) at the mean. */
  private final double logScale;

  public IncompleteBeta(double a, double b) {
    this.a = a;
    this.b = b;
    logScale =
        0.5 * StrictMath.log(a * b / (2 * Math.PI * (a + b)))
            + SaddlePoint.computeStirlingError(a + b)
            - SaddlePoint.computeStirlingError(a)
            - SaddlePoint.computeStirlingError(b);
  }

  /** Returns Iₓ(a, b), where x and y = 1 − x are in [0, 1] and each accurate to rounding. */
  public double compute(double x, double y) {
    double lambda = a * y - b * x;
    double leadingTerm =
        SpecialFunctions.exp(
            logScale
                - SaddlePoint.computeDeviance(a, (a + b) * x, -lambda)
                - SaddlePoint.computeDeviance(b, (a + b) * y, lambda));
    return lambda >= 0
        ? leadingTerm / evaluateFraction(a, b, x, y, lambda)
        : 1 - leadingTerm / evaluateFraction(b, a, y, x, -lambda);
  }

  /** Lentz's method, for x at or below the mean, where no denominator vanishes. */
  private static double evaluateFraction(double a, double b, double x, double y, double lambda) {
    double value = a * (lambda + 1) / (a + 1);
    double numeratorRatio = value;
    double denominatorRatio = 0;
    for (int m = 1; m <= MAX_TERM_COUNT; m++) {
      double scaledX = x / (a + 2 * m - 1);
      double shared = m * (b - m) * scaledX;
      double numerator = (a + m - 1) * (a + b + m - 1) * scaledX * shared;
      double denominator = m + shared + (a + m) * (lambda + 1 + m * (1 + y)) / (a + 2 * m + 1);
      numeratorRatio = denominator + numerator / numeratorRatio;
      denominatorRatio = 1 / (denominator + numerator * denominatorRatio);
      double change = numeratorRatio * denominatorRatio;
      value *= change;
      if (Math.abs(change - 1) <= CONVERGED_CHANGE) {
        return value;
      }
    }
    throw new ArithmeticException(
        "the incomplete beta function of "
            + x
            + " at shapes "
            + a
            + " and "
            + b
            + " did not converge");
  }
}
