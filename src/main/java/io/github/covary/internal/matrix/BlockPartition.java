package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.Parallel;

/** Partitions a lower triangle into square blocks of tiles, one per task. */
public final class BlockPartition {
  final int panelCount;

  /** Row panels per side of a block. It does not change any result's bits. */
  public final int panelsPerBlock;

  public final int blockCount;

  public BlockPartition(int panelCount) {

    this.panelCount = panelCount;
    panelsPerBlock = choosePanelsPerBlock(panelCount);
    blockCount = (panelCount + panelsPerBlock - 1) / panelsPerBlock;
  }

  /** Larger blocks read less memory per flop, and smaller ones keep more cores busy. */
  private static int choosePanelsPerBlock(int panelCount) {
    if (panelCount <= 32) {
      return panelCount <= 4 ? 4 : 2;
    }
    int panelsPerBlock = panelCount <= 128 ? 8 : 16;
    while (panelsPerBlock > 2 && panelCount < panelsPerBlock * Parallel.getThreadCount()) {
      panelsPerBlock /= 2;
    }
    return panelsPerBlock;
  }

  public int getFirstPanel(int block) {
    return block * panelsPerBlock;
  }

  public int getEndPanel(int block) {
    return Math.min(panelCount, (block + 1) * panelsPerBlock);
  }

  /**
   * Adds to a block the part of M Mᵀ from columns [{@code from}, {@code to}). Diagonal tiles get
   * only their lower halves.
   */
  public void syrkBlock(
      PackedMatrix m, PackedMatrix sum, int row, int column, int from, int to, double beta) {
    for (int k = from; k < to; k += Kernels.K_BLOCK_SIZE) {
      for (int s = getFirstPanel(row); s < getEndPanel(row); s++) {
        for (int t = getFirstPanel(column); t < Math.min(s + 1, getEndPanel(column)); t++) {
          int depth = Math.min(Kernels.K_BLOCK_SIZE, Math.min(to, m.getPanelColumnCount(t)) - k);
          if (s == t && depth > 0) {
            Kernels.getGemm()
                .syrkTile(
                    m.rowPanels[s],
                    k * TILE,
                    depth,
                    sum.rowPanels[s],
                    t * TILE * TILE,
                    m.getPanelRowCount(t),
                    k == from ? beta : 1);
          } else if (depth > 0) {
            Kernels.getGemm()
                .gemmTile(
                    m.rowPanels[t],
                    k * TILE,
                    m.rowPanels[s],
                    k * TILE,
                    depth,
                    sum.rowPanels[s],
                    t * TILE * TILE,
                    m.getPanelRowCount(t),
                    m.getPanelRowCount(s),
                    k == from ? beta : 1);
          }
        }
      }
    }
  }
}
