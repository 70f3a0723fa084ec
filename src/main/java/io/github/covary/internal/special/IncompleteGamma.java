package io.github.covary.internal.special;

/**
 * The regularized incomplete gamma functions P(a, x) and Q(a, x) = 1 − P(a, x), for a positive
 * multiple a of ½. The smaller of the two is a sum of O(√a) positive terms, so it keeps its
 * relative accuracy.
 */
public final class IncompleteGamma {
  /** Newton's method converges quadratically, so the step after this one is below rounding. */
  private static final double LAST_NEWTON_STEP = 1e-11;

  /** Each step at least halves the error, and a = 2³⁰ takes about 20. */
  private static final int MAX_NEWTON_STEP_COUNT = 100;

  private final double a;

  /** log Γ(a + 1) − a log(a / e). */
  private final double logScale;

  public IncompleteGamma(double a) {
    this.a = a;
    logScale = 0.5 * StrictMath.log(2 * Math.PI * a) + SaddlePoint.computeStirlingError(a);
  }

  /** Returns Q(a, x) for x ≥ 0, and NaN for NaN. */
  public double computeUpper(double x) {
    if (!(x < Double.POSITIVE_INFINITY)) {
      return x > 0 ? 0 : x;
    }
    double leadingTerm = SpecialFunctions.exp(computeLogLeadingTerm(x));
    return x < a ? 1 - leadingTerm * sumLowerSeries(x) : leadingTerm * sumUpperSeries(x);
  }

  /** Returns the x at which P(a, x) = p, for p in [0, 1]. */
  public double invertLower(double p) {
    if (p == 0 || p == 1) {
      return p == 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    // Both log P and log Q are concave in log x, so Newton's method is monotone from these bounds.
    boolean isLower = p <= 0.5;
    double logTail = StrictMath.log(isLower ? p : 1 - p);
    double x =
        isLower
            ? a * StrictMath.exp((logTail + logScale) / a - 1)
            : a + Math.sqrt(-2 * a * logTail) - logTail;
    if (x < Double.MIN_NORMAL) {
      return x;
    }
    for (int i = 0; i < MAX_NEWTON_STEP_COUNT; i++) {
      double logLeadingTerm = computeLogLeadingTerm(x);
      double sum = x < a ? sumLowerSeries(x) : sumUpperSeries(x);
      if (isLower != (x < a)) {
        sum = StrictMath.exp(-logLeadingTerm) - sum;
      }
      double step = (logTail - logLeadingTerm - StrictMath.log(sum)) * sum / (isLower ? a : -a);
      x += x * StrictMath.expm1(step);
      if (Math.abs(step) < LAST_NEWTON_STEP) {
        return x;
      }
    }
    throw new ArithmeticException(
        "the gamma quantile of " + p + " at shape " + a + " did not converge");
  }

  /** Returns log(xᵃ exp(−x) / Γ(a + 1)). */
  private double computeLogLeadingTerm(double x) {
    return -SaddlePoint.computeDeviance(a, x, x - a) - logScale;
  }

  /** Returns P over the leading term, for x < a. */
  private double sumLowerSeries(double x) {
    double sum = 1;
    double term = 1;
    for (double k = a + 1; sum + term != sum; k++) {
      term *= x / k;
      sum += term;
    }
    return sum;
  }

  /** Returns Q over the leading term, for x ≥ a, by the recurrence from a down to 0 or ½. */
  private double sumUpperSeries(double x) {
    double sum = 0;
    double term = 1;
    double k = a;
    for (; k >= 1 && sum + term != sum; k--) {
      term *= k / x;
      sum += term;
    }
    if (k != 0.5) {
      return sum;
    }
    // Q(½, x) = 2 Φ(−z), and the last term is that of shape ½. Past 2⁶⁰, Q has long underflowed.
    double z = Math.min(Math.sqrt(2 * x), 0x1p60);
    return sum + term * Math.sqrt(2 * Math.PI) * SpecialFunctions.computeScaledTail(z) / z;
  }
}
