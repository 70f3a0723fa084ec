package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.TrmmKernels;

/** The scalar triangular products. */
public final class ScalarTrmmKernels implements TrmmKernels {
  private static final ScalarGemmKernels GEMM = new ScalarGemmKernels();

  @Override
  public void trmmPanel(
      double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount) {
    int r = rowCount & -2;
    if (r < rowCount) {
      GEMM.gemvPanel(
          a,
          aOffset + r,
          TILE,
          x,
          xOffset,
          startRow + rowCount,
          x,
          xOffset + (startRow + r) * TILE,
          0,
          1);
    }
    for (r -= 2; r >= 0; r -= 2) {
      for (int l = 0; l < TILE; l += 4) {
        ScalarGemmKernels.gemmTwoRows(
            a,
            aOffset + r,
            x,
            xOffset + l,
            startRow + r + 2,
            x,
            xOffset + (startRow + r) * TILE + l,
            0);
      }
    }
  }

  @Override
  public void trmvPanel(
      double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount) {
    // In descending order, overwritten entries of x are multiplied only by zeros.
    int r = rowCount;
    while ((r & 3) != 0) {
      r--;
      x[xOffset + startRow + r] =
          ScalarBlas.dot(0, a, aOffset + r, TILE, x, xOffset, startRow + rowCount);
    }
    for (r -= 4; r >= 0; r -= 4) {
      ScalarGemmKernels.gemvFourLanes(
          x, xOffset, 1, a, aOffset + r, startRow + rowCount, x, xOffset + startRow + r, 0, 1);
    }
  }

  @Override
  public void trmmUnpack(
      double[][] rowPanels, double[] x, double[] shift, double[] points, int pointsOffset) {
    int n = shift.length;
    for (int s = rowPanels.length - 1; s >= 0; s--) {
      trmmPanel(rowPanels[s], 0, x, 0, s * TILE, Math.min(TILE, n - s * TILE));
    }
    ScalarPackingKernels.unpackRows(0, x, 0, shift, n, points, pointsOffset, n);
  }

  @Override
  public void trmmUnpackSmall(
      double[] rowPanel,
      double[] x,
      int panelCount,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int pointsEnd) {
    for (int i = 0; i < panelCount * n * TILE; i += n * TILE) {
      trmmPanel(rowPanel, 0, x, i, 0, n);
      ScalarPackingKernels.unpackRows(0, x, i, shift, n, points, pointsOffset + i, n);
    }
  }
}
