package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;

/**
 * Takahashi's recurrence on tiles. Z = (L Lᵀ)⁻¹ satisfies Lᵀ Z = L⁻¹, so back substitution gives
 * each row of Z's tiles from the later rows within the band. Only those are stored, in
 * O(bandwidth²) memory.
 */
final class SelectedInversion {
  private static final int TILE_LENGTH = TILE * TILE;

  private final TiledBandMatrix lower;

  /** Panels of Z's columns, circular in both directions: see {@link #getColumns}. */
  private final double[][] window;

  SelectedInversion(TiledBandMatrix lower, int bandwidth) {
    this.lower = lower;
    int tileCount = Math.min(Math.ceilDiv(bandwidth, TILE) + 1, lower.getPanelCount());
    window = new double[tileCount][tileCount * TILE_LENGTH];
  }

  SymmetricBand computeBands(int[] bandIndices) {
    double[][] bands = new double[bandIndices[bandIndices.length - 1] + 1][];
    for (int k : bandIndices) {
      bands[k] = new double[lower.getSize() - k];
    }
    for (int s = lower.getPanelCount() - 1; s >= 0; s--) {
      computeTileRow(s);
      double[] columns = getColumns(s);
      for (int k : bandIndices) {
        for (int j = s * TILE; j < Math.min((s + 1) * TILE, bands[k].length); j++) {
          bands[k][j] = columns[getOffset((j + k) / TILE) + (j + k) % TILE * TILE + j % TILE];
        }
      }
    }
    return new SymmetricBand(bands);
  }

  /** Returns the panel that holds tile (s, t) of Z at {@code getOffset(s)}. */
  private double[] getColumns(int t) {
    return window[t % window.length];
  }

  private int getOffset(int s) {
    return s % window.length * TILE_LENGTH;
  }

  /** Computes the tiles (s, t) and (t, s) for t ≥ s. */
  private void computeTileRow(int s) {
    int tileCount = Math.min(window.length, lower.getPanelCount() - s) - 1;
    Parallel.run(
        tileCount,
        2.0 * TILE * TILE_LENGTH * tileCount * tileCount,
        (from, to) -> {
          for (int t = s + 1 + from; t < s + 1 + to; t++) {
            Arrays.fill(getColumns(t), getOffset(s), getOffset(s) + TILE_LENGTH, 0);
            substituteBackward(s, getColumns(t));
            transposeTile(getColumns(t), getOffset(s), getColumns(s), getOffset(t));
          }
        });
    double[] columns = getColumns(s);
    int offset = getOffset(s);
    Arrays.fill(columns, offset, offset + TILE_LENGTH, 0);
    for (int r = 0; r < lower.getPanelRowCount(s); r++) {
      columns[offset + r * TILE + r] = 1;
    }
    lower.solvePanel(s, s * TILE, columns, offset, TILE);
    substituteBackward(s, columns);
    // In place, this mirrors the upper half. The recurrence would amplify an asymmetry.
    transposeTile(columns, offset, columns, offset);
  }

  /** Replaces tile s of a panel, which holds the negated right-hand side, by the solution. */
  private void substituteBackward(int s, double[] columns) {
    int endColumn = (s + 1) * TILE;
    for (int t = s + 1; t < lower.getPanelCount() && lower.getFirstColumn(t) < endColumn; t++) {
      int first = Math.max(s * TILE, lower.getFirstColumn(t));
      PanelOperations.gemmTransposed(
          lower.getPanel(t),
          lower.getOffset(t, first),
          columns,
          getOffset(t),
          lower.getPanelRowCount(t),
          columns,
          getOffset(s) + first % TILE * TILE,
          endColumn - first,
          TILE);
    }
    lower.solveTileTransposed(s, columns, getOffset(s), TILE);
  }

  private static void transposeTile(
      double[] source, int sourceOffset, double[] target, int targetOffset) {
    for (int r = 0; r < TILE; r++) {
      for (int l = 0; l < TILE; l++) {
        target[targetOffset + l * TILE + r] = source[sourceOffset + r * TILE + l];
      }
    }
  }
}
