package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;

/**
 * A packed copy of Lᵀ. Its products have the bits of {@link TriangularMatrix#multiplyTransposed},
 * and are faster because their sums do not restart at every row panel.
 */
public final class UpperTriangularMatrix {
  private final PackedMatrix lower;

  /** Each row panel starts at its diagonal tile. */
  private final double[][] rowPanels;

  public UpperTriangularMatrix(TriangularMatrix transpose) {
    lower = transpose.matrix;
    rowPanels = new double[lower.rowPanels.length][];
    for (int t = 0; t < rowPanels.length; t++) {
      rowPanels[t] = new double[(lower.rowCount - t * TILE) * TILE];
      for (int s = t; s < rowPanels.length; s++) {
        lower.transposeTile(s, t, rowPanels[t], (s - t) * TILE * TILE);
      }
    }
  }

  /** x ← Lᵀ x, for a full panel. Rows that are already overwritten meet only zeros. */
  public void multiply(double[] x, int offset) {
    int length = PanelOperations.findTrimmedLength(x, offset, lower.rowCount * TILE);
    int start = PanelOperations.countLeadingZeros(x, offset, length) / TILE;
    int end = (length + TILE - 1) / TILE;
    for (int first = 0; first < end; first += TILE) {
      int from = Math.max(first, start);
      Kernels.getGemm()
          .gemmTile(
              rowPanels[first / TILE],
              (from - first) * TILE,
              x,
              offset + from * TILE,
              end - from,
              x,
              offset + first * TILE,
              lower.getPanelRowCount(first / TILE),
              TILE,
              0);
    }
  }
}
