package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.PackingKernels;

/** The scalar transposing copies. */
public final class ScalarPackingKernels implements PackingKernels {
  /**
   * Packs four points at a time: with a power-of-two stride, all sixteen would conflict in the
   * cache.
   */
  @Override
  public void packPanel(
      double[] points,
      int pointsOffset,
      int stride,
      int pointCount,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    for (int l = 0; l < pointCount; l += 4) {
      int pointOffset = pointsOffset + l * stride;
      for (int j = 0; j < n; j++) {
        double shiftEntry = shift[j];
        int rowOffset = panelOffset + l + j * TILE;
        panel[rowOffset] = points[pointOffset + j] - shiftEntry;
        panel[rowOffset + 1] = points[pointOffset + stride + j] - shiftEntry;
        panel[rowOffset + 2] = points[pointOffset + 2 * stride + j] - shiftEntry;
        panel[rowOffset + 3] = points[pointOffset + 3 * stride + j] - shiftEntry;
      }
    }
  }

  @Override
  public void packPanelFromRows(
      double[][] points,
      int firstPoint,
      int pointCount,
      int firstColumn,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    for (int l = 0; l < pointCount; l++) {
      ScalarBlas.packPoint(points[firstPoint + l], firstColumn, shift, n, panel, panelOffset + l);
    }
  }

  @Override
  public void unpackPanel(
      double[] panel,
      int panelOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int stride) {
    unpackRows(0, panel, panelOffset, shift, n, points, pointsOffset, stride);
  }

  @Override
  public boolean equalsTranspose(
      double[] points,
      int pointsOffset,
      int stride,
      int startRow,
      double[] panel,
      int panelOffset) {
    for (int l = 0; l < TILE; l++) {
      for (int j = 0; j <= startRow + (l | 3); j++) {
        if (points[pointsOffset + l * stride + j] - panel[panelOffset + j * TILE + l] != 0) {
          return false;
        }
      }
    }
    return true;
  }

  /** Computes {@link #unpackPanel} for firstRow ≤ j &lt; n. */
  public static void unpackRows(
      int firstRow,
      double[] panel,
      int panelOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int stride) {
    for (int j = firstRow; j < n; j++) {
      double shiftEntry = shift[j];
      for (int l = 0; l < TILE; l++) {
        points[pointsOffset + l * stride + j] = panel[panelOffset + j * TILE + l] + shiftEntry;
      }
    }
  }
}
