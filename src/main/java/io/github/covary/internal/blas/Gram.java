package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.BlockPartition;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Computes M Mᵀ by blocks, skipping the leading and trailing zeros of M's rows. */
public final class Gram {
  /** Sets a matrix to another's columns from {@code first} on, which is a multiple of TILE. */
  @FunctionalInterface
  public interface ColumnSource {
    void fillColumns(int first, PackedMatrix chunk);
  }

  /** Above this many rows, the product of one chunk is itself computed in parallel. */
  private static final int MAX_GROUPED_SIZE = 192;

  /** Columns packed at a time above that size, which amortizes the pass over the sums. */
  private static final int LARGE_CHUNK_COLUMNS = 6 * Kernels.K_BLOCK_SIZE;

  /** Enough for many cores, while each group amortizes its own partial sum. */
  private static final int MAX_GROUP_COUNT = 64;

  private static final int MIN_GROUP_COLUMNS = 1024;

  private Gram() {}

  /** Returns the sum of M Mᵀ over matrices with the same rows. */
  public static SymmetricMatrix computeProduct(PackedMatrix... parts) {
    return computeLowerProduct(parts).mirrorDiagonalTiles();
  }

  /** Returns {@link #computeProduct} without the upper halves of the diagonal tiles. */
  public static SymmetricMatrix computeLowerProduct(PackedMatrix... parts) {
    SymmetricMatrix sum = SymmetricMatrix.createZeros(parts[0].rowCount);
    for (PackedMatrix part : parts) {
      syrk(part, sum);
    }
    return sum;
  }

  /**
   * Returns M Mᵀ for a size × count matrix M that is never stored whole. Groups of columns are
   * summed separately and added in a fixed order.
   */
  public static SymmetricMatrix computeProduct(int size, int count, ColumnSource source) {
    int groupCount =
        size > MAX_GROUPED_SIZE
            ? 1
            : Integer.highestOneBit(
                Math.max(
                    1, Math.min(MAX_GROUP_COUNT, count / Math.max(MIN_GROUP_COLUMNS, 4 * size))));
    PackedMatrix sum =
        sumGroups(
            groupCount,
            (double) count * size * (size + 2 * TILE),
            group -> {
              int end =
                  group == groupCount - 1 ? count : getGroupStart(group + 1, groupCount, count);
              return computeGroupProduct(size, getGroupStart(group, groupCount, count), end, source)
                  .tiles;
            });
    return new SymmetricMatrix(sum).mirrorDiagonalTiles();
  }

  /** Adds matrices of the same shape in a fixed order, overwriting the first. */
  static PackedMatrix sumGroups(int groupCount, double flops, IntFunction<PackedMatrix> term) {
    return Parallel.reduce(
        groupCount,
        flops,
        term,
        (sum, next) -> {
          sum.addScaled(1, next);
          return sum;
        });
  }

  private static int getGroupStart(int group, int groupCount, int count) {
    return (int) ((long) count * group / groupCount) & -TILE;
  }

  private static SymmetricMatrix computeGroupProduct(
      int size, int from, int to, ColumnSource source) {
    SymmetricMatrix sum = SymmetricMatrix.createZeros(size);
    int chunkColumnCount =
        Math.min(to - from, size > MAX_GROUPED_SIZE ? LARGE_CHUNK_COLUMNS : Kernels.K_BLOCK_SIZE);
    PackedMatrix chunk = PackedMatrix.createZeros(size, chunkColumnCount);
    for (int first = from; first < to; first += chunk.columnCount) {
      if (to - first < chunkColumnCount) {
        chunk = chunk.viewLeadingColumns(to - first);
      }
      source.fillColumns(first, chunk);
      syrk(chunk, sum);
    }
    return sum;
  }

  /** sum += M Mᵀ, except for the upper halves of the tiles on the diagonal. */
  public static void syrk(PackedMatrix m, SymmetricMatrix sum) {
    double flops = (double) m.rowCount * Math.max(TILE, m.rowCount) * m.columnCount;
    if (m.rowPanels.length == 1) {
      CostModel.recordFlops(flops);
      Kernels.getGemm()
          .syrkTile(m.rowPanels[0], 0, m.columnCount, sum.tiles.rowPanels[0], 0, m.rowCount, 1);
      return;
    }
    BlockPartition partition = new BlockPartition(m.rowPanels.length);
    int blockCount = partition.blockCount;
    if (blockCount <= 1) {
      CostModel.recordFlops(flops);
      partition.syrkBlock(m, sum.tiles, 0, 0, 0, m.columnCount, 1);
      return;
    }
    int[] starts = new int[blockCount];
    int[] ends = new int[blockCount];
    Arrays.fill(starts, m.columnCount);
    for (int s = 0; s < m.rowPanels.length; s++) {
      int block = s / partition.panelsPerBlock;
      int length =
          PanelOperations.findTrimmedLength(m.rowPanels[s], 0, m.getPanelColumnCount(s) * TILE);
      ends[block] = Math.max(ends[block], (length + TILE - 1) / TILE);
      starts[block] =
          Math.min(
              starts[block], PanelOperations.countLeadingZeros(m.rowPanels[s], 0, length) / TILE);
    }
    Parallel.run(
        blockCount * blockCount,
        flops,
        (from, to) -> {
          for (int item = from; item < to; item++) {
            int row = item / blockCount;
            int column = item % blockCount;
            if (column <= row) {
              partition.syrkBlock(
                  m,
                  sum.tiles,
                  row,
                  column,
                  Math.max(starts[row], starts[column]),
                  Math.min(ends[row], ends[column]),
                  1);
            }
          }
        });
  }
}
