package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.LowerBand;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.TiledBandMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.ProgressCounters;
import io.github.covary.internal.runtime.RangeTask;

/**
 * The Cholesky factorization of a wide band, by row panels. Each task solves one from left to
 * right, so only its last tiles wait for the tasks before it. As in {@link Cholesky}, a tile is
 * negated as it is first touched, and a bad pivot spreads NaN.
 */
final class TiledBandCholesky implements RangeTask {
  /** Below this, passing each row panel to another core takes longer than the overlap saves. */
  private static final int MIN_PARALLEL_BANDWIDTH = 80;

  private final TiledBandMatrix factor;
  private final DiagonalTileCholesky diagonalTile;

  /** One counter, of the finished row panels. They finish in order. */
  private final ProgressCounters progress = new ProgressCounters(1);

  private TiledBandCholesky(SymmetricBand source) {

    diagonalTile = new DiagonalTileCholesky(source.getSize());
    factor = new TiledBandMatrix(source, diagonalTile.negatedReciprocals);
  }

  static CholeskyResult<LowerBand> factorize(SymmetricBand matrix) {
    TiledBandCholesky task = new TiledBandCholesky(matrix);
    int panelCount = task.factor.getPanelCount();
    double rowLength = matrix.getBandwidth() + TILE;
    double flops = matrix.getSize() * rowLength * rowLength;
    CostModel.recordFlops(flops);
    if (matrix.getBandwidth() >= MIN_PARALLEL_BANDWIDTH && Parallel.shouldFork(flops)) {
      Parallel.runEach(panelCount, task);
    } else {
      task.run(0, panelCount);
    }
    return new CholeskyResult<>(task.factor, task.diagonalTile.pivots, matrix.copyDiagonal());
  }

  @Override
  public void run(int from, int to) {
    try {
      for (int s = from; s < to; s++) {
        factorizePanel(s);
        progress.setCount(0, s + 1);
      }
    } catch (RuntimeException | Error failure) {

      progress.cancel();
      throw failure;
    }
  }

  private void factorizePanel(int s) {
    double[] rowPanel = factor.getPanel(s);
    int first = factor.getFirstColumn(s);
    // All but the last tile are accumulated while the previous row panel is still running.
    int split = Math.max(first, (s - 1) * TILE);
    eliminateColumns(s, first, split);
    eliminateColumns(s, split, s * TILE);
    diagonalTile.factorizeTile(
        rowPanel,
        factor.getOffset(s, s * TILE),
        s * TILE,
        factor.getPanelRowCount(s),
        s == 0 ? -1 : 1);
  }

  /** Solves a range of the columns of row panel s, and accumulates them in its diagonal tile. */
  private void eliminateColumns(int s, int from, int to) {
    if (from == to) {
      return;
    }
    double[] rowPanel = factor.getPanel(s);
    int first = factor.getFirstColumn(s);
    int rowCount = factor.getPanelRowCount(s);
    for (int t = from / TILE; t < to / TILE; t++) {
      int column = Math.max(from, t * TILE);
      progress.awaitCount(0, t + 1);
      PanelOperations.trsmLanes(
          factor.getPanel(t),
          factor.getOffset(t, first) + column % TILE,
          diagonalTile.negatedReciprocals,
          column,
          rowPanel,
          0,
          column - first,
          TILE - column % TILE,
          rowCount,
          -1);
    }
    Kernels.getGemm()
        .syrkTile(
            rowPanel,
            factor.getOffset(s, from),
            to - from,
            rowPanel,
            factor.getOffset(s, s * TILE),
            rowCount,
            from == first ? -1 : 1);
  }
}
