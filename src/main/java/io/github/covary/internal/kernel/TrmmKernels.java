package io.github.covary.internal.kernel;

/**
 * Products with row panels of a lower triangular matrix. The package comment gives the notation.
 * They may multiply by the zeros above the diagonal, so they require finite operands.
 */
public interface TrmmKernels {

  /**
   * For r below {@code rowCount} ≤ TILE and i = startRow + r, sets x[i][l] = Σₖ a[k][r] x[k][l],
   * over k ≤ i and the input values of x. a[k][r] must be zero for k above i.
   */
  void trmmPanel(double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount);

  /** Computes {@link #trmmPanel} for one vector, whose entry k is x[xOffset + k]. */
  void trmvPanel(double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount);

  /**
   * A product and {@link PackingKernels#unpackPanel} in one pass. Sets points[pointsOffset + l n +
   * j] = Σₖ L[j][k] x[k][l] + shift[j], for l below TILE and j below n = shift.length. {@code
   * rowPanels} holds L. The panel x starts at index 0, and becomes undefined.
   */
  void trmmUnpack(
      double[][] rowPanels, double[] x, double[] shift, double[] points, int pointsOffset);

  /**
   * Computes {@link #trmmUnpack} for n ≤ HALF_TILE and {@code panelCount} consecutive panels of n
   * rows. {@code rowPanel} and {@code shift} must be padded with zeros to dimension HALF_TILE, and
   * HALF_TILE − n finite rows must follow the last panel.
   *
   * @param pointsEnd the index after the caller's last point; nothing is written from it on. If the
   *     caller's points continue past these panels, their first entries become undefined
   */
  void trmmUnpackSmall(
      double[] rowPanel,
      double[] x,
      int panelCount,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int pointsEnd);
}
