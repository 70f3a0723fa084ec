package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/** Products of a {@link SymmetricBand} A with a panel. They read only the bands that are stored. */
public final class BandProducts {
  /**
   * Rows that stay in the cache while every band is added, which is read in runs of this length.
   */
  private static final int CHUNK_ROW_COUNT = 512;

  /** A quadratic form adds row i to partial sum i mod this, so that one vector fills the lanes. */
  private static final int PARTIAL_SUM_COUNT = 64;

  /**
   * Consecutive bands that are copied and applied to a panel together, with the sums in registers.
   */
  private static final int MAX_RUN_LENGTH = 32;

  private BandProducts() {}

  /** x ← A x. */
  public static void multiply(SymmetricBand a, double[] x, int offset, int width) {
    int n = a.getSize();
    Workspace workspace = Workspace.getForCurrentThread();
    double[] input = workspace.acquire(n * width);
    System.arraycopy(x, offset, input, 0, n * width);
    Parallel.run(
        Math.ceilDiv(n, CHUNK_ROW_COUNT),
        2 * estimateFlops(a, width),
        (firstChunk, endChunk) -> {
          for (int chunk = firstChunk; chunk < endChunk; chunk++) {
            int from = chunk * CHUNK_ROW_COUNT;
            int to = from + Math.min(CHUNK_ROW_COUNT, n - from);
            Arrays.fill(x, offset + from * width, offset + to * width, 0);
            addBands(
                a, 1 - a.getBandIndices().length, from, to, input, x, offset + from * width, width);
          }
        });
    workspace.release();
  }

