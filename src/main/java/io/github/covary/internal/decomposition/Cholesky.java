package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.BlockPartition;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.ProgressCounters;
import io.github.covary.internal.runtime.RangeTask;
import org.jspecify.annotations.Nullable;

/**
 * The blocked Cholesky factorization, left-looking. The kernels only add, so each tile is negated
 * as it is first touched. Tasks are blocks, claimed column by column, which wait only for the
 * blocks they read, so the next column starts while this one finishes. A bad pivot spreads NaN
 * instead of stopping the other threads.
 */
public final class Cholesky implements RangeTask {

  private final PackedMatrix source;
  private final PackedMatrix factor;
  private final BlockPartition partition;

  private final DiagonalTileCholesky diagonalTile;

  /** The source's, read by the task that has each row panel in its cache. */
  private final double[] diagonal;

  /** For each row of blocks, how many are finished. Absent when one thread does them in order. */
  private final @Nullable ProgressCounters progress;

  private Cholesky(PackedMatrix source, PackedMatrix factor, boolean isParallel) {
    this.source = source;
    this.factor = factor;
    partition = new BlockPartition(factor.rowPanels.length);
    diagonalTile = new DiagonalTileCholesky(factor.rowCount);
    diagonal = new double[factor.rowCount];
    progress = isParallel ? new ProgressCounters(partition.blockCount) : null;
  }

  public static CholeskyResult<TriangularMatrix> factorize(SymmetricMatrix matrix) {
    return factorizeInto(
        matrix, PackedMatrix.createUnallocated(matrix.getSize(), matrix.getSize(), true));
  }

  /** Factors a matrix, overwriting its storage. */
  public static CholeskyResult<TriangularMatrix> factorizeInPlace(SymmetricMatrix matrix) {
    return factorizeInto(matrix, matrix.tiles);
  }

  /** Factors the sum of M Mᵀ over matrices with the same rows. */
  public static CholeskyResult<TriangularMatrix> factorizeGram(PackedMatrix... parts) {
    return factorizeInPlace(Gram.computeLowerProduct(parts));
  }

  private static CholeskyResult<TriangularMatrix> factorizeInto(
      SymmetricMatrix matrix, PackedMatrix storage) {
    double n = matrix.getSize();
    double flops = n * n * (n / 3 + 2 * TILE);
    CostModel.recordFlops(flops);
    if (storage.rowPanels.length == 1) {
      double[] diagonal = matrix.getDiagonal();
      DiagonalTileCholesky singleTile = new DiagonalTileCholesky(storage.rowCount);
      if (!storage.equals(matrix.tiles)) {
        storage.rowPanels[0] = matrix.tiles.rowPanels[0].clone();
      }
      singleTile.factorizeTile(storage.rowPanels[0], 0, storage.rowCount, -1);
      return singleTile.createResult(storage, diagonal);
    }
    Cholesky task = new Cholesky(matrix.tiles, storage, Parallel.shouldFork(flops));
    int itemCount = task.partition.blockCount * (task.partition.blockCount + 1) / 2;
    if (task.progress == null) {
      task.run(0, itemCount);
    } else {
      // In a task of several items, the next task would wait for the last of them.
      Parallel.runEach(itemCount, task);
    }
    return task.diagonalTile.createResult(storage, task.diagonal);
  }

  @Override
  public void run(int from, int to) {
    try {
      factorizeInColumnOrder(from, to);
    } catch (RuntimeException | Error failure) {
      // Tasks allocate the factor's row panels, so the heap can run out in the middle.
      if (progress != null) {
        progress.cancel();
      }
      throw failure;
    }
  }

  private void factorizeInColumnOrder(int from, int to) {
    int column = 0;
    int row = from;
    for (int item = from; item < to; item++, row++) {
      while (row >= partition.blockCount) {
        column++;
        row += column - partition.blockCount;
      }
      factorizeBlock(row, column);
    }
  }

  private void factorizeBlock(int row, int column) {
    int first = partition.getFirstPanel(column) * TILE;
    if (column == 0) {
      copySourcePanels(row);
    }
    applyPreviousColumns(row, column);
    if (row != column) {
      awaitBlocks(column, column + 1);
    }
    double beta = column == 0 ? -1 : 1;
    for (int s = partition.getFirstPanel(row); s < partition.getEndPanel(row); s++) {
      double[] rowPanel = factor.rowPanels[s];
      for (int t = partition.getFirstPanel(column);
          t < Math.min(s, partition.getEndPanel(column));
          t++) {
        PanelOperations.trsmLanes(
            factor.rowPanels[t],
            first * TILE,
            diagonalTile.negatedReciprocals,
            t * TILE,
            rowPanel,
            first * TILE,
            t * TILE - first,
            TILE,
            factor.getPanelRowCount(s),
            beta);
      }
      if (row == column) {
        int solvedColumnCount = s * TILE - first;
        if (solvedColumnCount > 0) {
          Kernels.getGemm()
              .syrkTile(
                  rowPanel,
                  first * TILE,
                  solvedColumnCount,
                  rowPanel,
                  s * TILE * TILE,
                  factor.getPanelRowCount(s),
                  beta);
        }
        diagonalTile.factorizeTile(
            rowPanel, s * TILE, factor.getPanelRowCount(s), solvedColumnCount > 0 ? 1 : beta);
      }
    }
    if (progress != null) {
      progress.setCount(row, column + 1);
    }
  }

  /** Accumulates in steps, each as soon as its source blocks are complete. */
  private void applyPreviousColumns(int row, int column) {
    int first = partition.getFirstPanel(column) * TILE;

    for (int k = 0; k < first; ) {
      int end = Math.min(first, k + Kernels.K_BLOCK_SIZE);
      int requiredBlockCount = (end - 1) / (partition.panelsPerBlock * TILE) + 1;
      awaitBlocks(row, requiredBlockCount);
      if (row != column) {
        awaitBlocks(column, requiredBlockCount);
      }
      partition.syrkBlock(factor, factor, row, column, k, end, k == 0 ? -1 : 1);
      k = end;
    }
  }

  private void copySourcePanels(int row) {
    for (int s = partition.getFirstPanel(row); s < partition.getEndPanel(row); s++) {
      if (!factor.equals(source)) {
        factor.rowPanels[s] = source.rowPanels[s].clone();
      }
      factor.copyDiagonal(s, diagonal);
    }
  }

  private void awaitBlocks(int row, int count) {
    if (progress != null) {
      progress.awaitCount(row, count);
    }
  }
}
