package io.github.covary.internal.blas;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;

/** Computes Mᵀ x for a tall M, from chunks of rows that are added in a fixed order. */
public final class TransposedProduct {
  /** About 7 µs of work for one vector and twenty columns. */
  private static final int PANELS_PER_CHUNK = 64;

  private TransposedProduct() {}

  /** Sets a panel of zeros to Mᵀ x. A single long vector runs in parallel, with the same bits. */
  public static void multiplyTransposed(
      PackedMatrix m, double[] x, int offset, double[] out, int width) {
    int chunkCount = (m.rowPanels.length - 1) / PANELS_PER_CHUNK + 1;
    int length = m.columnCount * width;
    double flops = CostModel.GEMV_ENTRY * m.rowCount * m.columnCount;
    if (width == 1 && Parallel.shouldFork(flops)) {
      double[] sum =
          Parallel.reduce(
              chunkCount,
              flops,
              chunk -> {
                double[] term = new double[length];
                addChunk(m, chunk, x, offset, term, 1);
                return term;
              },
              Vectors::add);
      System.arraycopy(sum, 0, out, 0, length);
      return;
    }
    addChunk(m, 0, x, offset, out, width);
    for (int chunk = 1; chunk < chunkCount; chunk++) {
      Workspace workspace = Workspace.getForCurrentThread();
      double[] sum = PanelOperations.acquireZeros(workspace, length);
      addChunk(m, chunk, x, offset, sum, width);
      Kernels.getVector().axpy(1, sum, 0, out, 0, out, 0, length);
      workspace.release();
    }
  }

  private static void addChunk(
      PackedMatrix m, int chunk, double[] x, int offset, double[] out, int width) {
    int first = chunk * PANELS_PER_CHUNK;
    m.addTransposedProduct(
        first, Math.min(m.rowPanels.length, first + PANELS_PER_CHUNK), x, offset, out, 0, width);
  }
}
