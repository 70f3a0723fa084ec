package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.Workspace;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Products of tall matrices with scaled rows, each in one pass and without a scaled copy. */
public final class ScaledProducts {
  /** Row panels per partial sum of a product. */
  private static final int PANELS_PER_GROUP = 64;

  private static final int MAX_GROUP_COUNT = 64;

  private ScaledProducts() {}

  /**
   * Returns Uᵀ U for U = diag(scales) W, or null if a row's squared norm exceeds a limit or is NaN.
   */
  public static @Nullable SymmetricMatrix computeGram(
      PackedMatrix w, double[] scales, double maxSquaredRowNorm) {
    AtomicBoolean exceedsLimit = new AtomicBoolean();
    SymmetricMatrix gram =
        Gram.computeProduct(
            w.columnCount,
            w.rowCount,
            (first, chunk) -> {
              if (!fillTransposedChunk(w, scales, first / TILE, maxSquaredRowNorm, chunk)) {
                exceedsLimit.set(true);
              }
            });
    return exceedsLimit.get() ? null : gram;
  }

  /** Fills a chunk of Uᵀ, and returns whether its columns' squared norms are within a limit. */
  private static boolean fillTransposedChunk(
      PackedMatrix w,
      double[] scales,
      int firstPanel,
      double maxSquaredRowNorm,
      PackedMatrix chunk) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] rowPanel = workspace.acquire(w.columnCount * TILE);
    double[] squaredNorms = workspace.acquire(TILE);
    boolean isWithinLimit = true;
    for (int processedCount = 0; processedCount < chunk.columnCount; processedCount += TILE) {
      int s = firstPanel + processedCount / TILE;
      w.scalePanel(s, scales, rowPanel);
      Kernels.getVector().sumSquares(rowPanel, 0, w.columnCount, squaredNorms, 0);
      for (int l = 0; l < TILE; l++) {
        isWithinLimit &= squaredNorms[l] <= maxSquaredRowNorm;
      }
      RowMajorView columns = RowMajorView.of(rowPanel, 0, w.columnCount, TILE);
      for (int t = 0; t < chunk.rowPanels.length; t++) {
        columns.packPanel(
            t * TILE,
            chunk.getPanelRowCount(t),
            w.getPanelRowCount(s),
            chunk.rowPanels[t],
            processedCount * TILE);
      }
    }
    workspace.release();
    workspace.release();
    return isWithinLimit;
  }

  /** Returns Mᵀ diag(weights) W, where M and W have the same row count. */
  public static PackedMatrix computeWeightedProduct(
      PackedMatrix m, double[] weights, PackedMatrix w) {
    int panelCount = m.rowPanels.length;
    int groupCount =
        Integer.highestOneBit(
            Math.min(
                MAX_GROUP_COUNT, (panelCount - 1) / Math.max(PANELS_PER_GROUP, w.columnCount) + 1));
    return Gram.sumGroups(
        groupCount,
        4.0 * m.rowCount * (m.columnCount + TILE) * w.columnCount,
        group ->
            computeWeightedProduct(
                m,
                weights,
                w,
                (int) ((long) panelCount * group / groupCount),
                (int) (panelCount * (group + 1L) / groupCount)));
  }

  private static PackedMatrix computeWeightedProduct(
      PackedMatrix m, double[] weights, PackedMatrix w, int fromPanel, int toPanel) {
    PackedMatrix sums = PackedMatrix.createZeros(m.columnCount, w.columnCount);
    double[] rowPanel = new double[m.columnCount * TILE];
    double[] panel = new double[TILE * TILE];
    RowMajorView columns = RowMajorView.of(rowPanel, 0, m.columnCount, TILE);
    for (int s = fromPanel; s < toPanel; s++) {
      m.scalePanel(s, weights, rowPanel);
      for (int t = 0; t < sums.rowPanels.length; t++) {
        columns.packPanel(t * TILE, sums.getPanelRowCount(t), m.getPanelRowCount(s), panel, 0);
        Kernels.getRankUpdate()
            .gemmTransposedPanel(
                w.rowPanels[s],
                0,
                panel,
                0,
                m.getPanelRowCount(s),
                sums.rowPanels[t],
                0,
                w.columnCount,
                sums.getPanelRowCount(t));
      }
    }
    return sums;
  }
}
