package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/** Products with a symmetric Toeplitz matrix, whose tiles repeat along each diagonal. */
public final class SymmetricToeplitz {
  /** Row panels that share each packed strip, while their part of x stays in the cache. */
  private static final int PANELS_PER_CHUNK = 16;

  /** The zeros on either side of {@link #mirrored}, which a strip can overlap. */
  private static final int PADDING = TILE;

  private final int size;
  private final int bandwidth;

  /** Entry (i, j) is at index {@code PADDING + bandwidth + i − j}. */
  private final double[] mirrored;

  public SymmetricToeplitz(double[] firstColumn) {
    size = firstColumn.length;
    bandwidth = Math.max(0, PanelOperations.findTrimmedLength(firstColumn, 0, size) - 1);
    int center = PADDING + bandwidth;
    mirrored = new double[2 * center + 1];
    for (int lag = 0; lag <= bandwidth; lag++) {
      mirrored[center + lag] = firstColumn[lag];
      mirrored[center - lag] = firstColumn[lag];
    }
  }

  /** x ← A x, for a panel. */
  public void multiply(double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] input = workspace.acquire(size * width);
    System.arraycopy(x, offset, input, 0, size * width);
    Arrays.fill(x, offset, offset + size * width, 0);
    int chunkRowCount = PANELS_PER_CHUNK * TILE;
    Parallel.run(
        Math.ceilDiv(size, chunkRowCount),
        2.0 * size * width * Math.min(size, 2.0 * bandwidth + TILE),
        (from, to) -> {
          for (int chunk = from; chunk < to; chunk++) {
            int firstRow = chunk * chunkRowCount;
            addProduct(firstRow, Math.min(size, firstRow + chunkRowCount), input, x, offset, width);
          }
        });
    workspace.release();
  }

  private void addProduct(
      int firstRow, int endRow, double[] input, double[] out, int outOffset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] strip = workspace.acquire(K_BLOCK_SIZE * TILE);
    int endShift = Math.min(bandwidth + TILE, size - firstRow);
    // A strip starts at the column row + shift of each row panel.
    for (int shift = -Math.min(bandwidth, (endRow - 1) & -TILE);
        shift < endShift;
        shift += K_BLOCK_SIZE) {
      int depth = Math.min(K_BLOCK_SIZE, endShift - shift);
      Kernels.getVector()
          .copyRows(mirrored, PADDING + bandwidth - shift, -1, strip, 0, TILE, depth);
      for (int row = firstRow; row < endRow; row += TILE) {
        int from = Math.max(0, row + shift);
        int to = Math.min(size, row + shift + depth);
        if (from < to) {
          PanelOperations.gemm(
              strip,
              (from - row - shift) * TILE,
              input,
              from * width,
              to - from,
              out,
              outOffset + row * width,
              Math.min(TILE, endRow - row),
              width);
        }
      }
    }
    workspace.release();
  }
}