  /**
   * Sets sums[sumsOffset + l] to Σ xᵢ Aᵢⱼ xⱼ over j ≥ i, for each vector l of a panel that starts
   * at index 0.
   */
  public static void computeUpperForms(
      SymmetricBand a, double[] x, int width, double[] sums, int sumsOffset) {
    int chunkCount = Math.ceilDiv(a.getSize(), CHUNK_ROW_COUNT);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] chunkSums = PanelOperations.acquireZeros(workspace, chunkCount * width);
    Parallel.run(
        chunkCount,
        estimateFlops(a, width),
        new RangeTask() {
          @Override
          public void run(int from, int to) {
            for (int chunk = from; chunk < to; chunk++) {
              addChunkSums(a, chunk * CHUNK_ROW_COUNT, x, width, chunkSums, chunk * width);
            }
          }
        });
    Arrays.fill(sums, sumsOffset, sumsOffset + width, 0);
    addRows(chunkSums, chunkCount, width, sums, sumsOffset);
    workspace.release();
  }

  /** Adds the terms of the chunk of rows from {@code first}. */
  private static void addChunkSums(
      SymmetricBand a, int first, double[] x, int width, double[] sums, int sumsOffset) {
    int rowCount = Math.min(CHUNK_ROW_COUNT, a.getSize() - first);
    int partialSumCount = Math.min(PARTIAL_SUM_COUNT, rowCount);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] partialSums = PanelOperations.acquireZeros(workspace, partialSumCount * width);
    double[] product = PanelOperations.acquireZeros(workspace, rowCount * width);
    addBands(a, 0, first, first + rowCount, x, product, 0, width);
    for (int r = 0; r < rowCount; r += PARTIAL_SUM_COUNT) {
      int length = Math.min(PARTIAL_SUM_COUNT, rowCount - r) * width;
      Kernels.getBand()
          .addProducts(product, r * width, x, (first + r) * width, partialSums, 0, length);
    }
    addRows(partialSums, partialSumCount, width, sums, sumsOffset);
    workspace.release();
    workspace.release();
  }

  private static void addRows(double[] x, int rowCount, int width, double[] sums, int sumsOffset) {
    for (int l = 0; l < width; l++) {
      double sum = sums[sumsOffset + l];
      for (int r = 0; r < rowCount; r++) {
        sum += x[r * width + l];
      }
      sums[sumsOffset + l] = sum;
    }
  }

  /**
   * Adds the rows from {@code from} to {@code to} of A x to {@code out}, by ascending columns.
   *
   * @param firstBand the stored band to start at, which is negative below the diagonal
   */
  private static void addBands(
      SymmetricBand a,
      int firstBand,
      int from,
      int to,
      double[] x,
      double[] out,
      int outOffset,
      int width) {
    for (int b = firstBand; b < a.getBandIndices().length; ) {
      int shift = getShift(a, b);
      int runLength = countConsecutiveBands(a, b);
      if (width == TILE) {
        addRunToPanel(a, shift, runLength, from, to, x, out, outOffset);
      } else {
        addRunToVector(a, shift, runLength, from, to, x, out, outOffset);
      }
      b += runLength;
    }
  }

  private static int countConsecutiveBands(SymmetricBand a, int firstBand) {
    int maxCount = Math.min(MAX_RUN_LENGTH, a.getBandIndices().length - firstBand);
    int count = 1;
    while (count < maxCount && getShift(a, firstBand + count) == getShift(a, firstBand) + count) {
      count++;
    }
    return count;
  }

  private static void addRunToVector(
      SymmetricBand a,
      int firstShift,
      int runLength,
      int from,
      int to,
      double[] x,
      double[] out,
      int outOffset) {
    int endShift = firstShift + runLength;
    for (int shift = firstShift; shift < endShift; ) {
      // Above the diagonal, consecutive bands hold a row's entries at the same index.
      if (shift >= 0 && shift + 4 <= endShift && countRows(a, shift + 3, from, to) == to - from) {
        Kernels.getBand()
            .addFourProducts(
                a.getStorage(), shift, from, x, from + shift, out, outOffset, to - from);
        shift += 4;
      } else {
        int first = Math.max(from, -shift);
        Kernels.getBand()
            .addProducts(
                a.getBand(Math.abs(shift)),
                first + Math.min(0, shift),
                x,
                first + shift,
                out,
                outOffset + first - from,
                countRows(a, shift, first, to));
        shift++;
      }
    }
  }

  private static void addRunToPanel(
      SymmetricBand a,
      int firstShift,
      int runLength,
      int from,
      int to,
      double[] x,
      double[] out,
      int outOffset) {
    // An odd stride spreads a row's entries over the cache sets.
    int stride = (to - from) | 1;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] entries = workspace.acquire(runLength * stride);
    for (int k = 0; k < runLength; k++) {
      int shift = firstShift + k;
      int first = Math.max(from, -shift);
      int rowCount = countRows(a, shift, first, to);
      if (rowCount > 0) {
        System.arraycopy(
            a.getBand(Math.abs(shift)),
            first + Math.min(0, shift),
            entries,
            k * stride + first - from,
            rowCount);
      }
    }
    for (int i = from; i < to; i++) {
      int skippedCount = Math.max(0, -(i + firstShift));
      int depth = Math.min(runLength, a.getSize() - (i + firstShift)) - skippedCount;
      if (depth > 0) {
        Kernels.getGemm()
            .gemvPanel(
                entries,
                skippedCount * stride + i - from,
                stride,
                x,
                (i + firstShift + skippedCount) * TILE,
                depth,
                out,
                outOffset + (i - from) * TILE,
                1,
                1);
      }
    }
    workspace.release();
  }

  /** Returns column − row for a stored band. */
  private static int getShift(SymmetricBand a, int band) {
    return Integer.signum(band) * a.getBandIndices()[Math.abs(band)];
  }

  /** Returns how many rows from {@code first} have a column at this shift below n. */
  private static int countRows(SymmetricBand a, int shift, int first, int to) {
    return Math.max(0, Math.min(to - first, a.getSize() - (first + shift)));
  }

  /** For one triangle. */
  private static double estimateFlops(SymmetricBand a, int width) {
    return (CostModel.GEMV_ENTRY + 2 * width) * a.getSize() * a.getBandIndices().length;
  }
}
