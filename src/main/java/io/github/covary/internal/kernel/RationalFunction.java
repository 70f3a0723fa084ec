package io.github.covary.internal.kernel;

import static io.github.covary.internal.kernel.Fma.fma;

/** A ratio of two polynomials in min(|x|, {@link #MAX_ARGUMENT}). */
public final class RationalFunction {
  /** No power overflows below this. Beyond it, x² / 2 absorbs the error in any logarithm. */
  public static final double MAX_ARGUMENT = 0x1p60;

  /** The numerator's and the denominator's coefficient of each power, from the highest. */
  public final double[] coefficients;

  RationalFunction(double... coefficients) {
    this.coefficients = coefficients;
  }

  public double evaluate(double x) {
    double t = Math.abs(x) > MAX_ARGUMENT ? MAX_ARGUMENT : Math.abs(x);
    double numerator = coefficients[0];
    double denominator = coefficients[1];
    for (int k = 2; k < coefficients.length; k += 2) {
      numerator = fma(numerator, t, coefficients[k]);
      denominator = fma(denominator, t, coefficients[k + 1]);
    }
    return numerator / denominator;
  }
}
