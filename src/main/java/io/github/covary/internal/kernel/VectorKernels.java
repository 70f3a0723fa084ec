package io.github.covary.internal.kernel;

/**
 * Elementwise operations and sums of squares: BLAS level 1. A kernel with a {@code length} works on
 * contiguous entries, and one with a {@code rowCount} on panels, in the package comment's notation.
 */
public interface VectorKernels {
  /** Sets out[outOffset + i] = alpha x[xOffset + i]. The output range may be that of x. */
  void scal(double alpha, double[] x, int xOffset, double[] out, int outOffset, int length);

  /**
   * Sets out[outOffset + i] = alpha x[xOffset + i] + y[yOffset + i]. The output range may be that
   * of x or y.
   */
  void axpy(
      double alpha,
      double[] x,
      int xOffset,
      double[] y,
      int yOffset,
      double[] out,
      int outOffset,
      int length);

  /** Multiplies x[xOffset + i] by scales[i]. */
  void multiplyElements(double[] scales, double[] x, int xOffset, int length);

  /** Returns whether no x[xOffset + i] is NaN or infinite. */
  boolean isFinite(double[] x, int xOffset, int length);

  /** Multiplies x[r][l] by scales[r]. */
  void scaleRows(double[] scales, double[] x, int xOffset, int rowCount);

  /**
   * Sets out[r][l] = x[r][l] scales[scalesOffset + l]. Both panels start at index 0, and {@code
   * out} may be x.
   */
  void scaleLanes(double[] scales, int scalesOffset, double[] x, double[] out, int rowCount);

  /** Sets sums[sumsOffset + l] = Σᵣ x[r][l]². */
  void sumSquares(double[] x, int xOffset, int rowCount, double[] sums, int sumsOffset);

  /** Sets sums[l] = Σᵣ ((x[r][l] − shift[r][l]) scales[r][l])². */
  void sumScaledSquares(
      double[] x,
      int xOffset,
      double[] shift,
      int shiftOffset,
      double[] scales,
      int scalesOffset,
      int rowCount,
      double[] sums);

  /**
   * Sets target[targetOffset + k targetStride + l] = source[sourceOffset + k sourceStride + l], for
   * k below {@code rowCount} and l below TILE. The ranges must not overlap.
   */
  void copyRows(
      double[] source,
      int sourceOffset,
      int sourceStride,
      double[] target,
      int targetOffset,
      int targetStride,
      int rowCount);
}
