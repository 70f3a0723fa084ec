package io.github.covary.internal.kernel;

/** General products on panels: BLAS levels 2 and 3. The package comment gives the notation. */
public interface GemmKernels {
  /**
   * Sets c[r][l] = beta c[r][l] + Σₖ a[k][r] b[k][l], for k below {@code depth}, r below {@code
   * rowCount} ≤ TILE and l below {@code laneCount}. Each later lane is either computed or
   * unchanged.
   */
  void gemmTile(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount,
      double beta);

  /**
   * Sets c[r][l] = beta c[r][l] + Σₖ a[k][r] a[k][l], for k below {@code depth} and r ≤ l &lt;
   * {@code rowCount} ≤ TILE. Lanes below r become undefined. Each lane from {@code rowCount} on is
   * either computed or unchanged.
   */
  void syrkTile(
      double[] a, int aOffset, int depth, double[] c, int cOffset, int rowCount, double beta);

  /**
   * Sets c[cOffset + l] = (beta c[cOffset + l] + Σₖ a[aOffset + k aStride] b[k][l]) resultScale,
   * for k below {@code depth}. Lanes are written in descending order, so c may be the last TILE
   * entries of a when b is a lower triangular row panel.
   */
  void gemvPanel(
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta,
      double resultScale);
}
