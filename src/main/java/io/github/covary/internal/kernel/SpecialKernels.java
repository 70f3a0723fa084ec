package io.github.covary.internal.kernel;

/**
 * Elementwise passes of the special functions, each short enough for C2 to keep in registers.
 * {@link SpecialFormulas} defines their bits. Every length is a multiple of HALF_TILE. An array
 * without an offset is used from index 0. An output may be the same range as an input, but may not
 * otherwise overlap it.
 */
public interface SpecialKernels {
  /** Sets out = exp(x). */
  void exp(double[] x, int xOffset, double[] out, int outOffset, int length);

  /** Sets out = log(x). */
  void log(double[] x, int xOffset, double[] out, int outOffset, int length);

  /** Sets out = function(x). */
  void evaluateRational(
      RationalFunction function, double[] x, int xOffset, double[] out, int length);

  /**
   * Sets out = factor exp(−x² / 2), or 1 minus that where x > {@code complementAbove}.
   *
   * @param work 2 length entries, which are undefined afterwards
   */
  void multiplyByGaussian(
      double[] x,
      int xOffset,
      double[] factors,
      double complementAbove,
      double[] work,
      double[] out,
      int outOffset,
      int length);

  /**
   * Splits log Φ(x) into log(y) + z. On entry, y holds Φ(−|x|) exp(x² / 2) and z holds Φ(−|x|).
   * Where x ≤ 0, the input z is ignored.
   */
  void splitLogCdf(double[] x, int xOffset, double[] y, double[] z, int length);

  /**
   * Reflects each interval whose midpoint is positive, to [far, near], and sets exponents to (near²
   * − far²) / 2.
   */
  void reflectIntervals(
      double[] lower,
      int lowerOffset,
      double[] upper,
      int upperOffset,
      double[] widths,
      double[] near,
      double[] far,
      double[] exponents,
      int length);

  /** Sets nearTails to nearTails − farTails ratios, or to their sum where near > 0. */
  void combineTails(
      double[] near, double[] nearTails, double[] farTails, double[] ratios, int length);

  /**
   * Where an interval {@linkplain SpecialFormulas#isNarrow is narrow}, sets near to its midpoint
   * and factors to {@link SpecialFormulas#computeNarrowFactor}.
   */
  void expandNarrowIntervals(
      double[] near, double[] far, double[] widths, double[] factors, int length);

  /** Sets out = p (1 − p), and returns how many results are below {@code threshold}. */
  int multiplyByComplement(double[] p, int pOffset, double threshold, double[] out, int length);

  /** Sets out = (x − shift) factor. */
  void shiftAndScale(
      double[] x,
      int xOffset,
      double shift,
      double[] factors,
      double[] out,
      int outOffset,
      int length);
}
