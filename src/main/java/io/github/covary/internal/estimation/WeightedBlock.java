package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.io.RowCursor;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;

/**
 * A block of rows, from which each component gathers those that matter to it. Serves one thread.
 */
final class WeightedBlock {
  private final double[] rowWeights;

  /** Column i holds row i. */
  private final PackedMatrix columns;

  private final PackedMatrix chunk;
  private final int[] selectedIndices;

  /** The square root of each selected row's weight times its responsibility. */
  private final double[] scales;

  private int selectedCount;

  WeightedBlock(int dimension, int capacity) {
    rowWeights = new double[capacity];
    columns = PackedMatrix.createZeros(dimension, capacity);
    chunk = PackedMatrix.createZeros(dimension, Math.min(K_BLOCK_SIZE, capacity));
    selectedIndices = new int[capacity];
    scales = new double[capacity];
  }

  void loadRows(WeightedRows rows, int first, int count) {
    try (RowCursor cursor = new RowCursor(rows.points, first + count)) {
      for (int i = 0; i < count; i++) {
        rowWeights[i] = rows.getWeight(first + i);
        double[] row = cursor.readRow(first + i);
        int offset = cursor.getOffset(first + i);
        for (int s = 0; s < columns.rowPanels.length; s++) {
          System.arraycopy(
              row, offset + s * TILE, columns.rowPanels[s], i * TILE, columns.getPanelRowCount(s));
        }
      }
    }
  }

  /** Selects the rows whose responsibility is above a threshold, and returns their total weight. */
  double selectRows(double[] responsibilities, double threshold) {
    int count = 0;
    for (int i = 0; i < responsibilities.length; i++) {
      if (responsibilities[i] > threshold && rowWeights[i] > 0) {
        selectedIndices[count] = i;
        scales[count++] = responsibilities[i] * rowWeights[i];
      }
    }
    Kernels.getMixture().sqrtElements(scales, count);
    selectedCount = count;
    return Norms.computeSquaredNorm(scales, 0, count);
  }

  int countChunks() {
    return Math.ceilDiv(selectedCount, chunk.columnCount);
  }

  /**
   * Returns some selected rows' deviations d as the columns √weight d, valid until the next call,
   * and adds weight d to {@code deviationSum}. Both vectors are padded to whole row panels.
   */
  PackedMatrix gatherChunk(int chunkIndex, double[] center, double[] deviationSum) {
    int from = chunkIndex * chunk.columnCount;
    int to = Math.min(selectedCount, from + chunk.columnCount);
    for (int s = 0; s < chunk.rowPanels.length; s++) {
      Kernels.getMixture()
          .gatherCentered(
              columns.rowPanels[s],
              selectedIndices,
              scales,
              from,
              to,
              center,
              deviationSum,
              s * TILE,
              chunk.rowPanels[s]);
    }
    return to - from == chunk.columnCount ? chunk : chunk.viewLeadingColumns(to - from);
  }
}
