package io.github.covary.internal.kernel;

/**
 * Linear algebra with a different matrix in each lane of a panel. Contracts omit the lane index. A
 * <em>triangle</em> of size n is a panel of n (n + 1) / 2 rows, which holds the entries on and
 * below the diagonal column by column. Its columns from j on are a triangle of size n − j. An array
 * without an offset is used from index 0.
 */
public interface InterleavedKernels {

  /**
   * Sets the triangle {@code lower} to the Cholesky factor of the triangle A, and row 0 of {@code
   * ratios} to the product of (Aⱼⱼ + margins[j]) / pivot[j], or NaN if a pivot is negative. Row 1
   * of {@code ratios} is work space.
   */
  void factorize(double[] a, int n, double[] margins, double[] lower, double[] ratios);

  /** Sets x ← L⁻¹ x, for a triangle L of size n. */
  void solveLower(double[] lower, int lowerOffset, int n, double[] x, int xOffset);

  /**
   * Sets row 0 of {@code out} to ‖L⁻¹ (point − means)‖², for a point that all lanes share.
   *
   * @param reciprocals the n reciprocals of the diagonal of the triangle L
   * @param work n rows
   */
  void computeSharedDistance(
      double[] point,
      int pointOffset,
      double[] means,
      double[] lower,
      double[] reciprocals,
      int n,
      double[] work,
      double[] out,
      int outOffset);

  /** Adds L x to {@code out}, for a triangle L of size n. */
  void addLowerProduct(double[] lower, int n, double[] x, double[] out);

  /**
   * Sets row 0 of {@code out} to the product of a triangle's diagonal entries, or to a value that
   * is not finite if a partial product overflows or is subnormal.
   */
  void multiplyDiagonal(double[] lower, int n, double[] out);

  /**
   * Sets out[r] = Σₖ a[aOffset + r aStride + k] x[k], for r below {@code rowCount} and k below
   * {@code length}. The matrix {@code a} is not a panel: all lanes share it.
   */
  void multiplyShared(
      double[] a,
      int aOffset,
      int aStride,
      int rowCount,
      double[] x,
      int xOffset,
      int length,
      double[] out,
      int outOffset);

  /**
   * Sets the triangle {@code out} to M Mᵀ + Q, for a column-major n × columnCount matrix M. All
   * lanes share Q, which has one number per row of the triangle.
   */
  void addGram(double[] m, int n, int columnCount, double[] q, double[] out);

  /**
   * Carlson's update by one observation with unit noise, whose row h all lanes share. With f = Lᵀ
   * h, s = 1 + fᵀ f and e = innovation − hᵀ shift, it adds L f e / s to {@code shift}, adds e² / s
   * to row 0 of {@code evidence} and multiplies row 1 by √s.
   *
   * @param posterior receives the factor of L (I − f fᵀ / s) Lᵀ; it may be {@code prior}, which is
   *     L
   * @param work 3 n + 1 rows
   */
  void applyObservation(
      double[] h,
      int hOffset,
      int n,
      double[] innovation,
      int innovationOffset,
      double[] prior,
      double[] posterior,
      double[] shift,
      double[] evidence,
      double[] work);
}
