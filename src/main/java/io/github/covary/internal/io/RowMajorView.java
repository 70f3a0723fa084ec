package io.github.covary.internal.io;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row-major view of a flat or nested {@code double} array, with packing into and out of panels.
 */
public final class RowMajorView implements PointStorage {
  private static final int DOUBLES_PER_CACHE_LINE = 8;

  /** More cache lines at once would fill the CPU's store queue. */
  private static final int PREFETCH_LENGTH = 8 * DOUBLES_PER_CACHE_LINE;

  /** The shift of a plain copy, which handles this many entries at a time. */
  private static final double[] ZEROS = new double[256];

  private static final double[] EMPTY_ARRAY = {};

  private final double @Nullable [][] nested;
  private final double[] flat;
  private final int offset;
  private final int totalRowCount;
  private final int rowLength;

  private RowMajorView(
      double @Nullable [][] nested, double[] flat, int offset, int totalRowCount, int rowLength) {
    this.nested = nested;
    this.flat = flat;
    this.offset = offset;
    this.totalRowCount = totalRowCount;
    this.rowLength = rowLength;
  }

  public static RowMajorView of(double[][] rows, int length) {
    return new RowMajorView(rows, EMPTY_ARRAY, 0, rows.length, length);
  }

  public static RowMajorView of(double[] flat, int offset, int count, int length) {
    return new RowMajorView(null, flat, offset, count, length);
  }

  /** Returns the rows of the identity at {@code indices}. */
  public static RowMajorView createSelectionMatrix(int[] indices, int length) {
    AllocationLimits.requireHeapCapacity(
        (long) indices.length * length,
        indices.length,
        length,
        AllocationLimits.KEEP_STRUCTURE_ADVICE);
    double[][] rows = new double[indices.length][length];
    for (int i = 0; i < indices.length; i++) {
      rows[i][indices[i]] = 1;
    }
    return of(rows, length);
  }

  @Override
  public int getRowCount() {
    return totalRowCount;
  }

  @Override
  public int getRowLength() {
    return rowLength;
  }

  public double[] getArray(int row) {
    return nested == null ? flat : nested[row];
  }

  @Override
  public int getOffset(int row) {
    return nested == null ? offset + row * rowLength : 0;
  }

  @Override
  public double[] readRow(int row, double[] buffer) {
    return getArray(row);
  }

  @Override
  public @Nullable RowMajorView getContiguousView() {
    return nested == null ? this : null;
  }

  @Override
  public RowMajorView sliceRows(int from, int to) {
    return nested == null
        ? of(flat, getOffset(from), to - from, rowLength)
        : of(Arrays.copyOfRange(nested, from, to), rowLength);
  }

  /** Returns the flat array if this view covers all of it. */
  public double @Nullable [] getWholeArray() {
    return nested == null && flat.length == totalRowCount * rowLength ? flat : null;
  }

  /** Prefetches by stores, whose cache misses do not stall the CPU. */
  @Override
  public int prefetchRows(int firstRow, int rowCount, int prefetchedCount) {
    if (nested != null || rowCount * rowLength - prefetchedCount < PREFETCH_LENGTH) {
      return prefetchedCount;
    }
    int start = getOffset(firstRow) + prefetchedCount;
    for (int i = DOUBLES_PER_CACHE_LINE - 1; i < PREFETCH_LENGTH; i += DOUBLES_PER_CACHE_LINE) {
      flat[start + i] = 0;
    }
    return prefetchedCount + PREFETCH_LENGTH;
  }

  public double get(int row, int column) {
    return getArray(row)[getOffset(row) + column];
  }

  /** Copies the first entries of up to TILE rows into a panel, and zeros its padding lanes. */
  public void packPanel(
      int firstRow, int rowCount, int entryCount, double[] panel, int panelOffset) {
    for (int processedCount = 0; processedCount < entryCount; processedCount += ZEROS.length) {
      packPanel(
          firstRow,
          rowCount,
          processedCount,
          Math.min(ZEROS.length, entryCount - processedCount),
          ZEROS,
          panel,
          panelOffset + processedCount * TILE);
    }
  }

  @Override
  public void packPanel(
      int firstRow, int rowCount, double @Nullable [] shift, double[] panel, int width) {
    if (width == 1 && shift != null) {
      Kernels.getVector()
          .axpy(-1, shift, 0, getArray(firstRow), getOffset(firstRow), panel, 0, rowLength);
    } else if (width == 1) {
      System.arraycopy(getArray(firstRow), getOffset(firstRow), panel, 0, rowLength);
    } else if (shift != null) {
      packPanel(firstRow, rowCount, 0, rowLength, shift, panel, 0);
    } else {
      packPanel(firstRow, rowCount, rowLength, panel, 0);
    }
  }

