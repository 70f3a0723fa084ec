package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;

/** A symmetric matrix, packed as its lower tiles. Tiles on the diagonal hold both halves. */
public final class SymmetricMatrix {

  /** Rows of the source whose pages stay in the TLB while each row panel takes its part. */
  private static final int ROWS_PER_PASS = 32;

  /** The entries on and below the diagonal of a matrix. */
  @FunctionalInterface
  public interface EntryFunction {
    double getEntry(int row, int column);
  }

  public final PackedMatrix tiles;

  /** Whether mirrored entries of the source agreed only within the residue of a subtraction. */
  private boolean hasAsymmetricResidue;

  public SymmetricMatrix(PackedMatrix tiles) {
    this.tiles = tiles;
  }

  public static SymmetricMatrix createZeros(int size) {
    return new SymmetricMatrix(PackedMatrix.createLowerZeros(size));
  }

  /**
   * Copies a caller's matrix, averaging mirrored entries that differ by rounding and refusing
   * others.
   *
   * @param tolerance the allowed difference on the correlation scale
   * @param residueRatio the allowed difference as a fraction of the largest variance
   */
  public static SymmetricMatrix of(
      RowMajorView source, String name, double tolerance, double residueRatio) {
    int n = source.getRowCount();
    SymmetricMatrix result = new SymmetricMatrix(PackedMatrix.createUnallocated(n, n, true));
    SymmetryCheck check = new SymmetryCheck(source, name, tolerance, residueRatio);

    BlockPartition partition = new BlockPartition(result.tiles.rowPanels.length);
    Parallel.run(
        partition.blockCount,
        CostModel.SYMMETRIC_ENTRY * n * n / 2,
        new RangeTask() {
          @Override
          public void run(int from, int to) {
            // The longest rows go first, so that the last task is short.
            for (int block = partition.blockCount - 1 - from;
                block >= partition.blockCount - to;
                block--) {
              result.packPanels(
                  partition.getFirstPanel(block), partition.getEndPanel(block), source, check);
            }
          }
        });
    return result;
  }

  /**
   * Copies the source's columns, which need no transposing, and compares them with its rows.
   * Several row panels are filled together, so that each access to a source row reads more of it.
   */
  private void packPanels(int firstPanel, int endPanel, RowMajorView source, SymmetryCheck check) {
    for (int s = firstPanel; s < endPanel; s++) {
      tiles.rowPanels[s] = new double[tiles.getPanelColumnCount(s) * TILE];
    }
    int endFullPanel = Math.min(endPanel, getSize() / TILE);
    for (int k = 0; k < endFullPanel * TILE; k += ROWS_PER_PASS) {
      for (int s = Math.max(firstPanel, k / TILE); s < endFullPanel; s++) {
        source.copyColumns(
            s * TILE,
            k,
            Math.min(tiles.getPanelColumnCount(s), k + ROWS_PER_PASS),
            tiles.rowPanels[s]);
      }
    }
    for (int s = firstPanel; s < endPanel; s++) {
      if (s >= endFullPanel || !source.equalsPanel(s * TILE, tiles.rowPanels[s])) {
        packEntries(s, source, check);
      }
    }
  }

  /**
   * Packs and checks entry by entry. A full row panel already holds the upper entries, which are
   * strided in the source.
   */
  private void packEntries(int s, RowMajorView source, SymmetryCheck check) {
    boolean isCopied = tiles.getPanelRowCount(s) == TILE;
    double[] rowPanel = tiles.rowPanels[s];
    int first = s * TILE;
    for (int i = first; i < tiles.getPanelColumnCount(s); i++) {
      double[] row = source.getArray(i);
      int offset = source.getOffset(i);
      int lane = i - first;
      int diagonalIndex = i * TILE + lane;
      for (int j = 0, index = lane; index != diagonalIndex; j++, index += TILE) {
        double entry = row[offset + j];
        double upperEntry = isCopied ? rowPanel[index] : source.get(j, i);
        if (entry != upperEntry) {
          if (check.requireSymmetricEntry(i, j)) {
            hasAsymmetricResidue = true;
          }
          entry = 0.5 * entry + 0.5 * upperEntry;
        }
        rowPanel[index] = entry;
        if (j >= first) {
          rowPanel[i * TILE + j - first] = entry;
        }
      }
      rowPanel[diagonalIndex] = row[offset + i];
    }
  }

  public static SymmetricMatrix of(int size, EntryFunction entries) {
    SymmetricMatrix result = createZeros(size);
    Parallel.run(
        result.tiles.rowPanels.length,
        CostModel.SYMMETRIC_ENTRY * size * size / 2,
        (from, to) -> {
          for (int s = from; s < to; s++) {
            int end = s * TILE + result.tiles.getPanelRowCount(s);
            for (int j = 0; j < end; j++) {
              for (int i = Math.max(s * TILE, j); i < end; i++) {
                result.set(i, j, entries.getEntry(i, j));
              }
            }
          }
        });
    return result;
  }

