package io.github.covary.chain;

/** The unevaluated sum high + low, with about 32 significant digits. */
record DoubleDouble(double high, double low) {
  static final DoubleDouble ZERO = of(0);
  static final DoubleDouble ONE = of(1);

  /** A sum below this fraction of its operands is an exact cancellation, and becomes zero. */
  private static final double CANCELLATION_THRESHOLD = 1e-26;

  static DoubleDouble of(double value) {
    return new DoubleDouble(value, 0);
  }

  private static DoubleDouble normalize(double high, double low) {
    double sum = high + low;
    return new DoubleDouble(sum, low - (sum - high));
  }

  DoubleDouble plus(DoubleDouble other) {
    double sum = high + other.high;
    double rounded = sum - high;
    double error = (high - (sum - rounded)) + (other.high - rounded) + (low + other.low);
    double mask = Math.abs(sum + error) < CANCELLATION_THRESHOLD * Math.abs(high) ? 0 : 1;
    return normalize(mask * sum, mask * error);
  }

  DoubleDouble minus(DoubleDouble other) {
    return plus(new DoubleDouble(-other.high, -other.low));
  }

  DoubleDouble times(DoubleDouble other) {
    double product = high * other.high;
    return normalize(
        product, Math.fma(high, other.high, -product) + (high * other.low + low * other.high));
  }

  DoubleDouble times(double factor) {
    return times(of(factor));
  }

  DoubleDouble dividedBy(DoubleDouble divisor) {
    double quotient = high / divisor.high;
    return normalize(quotient, minus(divisor.times(quotient)).high / divisor.high);
  }

  DoubleDouble sqrt() {
    double root = Math.sqrt(high);
    return normalize(root, minus(of(root).times(root)).high / (2 * root));
  }
}