  private void packPanel(
      int firstRow,
      int rowCount,
      int from,
      int entryCount,
      double[] shift,
      double[] panel,
      int panelOffset) {
    if (rowCount < TILE) {
      Arrays.fill(panel, panelOffset, panelOffset + entryCount * TILE, 0);
    }
    int vectorizedRowCount = rowCount & -4;
    if (nested == null) {
      Kernels.getPacking()
          .packPanel(
              flat,
              getOffset(firstRow) + from,
              rowLength,
              vectorizedRowCount,
              shift,
              entryCount,
              panel,
              panelOffset);
    } else {
      Kernels.getPacking()
          .packPanelFromRows(
              nested, firstRow, vectorizedRowCount, from, shift, entryCount, panel, panelOffset);
    }
    for (int l = vectorizedRowCount; l < rowCount; l++) {
      ScalarBlas.packPoint(
          getArray(firstRow + l),
          getOffset(firstRow + l) + from,
          shift,
          entryCount,
          panel,
          panelOffset + l);
    }
  }

  /** Copies the first entries of a panel's vectors into up to TILE rows. */
  public void unpackPanel(
      double[] panel, int panelOffset, int firstRow, int rowCount, int entryCount) {
    for (int processedCount = 0; processedCount < entryCount; processedCount += ZEROS.length) {
      unpackPanel(
          panel,
          panelOffset + processedCount * TILE,
          ZEROS,
          firstRow,
          rowCount,
          processedCount,
          Math.min(ZEROS.length, entryCount - processedCount));
    }
  }

  @Override
  public void unpackPanel(
      double[] panel, int width, double @Nullable [] shift, int firstRow, int rowCount) {
    if (width == 1 && shift != null) {
      Kernels.getVector()
          .axpy(1, shift, 0, panel, 0, getArray(firstRow), getOffset(firstRow), rowLength);
    } else if (width == 1) {
      System.arraycopy(panel, 0, getArray(firstRow), getOffset(firstRow), rowLength);
    } else if (shift != null) {
      unpackPanel(panel, 0, shift, firstRow, rowCount, 0, rowLength);
    } else {
      unpackPanel(panel, 0, firstRow, rowCount, rowLength);
    }
  }

  private void unpackPanel(
      double[] panel,
      int panelOffset,
      double[] shift,
      int firstRow,
      int rowCount,
      int from,
      int entryCount) {
    if (rowCount == TILE && nested == null) {
      Kernels.getPacking()
          .unpackPanel(
              panel, panelOffset, shift, entryCount, flat, getOffset(firstRow) + from, rowLength);
      return;
    }
    for (int l = 0; l < rowCount; l++) {
      double[] row = getArray(firstRow + l);
      int start = getOffset(firstRow + l) + from;
      for (int j = 0; j < entryCount; j++) {
        row[start + j] = panel[panelOffset + j * TILE + l] + shift[j];
      }
    }
  }

  /** Copies TILE columns, from {@code firstRow} on, of some rows into those rows of a panel. */
  public void copyColumns(int firstRow, int fromRow, int toRow, double[] panel) {
    if (nested == null) {
      Kernels.getVector()
          .copyRows(
              flat,
              getOffset(fromRow) + firstRow,
              rowLength,
              panel,
              fromRow * TILE,
              TILE,
              toRow - fromRow);
      return;
    }
    for (int k = fromRow; k < toRow; k++) {
      Kernels.getVector().copyRows(nested[k], firstRow, 0, panel, k * TILE, 0, 1);
    }
  }

  /**
   * Returns whether a row panel holds TILE rows from {@code firstRow} on, as far as the diagonal.
   */
  public boolean equalsPanel(int firstRow, double[] rowPanel) {
    if (nested == null) {
      return Kernels.getPacking()
          .equalsTranspose(flat, getOffset(firstRow), rowLength, firstRow, rowPanel, 0);
    }
    int entryCount = firstRow + TILE;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] buffer = workspace.acquire(entryCount * TILE);
    for (int l = 0; l < TILE; l++) {
      System.arraycopy(nested[firstRow + l], 0, buffer, l * entryCount, entryCount);
    }
    boolean isEqual =
        Kernels.getPacking().equalsTranspose(buffer, 0, entryCount, firstRow, rowPanel, 0);
    workspace.release();
    return isEqual;
  }

  /** Returns this matrix times x. */
  public double[] multiplyVector(double[] x) {
    double[] product = new double[totalRowCount];
    for (int i = 0; i < totalRowCount; i++) {
      double[] row = getArray(i);
      int offset = getOffset(i);
      double sum = 0;
      for (int j = 0; j < rowLength; j++) {
        sum = fma(row[offset + j], x[j], sum);
      }
      product[i] = sum;
    }
    return product;
  }

  /** Returns a copy of some rows. */
  public RowMajorView selectRows(int[] indices) {
    double[][] rows = new double[indices.length][];
    Arrays.setAll(
        rows,
        i ->
            Arrays.copyOfRange(
                getArray(indices[i]), getOffset(indices[i]), getOffset(indices[i]) + rowLength));
    return of(rows, rowLength);
  }
}