  /** Completes the tiles on the diagonal from their lower halves. Returns this matrix. */
  public SymmetricMatrix mirrorDiagonalTiles() {
    for (int s = 0; s < tiles.rowPanels.length; s++) {
      double[] rowPanel = tiles.rowPanels[s];
      int tile = s * TILE * TILE;
      for (int i = 1; i < tiles.getPanelRowCount(s); i++) {
        for (int j = 0; j < i; j++) {
          rowPanel[tile + PackedMatrix.getIndexInPanel(j, i)] =
              rowPanel[tile + PackedMatrix.getIndexInPanel(i, j)];
        }
      }
    }
    return this;
  }

  public boolean isFinite() {
    for (double[] rowPanel : tiles.rowPanels) {
      if (!Kernels.getVector().isFinite(rowPanel, 0, rowPanel.length)) {
        return false;
      }
    }
    return true;
  }

  public int getSize() {
    return tiles.rowCount;
  }

  public double get(int row, int column) {
    return tiles.get(Math.max(row, column), Math.min(row, column));
  }

  /** Sets an entry on or below the diagonal, and with it its mirror image. */
  public void set(int row, int column, double value) {
    tiles.set(row, column, value);
    if ((row ^ column) < TILE) {
      tiles.set(column, row, value);
    }
  }

  public double[] getDiagonal() {
    return tiles.getDiagonal();
  }

  public SymmetricMatrix selectSubmatrix(int[] indices) {
    PackedMatrix result = PackedMatrix.createUnallocated(indices.length, indices.length, true);
    Parallel.run(
        result.rowPanels.length,
        CostModel.SYMMETRIC_ENTRY * indices.length * indices.length / 2,
        (from, to) -> {
          for (int item = from; item < to; item++) {
            int s = result.rowPanels.length - 1 - item;
            result.rowPanels[s] = selectPanel(indices, s * TILE, result.getPanelRowCount(s));
          }
        });
    return new SymmetricMatrix(result);
  }

  private double[] selectPanel(int[] indices, int first, int rowCount) {
    double[] rowPanel = new double[(first + rowCount) * TILE];
    double[][] source = tiles.rowPanels;
    for (int j = 0; j < first + rowCount; j++) {
      int column = indices[j];
      for (int l = 0; l < rowCount; l++) {
        int row = Math.max(indices[first + l], column);
        rowPanel[j * TILE + l] =
            source[row >>> 4][
                PackedMatrix.getIndexInPanel(row, Math.min(indices[first + l], column))];
      }
    }
    return rowPanel;
  }

  /** Returns a rectangular copy with both triangles. */
  public PackedMatrix toMatrix() {
    PackedMatrix full = tiles.transpose();
    tiles.copyColumns(0, getSize(), full, 0);
    return full;
  }

  public SymmetricMatrix scaleCopy(double factor) {
    return new SymmetricMatrix(tiles.scaleCopy(factor));
  }

  /** this += factor other. */
  public void addScaled(double factor, SymmetricMatrix other) {
    tiles.addScaled(factor, other.tiles);
  }

  public SymmetricMatrix plus(SymmetricMatrix other) {
    SymmetricMatrix sum = new SymmetricMatrix(tiles.copy());
    sum.addScaled(1, other);
    return sum;
  }

  public SymmetricMatrix plusDiagonal(double[] entries) {
    SymmetricMatrix sum = new SymmetricMatrix(tiles.copy());
    for (int i = 0; i < entries.length; i++) {
      sum.set(i, i, get(i, i) + entries[i]);
    }
    return sum;
  }

  /** x ← A x, for a panel. */
  public void multiply(double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = PanelOperations.acquireZeros(workspace, getSize() * width);
    tiles.addProduct(x, offset, product, 0, width);
    for (int s = 1; s < tiles.rowPanels.length; s++) {
      PanelOperations.gemmTransposed(
          tiles.rowPanels[s],
          0,
          x,
          offset + s * TILE * width,
          tiles.getPanelRowCount(s),
          product,
          0,
          s * TILE,
          width);
    }
    System.arraycopy(product, 0, x, offset, getSize() * width);
    workspace.release();
  }

  public double[][] toRows() {
    double[][] rows = tiles.toRows();
    for (int s = 1; s < tiles.rowPanels.length; s++) {
      for (int k = 0; k < s * TILE; k++) {
        System.arraycopy(
            tiles.rowPanels[s], k * TILE, rows[k], s * TILE, tiles.getPanelRowCount(s));
      }
    }
    return rows;
  }

  /** Returns the entries on and below the diagonal, row by row. */
  public double[] copyLowerEntries() {
    return TriangularMatrix.copyLowerEntries(tiles);
  }

  public boolean hasAsymmetricResidue() {
    return hasAsymmetricResidue;
  }
}
