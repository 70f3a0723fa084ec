package io.github.covary.internal.kernel;

/** The passes of EM around its solves and products. The package comment gives the notation. */
public interface MixtureKernels {
  /** Sets out[r][l] = x[r][l] − center[r], for every r. The panel {@code out} starts at index 0. */
  void centerRows(double[] x, int xOffset, double[] center, double[] out);

  /**
   * For {@code from} ≤ k &lt; {@code to}, sets out[k − from][l] = (x[indices[k]][l] − center[offset
   * + l]) scales[k], and adds that times scales[k] to sums[offset + l]. Both panels start at index
   * 0.
   */
  void gatherCentered(
      double[] x,
      int[] indices,
      double[] scales,
      int from,
      int to,
      double[] center,
      double[] sums,
      int offset,
      double[] out);

  /**
   * Adds (bias[i] + Σₖ a[k][r] x[k][l])² to sums[sumsOffset + l], for i = startRow + r, ascending r
   * below {@code rowCount} ≤ TILE, and k ≤ i. The row panel a starts at index 0. a[k][r] must be
   * zero for k above i, and a and {@code bias} zero for r from {@code rowCount} up to TILE. A lane
   * of x that is not finite gives an unspecified sum that is not finite.
   */
  void addAffineSquares(
      double[] a,
      double[] bias,
      int startRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] sums,
      int sumsOffset);

  /** Sets terms[i] = constant − terms[i] / 2, and then maxima[i] = max(maxima[i], terms[i]). */
  void convertToLogTerms(double constant, double[] terms, double[] maxima, int length);

  /** Sets x[i] = √x[i]. */
  void sqrtElements(double[] x, int length);
}
