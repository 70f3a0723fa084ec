package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * Multiplies trailing submatrices of a symmetric matrix by vectors, reading each entry once. Blocks
 * of columns are multiplied separately, and added in a fixed order.
 */
public final class SymmetricProduct {
  /** Wide enough for the hardware prefetcher, while a block's partial sums stay in L1. */
  private static final int BLOCK_COLUMNS = 8 * TILE;

  /** Products follow each other while a worker still spins, so smaller ones gain from forking. */
  private static final double FORK_BIAS = 4;

  private final PackedMatrix tiles;
  private final int paddedSize;
  private final double[][] terms;

  /** Refers to {@code matrix}, whose entries may change between products. */
  public SymmetricProduct(SymmetricMatrix matrix) {
    tiles = matrix.tiles;
    paddedSize = tiles.rowPanels.length * TILE;
    terms = new double[Math.ceilDiv(paddedSize, BLOCK_COLUMNS)][paddedSize];
  }

  /**
   * Sets y = A x in the rows and columns from {@code first} on, which is a multiple of TILE. Both
   * vectors are padded with zeros to whole tiles.
   */
  public void multiplyTrailing(int first, double[] x, double[] y) {
    int blockCount = Math.ceilDiv(paddedSize - first, BLOCK_COLUMNS);
    double length = paddedSize - first;
    Parallel.run(
        blockCount,
        FORK_BIAS * CostModel.STREAMED_ENTRY * length * length / 2,
        (from, to) -> {
          for (int block = from; block < to; block++) {
            multiplyColumns(first + block * BLOCK_COLUMNS, x, terms[block]);
          }
        });
    System.arraycopy(terms[0], first, y, first, paddedSize - first);
    for (int block = 1; block < blockCount; block++) {
      int start = first + block * BLOCK_COLUMNS;
      Kernels.getVector().axpy(1, terms[block], start, y, start, y, start, paddedSize - start);
    }
  }

  /** Sets {@code term} to the product with one block of the lower tiles and its mirror image. */
  private void multiplyColumns(int start, double[] x, double[] term) {
    int end = Math.min(paddedSize, start + BLOCK_COLUMNS);
    Arrays.fill(term, start, paddedSize, 0);
    Workspace workspace = Workspace.getForCurrentThread();
    // The last column of tiles has none below its diagonal.
    int sumCount = (Math.min(end, paddedSize - TILE) - start) * HALF_TILE;
    double[] sums = PanelOperations.acquireZeros(workspace, sumCount);
    for (int s = start / TILE; s < tiles.rowPanels.length; s++) {
      int row = s * TILE;
      double[] rowPanel = tiles.rowPanels[s];
      if (row > start) {
        Kernels.getSymv().symvPanel(rowPanel, start, Math.min(end, row), x, row, term, sums);
      }
      if (row < end) {
        Kernels.getGemm()
            .gemvPanel(x, row, 1, rowPanel, row * TILE, tiles.getPanelRowCount(s), term, row, 1, 1);
      }
    }
    for (int k = start, i = 0; i < sumCount; k++, i += HALF_TILE) {
      term[k] +=
          ((sums[i] + sums[i + 1]) + (sums[i + 2] + sums[i + 3]))
              + ((sums[i + 4] + sums[i + 5]) + (sums[i + 6] + sums[i + 7]));
    }
    workspace.release();
  }
}
