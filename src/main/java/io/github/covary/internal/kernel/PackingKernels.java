package io.github.covary.internal.kernel;

/** Transposing copies between row-major points and panels, in the package comment's notation. */
public interface PackingKernels {
  /**
   * Sets panel[j][l] = points[pointsOffset + l stride + j] − shift[j], for j below n and l below
   * {@code pointCount}, which must be a multiple of four.
   */
  void packPanel(
      double[] points,
      int pointsOffset,
      int stride,
      int pointCount,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset);

  /**
   * Sets panel[j][l] = points[firstPoint + l][firstColumn + j] − shift[j], for j below n and l
   * below {@code pointCount}, which must be a multiple of four.
   */
  void packPanelFromRows(
      double[][] points,
      int firstPoint,
      int pointCount,
      int firstColumn,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset);

  /**
   * Sets points[pointsOffset + l stride + j] = panel[j][l] + shift[j], for j below n and l below
   * TILE.
   */
  void unpackPanel(
      double[] panel,
      int panelOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int stride);

  /**
   * The symmetry test. Returns false if points[pointsOffset + l stride + j] − panel[j][l] is
   * nonzero or NaN for any l below TILE and j ≤ startRow + l. It may also compare the other j below
   * startRow + TILE. {@code startRow} must be a multiple of TILE.
   */
  boolean equalsTranspose(
      double[] points, int pointsOffset, int stride, int startRow, double[] panel, int panelOffset);
}
