package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import org.jspecify.annotations.Nullable;

/** Computes ‖(x − shift) ∘ scales‖² in one pass, in parallel for a long x. */
public final class ScaledDistance {
  /** Entries summed at a time: all three arrays' parts stay in L1. */
  private static final int BLOCK_LENGTH = 512;

  /** Entries per partial sum. It fixes the summation order, and so the bits. */
  private static final int CHUNK_LENGTH = 16 * BLOCK_LENGTH;

  private static final double[] ZEROS = new double[BLOCK_LENGTH];

  private ScaledDistance() {}

  /** Returns the squared distance, where a null {@code shift} means zero. */
  public static double computeSquaredDistance(
      double[] x, int offset, double @Nullable [] shift, double[] scales) {
    int n = scales.length;
    if (n <= CHUNK_LENGTH) {
      CostModel.recordFlops(CostModel.STREAMED_ENTRY * n);
      return computeSquaredDistance(x, offset, shift, scales, 0, n);
    }
    return Parallel.reduce(
        Math.ceilDiv(n, CHUNK_LENGTH),
        CostModel.STREAMED_ENTRY * n,
        chunk ->
            computeSquaredDistance(
                x,
                offset,
                shift,
                scales,
                chunk * CHUNK_LENGTH,
                Math.min(CHUNK_LENGTH, n - chunk * CHUNK_LENGTH)),
        Double::sum);
  }

  private static double computeSquaredDistance(
      double[] x, int offset, double @Nullable [] shift, double[] scales, int first, int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] laneSums = workspace.acquire(TILE);
    double sum = 0;
    int end = first + length;
    int i = first;
    while (end - i >= TILE) {
      int rowCount = Math.min(BLOCK_LENGTH, end - i) / TILE;
      Kernels.getVector()
          .sumScaledSquares(
              x,
              offset + i,
              shift == null ? ZEROS : shift,
              shift == null ? 0 : i,
              scales,
              i,
              rowCount,
              laneSums);
      sum += Norms.sumElements(laneSums, TILE);
      i += rowCount * TILE;
    }
    workspace.release();
    for (; i < end; i++) {
      double entry = (x[offset + i] - (shift == null ? 0 : shift[i])) * scales[i];
      sum += entry * entry;
    }
    return sum;
  }
}
