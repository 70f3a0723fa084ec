package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.runtime.Workspace;

/**
 * Consecutive panels in one array, which share each pass over a matrix that exceeds the caches. Its
 * products cover a block of the matrix at a time, in the order of sums of a single panel.
 *
 * @param length entries per vector
 */
@SuppressWarnings("ArrayRecordComponent") // A view, never compared.
public record PanelGroup(double[] x, int offset, int length, int panelCount) {
  /** A smaller triangle streams from the caches as fast as one panel consumes it. */
  public static final int MIN_GROUPED_SIZE = 700;

  /** With four, memory still limits n = 3,300 (Zen 3). */
  private static final int MAX_PANEL_COUNT = 8;

  /** Columns of tiles that are transposed at a time. They then fill the L1 cache. */
  private static final int TRANSPOSED_TILE_COUNT = 4;

  /** Returns the panels per group that suit a triangular matrix of this size. */
  public static int getMaxPanelCount(int size) {
    return size < MIN_GROUPED_SIZE ? 1 : MAX_PANEL_COUNT;
  }

  /** Takes a panel of either width, or a group of width / TILE panels. */
  static PanelGroup of(double[] x, int offset, int length, int width) {
    return new PanelGroup(x, offset, length, width / TILE);
  }

  int getOffset(int panel) {
    return offset + panel * length * TILE;
  }

  /** x[i] += Σₖ a[i][k] x[k], for the rows i of some row panels and the columns k before them. */
  void addLeadingProduct(PackedMatrix a, int fromPanel, int toPanel) {
    for (int k = 0; k < fromPanel * TILE; k += K_BLOCK_SIZE) {
      int depth = Math.min(K_BLOCK_SIZE, fromPanel * TILE - k);
      for (int p = 0; p < panelCount; p++) {
        for (int s = fromPanel; s < toPanel; s++) {
          PanelOperations.gemm(
              a.rowPanels[s],
              k * TILE,
              x,
              getOffset(p) + k * TILE,
              depth,
              x,
              getOffset(p) + s * TILE * TILE,
              a.getPanelRowCount(s),
              TILE);
        }
      }
    }
  }

  /**
   * x[k] += Σᵢ a[i][k] x[i], for the same i and k, over the row panels in the given direction. Both
   * operands are first copied in that order, so that each sum is one run of the tile kernel.
   */
  void addTransposedProduct(PackedMatrix a, int fromPanel, int toPanel, boolean isDescending) {
    int blockLength = (toPanel - fromPanel) * TILE * TILE;
    int depth = Math.min(a.rowCount, toPanel * TILE) - fromPanel * TILE;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] rows = workspace.acquire(panelCount * blockLength);
    double[] tiles = workspace.acquire(TRANSPOSED_TILE_COUNT * blockLength);
    for (int s = fromPanel; s < toPanel; s++) {
      for (int p = 0; p < panelCount; p++) {
        System.arraycopy(
            x,
            getOffset(p) + s * TILE * TILE,
            rows,
            p * blockLength + getCopyOffset(s - fromPanel, depth, isDescending),
            a.getPanelRowCount(s) * TILE);
      }
    }
    for (int first = 0; first < fromPanel; first += TRANSPOSED_TILE_COUNT) {
      int end = Math.min(fromPanel, first + TRANSPOSED_TILE_COUNT);
      for (int s = fromPanel; s < toPanel; s++) {
        for (int t = first; t < end; t++) {
          a.transposeTile(
              s,
              t,
              tiles,
              (t - first) * blockLength + getCopyOffset(s - fromPanel, depth, isDescending));
        }
      }
      for (int p = 0; p < panelCount; p++) {
        for (int t = first; t < end; t++) {
          PanelOperations.gemm(
              tiles,
              (t - first) * blockLength,
              rows,
              p * blockLength,
              depth,
              x,
              getOffset(p) + t * TILE * TILE,
              TILE,
              TILE);
        }
      }
    }
    workspace.release();
    workspace.release();
  }

  /** Returns where a block's row panel starts in a copy of its rows. The last may be short. */
  private static int getCopyOffset(int index, int rowCount, boolean isDescending) {
    return TILE * (isDescending ? Math.max(0, rowCount - (index + 1) * TILE) : index * TILE);
  }
}
