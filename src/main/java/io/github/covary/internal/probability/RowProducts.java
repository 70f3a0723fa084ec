package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GemmKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import java.util.Arrays;

/**
 * Multiplies a matrix's rows, in order, by the variables of a block while those are being drawn.
 * The variables that are known at the first row of a row panel go through gemm for all its rows.
 */
final class RowProducts {
  private static final int TILE_LENGTH = TILE * TILE;

  private final PointBlock block;
  private final double[] tiles;
  private int tileDepth;

  /** {@code tiles} has room for one tile per panel of the block. */
  RowProducts(PointBlock block, double[] tiles) {
    this.tiles = tiles;
    this.block = block;
  }

  /**
   * Sets out[l] = addend + Σₖ matrix[row][k] z[k][l], for k below a {@code depth} that never
   * decreases.
   */
  void multiplyRow(PackedMatrix matrix, int row, int depth, double addend, double[] out) {
    double[] rowPanel = matrix.getPanelForRow(row);
    int panelCount = block.getPanelCount();
    if (row % TILE == 0) {
      computeTiles(rowPanel, matrix.getPanelRowCount(row / TILE), depth);
    }
    if (tileDepth == 0) {
      Arrays.fill(out, 0, block.getLaneCount(), addend);
    } else {
      Kernels.getVector().copyRows(tiles, row % TILE * TILE, TILE_LENGTH, out, 0, TILE, panelCount);
      for (int l = 0, end = addend == 0 ? 0 : block.getLaneCount(); l < end; l++) {
        out[l] += addend;
      }
    }
    GemmKernels kernels = Kernels.getGemm();
    for (int p = 0; p < panelCount && depth > tileDepth; p++) {
      kernels.gemvPanel(
          rowPanel,
          PackedMatrix.getIndexInPanel(row, tileDepth),
          TILE,
          block.variables,
          block.getPanelOffset(p) + tileDepth * TILE,
          depth - tileDepth,
          out,
          p * TILE,
          1,
          1);
    }
  }

  private void computeTiles(double[] rowPanel, int rowCount, int depth) {
    tileDepth = depth;
    if (depth > 0) {
      Arrays.fill(tiles, 0, block.getPanelCount() * TILE_LENGTH, 0);
    }
    GemmKernels kernels = Kernels.getGemm();
    for (int k = 0; k < depth; k += K_BLOCK_SIZE) {
      for (int p = 0; p < block.getPanelCount(); p++) {
        kernels.gemmTile(
            rowPanel,
            k * TILE,
            block.variables,
            block.getPanelOffset(p) + k * TILE,
            Math.min(K_BLOCK_SIZE, depth - k),
            tiles,
            p * TILE_LENGTH,
            rowCount,
            TILE,
            1);
      }
    }
  }
}
