package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;

/** The Frobenius norm of L⁻¹ M for lower-triangular L and M, in n³/3 flops. */
public final class TriangularSolveNorm implements RangeTask {

  private static final int MAX_PANELS_PER_GROUP = 4;

  /** Columns of L that stay in L1 while every panel of a group reads them. */
  private static final int GROUP_BLOCK_DEPTH = Kernels.K_BLOCK_SIZE;

  private final TriangularMatrix lower;
  private final PackedMatrix rightHandSide;
  private final int panelsPerGroup;
  private final double[] sums;

  private TriangularSolveNorm(TriangularMatrix lower, TriangularMatrix rightHandSide) {
    this.lower = lower;
    this.rightHandSide = rightHandSide.matrix;
    sums = new double[this.rightHandSide.rowPanels.length];
    // The first group costs 3 times the average, so load balance needs 3 groups per thread.
    boolean isGrouped =
        lower.getSize() >= PanelGroup.MIN_GROUPED_SIZE
            && sums.length >= 3 * MAX_PANELS_PER_GROUP * Parallel.getThreadCount();
    panelsPerGroup = isGrouped ? MAX_PANELS_PER_GROUP : 1;
  }

  /** Returns the sum of the squares below the diagonal of L⁻¹ M. */
  public static double sumOffDiagonalSquares(TriangularMatrix l, TriangularMatrix m) {
    double n = l.getSize();
    double flops = n * n * (n / 3 + TILE);
    if (n <= TILE) {
      CostModel.recordFlops(flops);
      return sumSingleTileSquares(l, m);
    }
    TriangularSolveNorm task = new TriangularSolveNorm(l, m);
    Parallel.run((task.sums.length - 1) / task.panelsPerGroup + 1, flops, task);
    return Norms.sumElements(task.sums, task.sums.length);
  }

  /** Handles a single tile, for which setting up groups would add a tenth or more. */
  private static double sumSingleTileSquares(TriangularMatrix l, TriangularMatrix m) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(l.getSize() * TILE);
    m.matrix.transposeTile(0, 0, panel, 0);
    solveFirstTile(l, 0, panel, 0);
    double sum = sumPanelSquares(panel, 0, l.getSize());
    workspace.release();
    return sum;
  }

  /** Returns the sum of the squared diagonal entries of L⁻¹ M. */
  public static double sumDiagonalSquares(TriangularMatrix l, TriangularMatrix m) {
    double sum = 0;
    for (int i = 0; i < l.getSize(); i++) {
      double ratio = m.getDiagonalEntry(i) * l.negatedReciprocals[i];
      sum += ratio * ratio;
    }
    return sum;
  }

  @Override
  public void run(int from, int to) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panels = workspace.acquire(panelsPerGroup * rightHandSide.rowCount * TILE);
    for (int group = from; group < to; group++) {
      int first = group * panelsPerGroup;
      solveGroup(first, Math.min(sums.length, first + panelsPerGroup), panels);
    }
    workspace.release();
  }

  /** Panel t holds the columns of tile column t, from row t TILE down. */
  private void solveGroup(int first, int end, double[] panels) {
    int n = rightHandSide.rowCount;
    PackedMatrix l = lower.matrix;
    for (int s = first; s < sums.length; s++) {
      int activePanelEnd = Math.min(end, s + 1);
      for (int t = first; t < activePanelEnd; t++) {
        rightHandSide.transposeTile(s, t, panels, ((t - first) * n + s * TILE) * TILE);
      }
      int processedColumnEnd = first * TILE;
      for (;
          end - first > 1 && processedColumnEnd + GROUP_BLOCK_DEPTH < s * TILE;
          processedColumnEnd += GROUP_BLOCK_DEPTH) {
        for (int t = first; t < activePanelEnd; t++) {
          int offset = (t - first) * n * TILE;
          int k = Math.max(processedColumnEnd, t * TILE);
          Kernels.getGemm()
              .gemmTile(
                  l.rowPanels[s],
                  k * TILE,
                  panels,
                  offset + k * TILE,
                  processedColumnEnd + GROUP_BLOCK_DEPTH - k,
                  panels,
                  offset + s * TILE * TILE,
                  l.getPanelRowCount(s),
                  TILE,
                  1);
        }
      }
      for (int t = first; t < activePanelEnd; t++) {
        int offset = (t - first) * n * TILE;
        if (s == t) {
          solveFirstTile(lower, s, panels, offset + s * TILE * TILE);
        } else {
          lower.solvePanel(s, Math.max(processedColumnEnd, t * TILE), panels, offset, TILE);
        }
      }
    }
    for (int t = first; t < end; t++) {
      sums[t] = sumPanelSquares(panels, ((t - first) * n + t * TILE) * TILE, n - t * TILE);
    }
  }

  /** Returns the sum of squares of a solved panel, without the diagonal of its first tile. */
  private static double sumPanelSquares(double[] panel, int startOffset, int rowCount) {
    for (int offset = startOffset, end = startOffset + Math.min(rowCount, TILE) * (TILE + 1);
        offset != end;
        offset += TILE + 1) {
      panel[offset] = 0;
    }
    return Norms.computeSquaredNorm(panel, startOffset, rowCount * TILE);
  }

  /** The tile is triangular, so its upper rows use only half the lanes. */
  private static void solveFirstTile(TriangularMatrix lower, int s, double[] panels, int offset) {
    double[] rowPanel = lower.matrix.rowPanels[s];
    int first = s * TILE;
    int rowCount = lower.matrix.getPanelRowCount(s);
    int upperRowCount = Math.min(rowCount, TILE / 2);
    PanelOperations.trsmLanes(
        rowPanel,
        first * TILE,
        lower.negatedReciprocals,
        first,
        panels,
        offset,
        0,
        upperRowCount,
        upperRowCount,
        1);
    PanelOperations.trsmLanes(
        rowPanel,
        first * TILE + upperRowCount,
        lower.negatedReciprocals,
        first + upperRowCount,
        panels,
        offset,
        upperRowCount,
        rowCount - upperRowCount,
        rowCount,
        1);
  }
}
