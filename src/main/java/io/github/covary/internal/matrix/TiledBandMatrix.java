package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.special.LogProduct;

/**
 * A wide triangular factor, stored as the row panels of a {@link TriangularMatrix} without the
 * columns to the left of the band, so that the same kernels apply.
 */
public final class TiledBandMatrix implements LowerBand {
  /** The solve kernels take four columns at a time. */
  private static final int COLUMN_ALIGNMENT = 4;

  /** Row panels that are packed together, so that each band is read in runs that prefetch well. */
  private static final int PANELS_PER_GROUP = 16;

  private final int size;

  /** The number of columns that a row panel stores before its diagonal tile, at most. */
  private final int leadingColumnCount;

  private final double[][] rowPanels;

  private final double[] negatedReciprocals;

  /**
   * Copies the lower half of a symmetric matrix, for a decomposition to overwrite.
   *
   * @param negatedReciprocals of the diagonal, which the decomposition fills
   */
  public TiledBandMatrix(SymmetricBand source, double[] negatedReciprocals) {
    this.negatedReciprocals = negatedReciprocals;
    size = source.getSize();
    leadingColumnCount = Math.ceilDiv(source.getBandwidth(), COLUMN_ALIGNMENT) * COLUMN_ALIGNMENT;
    long rowLength = (long) leadingColumnCount + TILE;
    AllocationLimits.requireHeapCapacity(size * rowLength, size, rowLength, "use fewer bands");
    rowPanels = new double[Math.ceilDiv(size, TILE)][];
    Parallel.run(
        Math.ceilDiv(rowPanels.length, PANELS_PER_GROUP),
        CostModel.PACKED_ENTRY * size * rowLength,
        new RangeTask() {
          @Override
          public void run(int from, int to) {
            for (int group = from; group < to; group++) {
              int first = group * PANELS_PER_GROUP;
              packPanels(source, first, Math.min(rowPanels.length, first + PANELS_PER_GROUP));
            }
          }
        });
  }

  private void packPanels(SymmetricBand source, int from, int to) {
    for (int s = from; s < to; s++) {
      rowPanels[s] = new double[getOffset(s, (s + 1) * TILE)];
    }
    for (int k : source.getBandIndices()) {
      for (int s = from; s < to; s++) {
        packDiagonal(source.getBand(k), s * TILE - k, rowPanels[s], getOffset(s, s * TILE - k));
      }
    }
  }

  /** Copies the entries that a band has among TILE from {@code first} to a diagonal of a panel. */
  private static void packDiagonal(double[] band, int first, double[] rowPanel, int offset) {
    if (first >= 0 && first <= band.length - TILE) {
      // C2 unrolls a constant count, and then merges the bounds checks (JDK 25).
      for (int r = 0; r < TILE; r++) {
        rowPanel[offset + r * (TILE + 1)] = band[first + r];
      }
    } else {
      for (int r = Math.max(0, -first); r < Math.min(TILE, band.length - first); r++) {
        rowPanel[offset + r * (TILE + 1)] = band[first + r];
      }
    }
  }

  public int getPanelCount() {
    return rowPanels.length;
  }

  public double[] getPanel(int s) {
    return rowPanels[s];
  }

  public int getPanelRowCount(int s) {
    return Math.min(TILE, size - s * TILE);
  }

  /** Returns the first column that row panel s stores. */
  public int getFirstColumn(int s) {
    return Math.max(0, s * TILE - leadingColumnCount);
  }

  /** Returns where a column starts in row panel s. */
  public int getOffset(int s, int column) {
    return (column - getFirstColumn(s)) * TILE;
  }

  @Override
  public int getSize() {
    return size;
  }

  @Override
  public double getDiagonalEntry(int index) {
    return rowPanels[index / TILE][getOffset(index / TILE, index) + index % TILE];
  }

  @Override
  public double computeGramLogDeterminant() {
    LogProduct product = new LogProduct();
    for (int s = 0; s < rowPanels.length; s++) {
      product.multiplyBy(rowPanels[s], getOffset(s, s * TILE), TILE + 1, getPanelRowCount(s));
    }
    return 2 * product.computeLog();
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    for (int s = rowPanels.length - 1; s >= 0; s--) {
      int first = getFirstColumn(s);
      PanelOperations.trmm(
          rowPanels[s], 0, x, offset + first * width, s * TILE - first, getPanelRowCount(s), width);
    }
  }

  @Override
  public void multiplyTransposed(double[] x, int offset, int width) {
    for (int s = 0; s < rowPanels.length; s++) {
      addTransposedProduct(s, x, offset, width);
      PanelOperations.trmmTransposed(
          rowPanels[s],
          getOffset(s, s * TILE),
          x,
          offset + s * TILE * width,
          getPanelRowCount(s),
          width);
    }
  }

  @Override
  public void solveNegated(double[] x, int offset, int width) {
    for (int s = 0; s < rowPanels.length; s++) {
      solvePanel(s, getFirstColumn(s), x, offset + getFirstColumn(s) * width, width);
    }
  }

  /** Forward substitution with row panel s. Row {@code first} of x starts at {@code offset}. */
  void solvePanel(int s, int first, double[] x, int offset, int width) {
    PanelOperations.trsm(
        rowPanels[s],
        getOffset(s, first),
        negatedReciprocals,
        s * TILE,
        x,
        offset,
        s * TILE - first,
        getPanelRowCount(s),
        width);
  }

  @Override
  public void solveTransposedNegated(double[] x, int offset, int width) {
    for (int s = rowPanels.length - 1; s >= 0; s--) {
      solveTileTransposed(s, x, offset + s * TILE * width, width);
      addTransposedProduct(s, x, offset, width);
    }
  }

  /** Back substitution with diagonal tile s, whose rows of x start at {@code offset}. */
  void solveTileTransposed(int s, double[] x, int offset, int width) {
    PanelOperations.trsmTransposed(
        rowPanels[s],
        getOffset(s, s * TILE),
        negatedReciprocals,
        s * TILE,
        x,
        offset,
        getPanelRowCount(s),
        width);
  }

  /** Adds what the rows of panel s contribute to the earlier rows of Lᵀ x. */
  private void addTransposedProduct(int s, double[] x, int offset, int width) {
    int first = getFirstColumn(s);
    PanelOperations.gemmTransposed(
        rowPanels[s],
        0,
        x,
        offset + s * TILE * width,
        getPanelRowCount(s),
        x,
        offset + first * width,
        s * TILE - first,
        width);
  }

  @Override
  public SymmetricBand computeSelectedInverse(int... bandIndices) {
    int bandwidth = Math.max(leadingColumnCount, bandIndices[bandIndices.length - 1]);
    return new SelectedInversion(this, bandwidth).computeBands(bandIndices);
  }
}
