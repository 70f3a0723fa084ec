package io.github.covary.internal.covariance;

/**
 * The binary exponents of a structure's smallest and largest variance, ignoring zeros and
 * non-finite values. They are doubles because those of a nested product have no bound.
 */
record ExponentRange(double min, double max) {
  /** Beyond this exponent, sums of entries and their rounding errors can leave the normal range. */
  private static final int SAFE_EXPONENT = 900;

  /** Factors on opposite scales amplify an intermediate result by up to 2^this before rescaling. */
  private static final int MAX_CANCELLING_EXPONENT = 64;

  /** The largest even exponent of a power of two that is applied in one step. */
  private static final int MAX_STEP = 1000;

  /** Never factors the covariance. */
  static ExponentRange of(CovarianceMatrix covariance) {
    return switch (covariance) {
      case KroneckerCovariance product -> product.getExponentRange();
      case BlockDiagonalCovariance blocks -> blocks.getExponentRange();
      case ShiftedKroneckerCovariance sum -> {
        ExponentRange product = sum.getProduct().getExponentRange();
        ExponentRange noise = of(sum.getNoiseVariance());
        yield new ExponentRange(Math.max(product.min, noise.min), Math.max(product.max, noise.max));
      }
      case InverseCovariance precision -> {
        // The conditional variances, which need no inverse.
        ExponentRange inverse = of(precision.toPrecisionMatrix().computeVariance());
        yield new ExponentRange(-inverse.max, -inverse.min);
      }
      case DiagonalCovariance diagonal when diagonal.isIsotropic() -> of(diagonal.getVariance(0));
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          GramCovariance _,
          LowRankCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ToeplitzCovariance _ ->
          of(covariance.computeVariance());
    };
  }

  static ExponentRange of(double... values) {
    int min = Integer.MAX_VALUE;
    int max = Integer.MIN_VALUE;
    for (double value : values) {
      if (value != 0 && Double.isFinite(value)) {
        min = Math.min(min, Math.getExponent(value));
        max = Math.max(max, Math.getExponent(value));
      }
    }
    return min <= max ? new ExponentRange(min, max) : new ExponentRange(0, 0);
  }

  /** The range of the Kronecker product. */
  ExponentRange multiply(ExponentRange other) {
    return new ExponentRange(min + other.min, max + other.max);
  }

  /** The range of the block-diagonal matrix. */
  ExponentRange union(ExponentRange other) {
    return new ExponentRange(Math.min(min, other.min), Math.max(max, other.max));
  }

  boolean isSafe() {
    return min >= -SAFE_EXPONENT && max <= SAFE_EXPONENT;
  }

  private double getCenter() {
    return (min + max) / 2;
  }

  /**
   * Whether applying two factors in turn could overflow or underflow where their product does not.
   */
  static boolean needsBalancing(ExponentRange left, ExponentRange right) {
    double a = left.getCenter();
    double b = right.getCenter();
    boolean cancels = a * b < 0 && Math.min(Math.abs(a), Math.abs(b)) > MAX_CANCELLING_EXPONENT;
    return cancels
        || (!(left.isSafe() && right.isSafe()) && Math.abs(a + b) <= Double.MAX_EXPONENT);
  }

  /**
   * Returns the even e for which left 2^e and right 2^(exponent − e) are closest in scale, while
   * both stay in the normal range if they can. An even exponent scales a factor exactly.
   */
  static long splitExponent(ExponentRange left, ExponentRange right, int exponent) {
    double balanced = (right.getCenter() + exponent - left.getCenter()) / 2;
    double lowest = Math.max(left.getMinShift(), exponent - right.getMaxShift());
    double highest = Math.min(left.getMaxShift(), exponent - right.getMinShift());
    return 2 * (long) ((lowest <= highest ? Math.clamp(balanced, lowest, highest) : balanced) / 2);
  }

  private double getMinShift() {
    return Math.min(0, Double.MIN_EXPONENT + 2 - min);
  }

  private double getMaxShift() {
    return Math.max(0, Double.MAX_EXPONENT - 2 - max);
  }

  /** Returns structure 2^exponent, where the power itself need not be a double. */
  static CovarianceMatrix scaleByPowerOfTwo(CovarianceMatrix covariance, long exponent) {
    CovarianceMatrix scaled = covariance;
    for (long remaining = exponent; remaining != 0; ) {
      int step = Math.clamp(remaining, -MAX_STEP, MAX_STEP);
      scaled = scaled.scaleCopy(Math.scalb(1.0, step));
      remaining -= step;
    }
    return scaled;
  }
}
