package io.github.covary.internal.special;

/** Accumulates the logarithm of a product that may overflow or underflow, with one call of log. */
public final class LogProduct {
  private static final double LOG_TWO = 0.6931471805599453;
  private static final double MAX_UNSCALED = 0x1p500;
  private static final double MIN_UNSCALED = 0x1p-500;

  private double product = 1;
  private long exponent;

  /** Multiplies by the magnitude of a factor. */
  public void multiplyBy(double factor) {
    double nextProduct = product * Math.abs(factor);
    product = isInRange(nextProduct) ? nextProduct : multiplyRescaled(product, factor);
  }

  /** Multiplies by the magnitudes of {@code count} factors that are {@code stride} apart. */
  public void multiplyBy(double[] factors, int offset, int stride, int count) {
    double runningProduct = product;
    for (int i = 0; i < count; i++) {
      double factor = factors[offset + i * stride];
      double nextProduct = runningProduct * Math.abs(factor);
      runningProduct =
          isInRange(nextProduct) ? nextProduct : multiplyRescaled(runningProduct, factor);
    }
    product = runningProduct;
  }

  private static boolean isInRange(double value) {
    return value > MIN_UNSCALED && value < MAX_UNSCALED;
  }

  private double multiplyRescaled(double value, double factor) {
    int valueExponent = Math.getExponent(value);
    int factorExponent = Math.getExponent(factor);
    exponent += valueExponent + factorExponent;
    return Math.scalb(value, -valueExponent) * Math.scalb(Math.abs(factor), -factorExponent);
  }

  /** Returns the logarithm by StrictMath, whose bits do not depend on the JIT. */
  public double computeLog() {
    return StrictMath.log(product) + (double) exponent * LOG_TWO;
  }
}
