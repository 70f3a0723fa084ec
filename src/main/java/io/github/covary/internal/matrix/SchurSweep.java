package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.ProgressCounters;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * One pass of the Schur recursion over a range of the columns of a {@link ToeplitzTriangle}. Step k
 * turns column k − 1, shifted down, into column k, by a hyperbolic rotation against a second
 * vector:
 *
 * <pre>
 * v ← v + αₖ u,  and then  u ← u + βₖ v
 * </pre>
 *
 * <p>Using the new v is the mixed form of the rotation, which makes the recursion backward stable.
 *
 * <p>A row depends only on earlier rows. So a task takes a chunk of rows through all the steps
 * while it is in the L1 cache, a few steps behind the previous chunk.
 */
class SchurSweep implements RangeTask {
  /** Long enough to amortize a kernel call, while u and v stay in the L1 cache. */
  private static final int CHUNK_ROW_COUNT = 512;

  /** The padding keeps the rows of consecutive tiles in different cache sets. */
  private static final int TILE_STRIDE = TILE * TILE + TILE;

  /** The state of the recursion before the step {@code firstRow}, for the rows up to endRow. */
  static final class Generator {
    final int firstRow;
    final int endRow;

    /** The latest column from its diagonal down, after TILE zeros and before at least TILE. */
    private final double[] u;

    /** Indexed from {@code firstRow}. */
    private final double[] v;

    /** Creates the state before step 0. */
    Generator(double[] autocorrelation, int size) {
      this(
          0,
          size,
          new double[autocorrelation.length + 3 * TILE],
          Arrays.copyOf(autocorrelation, size));
      System.arraycopy(autocorrelation, 0, u, TILE, autocorrelation.length);
    }

    private Generator(int firstRow, int endRow, double[] u, double[] v) {
      this.firstRow = firstRow;
      this.endRow = endRow;
      this.u = u;
      this.v = v;
    }

    /** Copies a range of rows, of a generator that has been swept up to the step {@code from}. */
    Generator copyRows(int from, int to) {
      return new Generator(
          from,
          to,
          Arrays.copyOf(u, Math.min(u.length, to - from + 3 * TILE)),
          Arrays.copyOfRange(v, from - firstRow, to - firstRow));
    }
  }

  private final ToeplitzTriangle triangle;
  private final Generator generator;
  private final int endColumn;
  private final int endRow;
  private final int firstTileRow;

  /** Per chunk, the column up to which it has finished. */
  private final ProgressCounters progress;

  /**
   * Prepares to advance {@code generator} to the step {@code endColumn}.
   *
   * @param firstTileRow the row from which tiles are passed to {@link #applyTile}
   */
  SchurSweep(ToeplitzTriangle triangle, Generator generator, int endColumn, int firstTileRow) {
    this.triangle = triangle;
    this.generator = generator;
    this.endColumn = endColumn;
    this.firstTileRow = firstTileRow;
    endRow = (int) Math.min(generator.endRow, (long) endColumn + triangle.bandwidth);
    progress = new ProgressCounters(countChunks());
  }

  /**
   * Receives the tile of U that starts at ({@code row}, {@code column}). Calls that share rows or
   * columns are ordered, from left to right and from top to bottom.
   */
  void applyTile(double[] tiles, int tileOffset, int row, int rowCount, int column) {}

  /**
   * Receives rows {@code from} to {@code to} of a column of U, in the order of {@link #applyTile}.
   * Row i is at u[offset + i]. For one vector, this is faster than packing tiles.
   */
  void applyColumn(double[] u, int offset, int column, int from, int to) {}

  /** Receives the entry of v that the step {@code column} eliminates, before that step. */
  void prepareStep(int column, double leadingEntry) {}

  private int countChunks() {
    return Math.ceilDiv(endRow - generator.firstRow, CHUNK_ROW_COUNT);
  }

  final void sweep() {
    int height = Math.min(triangle.bandwidth, endRow - generator.firstRow);
    // Consecutive chunks overlap in time only if they share most of their columns.
    if (height >= 2 * CHUNK_ROW_COUNT
        && Parallel.shouldFork(CostModel.ROTATION * height * (endColumn - generator.firstRow))) {
      Parallel.runEach(countChunks(), this);
    } else {
      run(0, countChunks());
    }
  }

  @Override
  public final void run(int from, int to) {
    try {
      Workspace workspace = Workspace.getForCurrentThread();
      int rowCount = Math.min(CHUNK_ROW_COUNT, endRow - generator.firstRow);
      double[] tiles = workspace.acquire(Math.ceilDiv(rowCount, TILE) * TILE_STRIDE);
      for (int chunk = from; chunk < to; chunk++) {
        sweepChunk(chunk, tiles);
      }
      workspace.release();
    } catch (RuntimeException | Error failure) {
      progress.cancel();
      throw failure;
    }
  }

  private void sweepChunk(int chunk, double[] tiles) {
    int firstRow = generator.firstRow + chunk * CHUNK_ROW_COUNT;
    int rowCount = Math.min(CHUNK_ROW_COUNT, endRow - firstRow);
    int firstColumn = Math.max(generator.firstRow, (firstRow - triangle.bandwidth) & -TILE);
    int chunkEndColumn = Math.min(endColumn, firstRow + rowCount);
    CostModel.recordFlops(CostModel.ROTATION * rowCount * (chunkEndColumn - firstColumn));
    for (int column = firstColumn; column < chunkEndColumn; column += TILE) {
      int nextColumn = Math.min(chunkEndColumn, column + TILE);
      if (chunk > 0) {
        progress.awaitCount(chunk - 1, Math.min(firstRow, nextColumn));
      }
      int from = Math.max(firstRow, column);
      int to = (int) Math.min(firstRow + rowCount, (long) nextColumn + triangle.bandwidth);
      for (int k = column; k < nextColumn; k++) {
        if (k >= firstRow) {
          prepareStep(k, generator.v[k - generator.firstRow]);
        }
        int end = k + Math.min(to - k, triangle.bandwidth + 1);
        rotateRows(k, Math.max(from, k + 1), end);
        if (end > from) {
          applyColumn(generator.u, TILE - k, k, Math.max(from, k), end);
        }
        if (to > firstTileRow) {
          Kernels.getVector()
              .copyRows(
                  generator.u,
                  TILE + from - k,
                  TILE,
                  tiles,
                  (k - column) * TILE,
                  TILE_STRIDE,
                  Math.ceilDiv(to - from, TILE));
        }
      }
      for (int row = Math.max(from, firstTileRow); row < to; row += TILE) {
        applyTile(tiles, (row - from) / TILE * TILE_STRIDE, row, Math.min(TILE, to - row), column);
      }
      progress.setCount(chunk, nextColumn);
    }
  }

  private void rotateRows(int k, int from, int to) {
    int length = to - from;
    if (length > 0 && triangle.alphas[k] != 0) {
      double[] u = generator.u;
      double[] v = generator.v;
      int uOffset = TILE + from - k;
      int vOffset = from - generator.firstRow;
      Kernels.getVector().axpy(triangle.alphas[k], u, uOffset, v, vOffset, v, vOffset, length);
      Kernels.getVector().axpy(triangle.betas[k], v, vOffset, u, uOffset, u, uOffset, length);
    }
  }
}
