package io.github.covary.internal.io;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Row-major storage other than a {@code double[]}. One panel's rows at a time pass through a work
 * array, so the kernels see only arrays of doubles, and need no second vector species.
 */
public abstract sealed class ConvertingStorage implements PointStorage
    permits FloatArrayStorage, SegmentStorage {
  /** The entries converted at a time: enough to amortize a copy's checks, and few enough for L1. */
  static final int BLOCK_LENGTH = 1024;

  private final int totalRowCount;
  private final int rowLength;

  ConvertingStorage(int totalRowCount, int rowLength) {
    this.totalRowCount = totalRowCount;
    this.rowLength = rowLength;
  }

  /** Copies consecutive rows to the start of {@code out}. */
  public abstract void copyRows(int firstRow, int rowCount, double[] out);

  /** Returns how many rows are best converted at a time. */
  public static int countBlockRows(int rowLength) {
    return Math.max(1, BLOCK_LENGTH / rowLength);
  }

  /** Sets consecutive rows from the start of {@code rows}. */
  public abstract void writeRows(int firstRow, int rowCount, double[] rows);

  @Override
  public final int getRowCount() {
    return totalRowCount;
  }

  @Override
  public final int getRowLength() {
    return rowLength;
  }

  @Override
  public final double[] readRow(int row, double[] buffer) {
    copyRows(row, 1, buffer);
    return buffer;
  }

  @Override
  public final int getOffset(int row) {
    return 0;
  }

  @Override
  public final void packPanel(
      int firstRow, int rowCount, double @Nullable [] shift, double[] panel, int width) {
    if (width == 1) {
      copyRows(firstRow, 1, panel);
      if (shift != null) {
        Kernels.getVector().axpy(-1, shift, 0, panel, 0, panel, 0, rowLength);
      }
      return;
    }
    Workspace workspace = Workspace.getForCurrentThread();
    double[] rows = workspace.acquire(TILE * rowLength);
    double[] zeros = workspace.acquire(rowLength);
    copyRows(firstRow, rowCount, rows);
    Kernels.getPacking()
        .packPanel(rows, 0, rowLength, TILE, selectShift(shift, zeros), rowLength, panel, 0);
    for (int j = 0; rowCount < TILE && j < rowLength; j++) {
      Arrays.fill(panel, j * TILE + rowCount, (j + 1) * TILE, 0);
    }
    workspace.release();
    workspace.release();
  }

  @Override
  public final void unpackPanel(
      double[] panel, int width, double @Nullable [] shift, int firstRow, int rowCount) {
    if (width == 1 && shift == null) {
      writeRows(firstRow, 1, panel);
      return;
    }
    Workspace workspace = Workspace.getForCurrentThread();
    double[] rows = workspace.acquire(width * rowLength);
    double[] addend = selectShift(shift, workspace.acquire(rowLength));
    if (width == 1) {
      Kernels.getVector().axpy(1, addend, 0, panel, 0, rows, 0, rowLength);
    } else {
      Kernels.getPacking().unpackPanel(panel, 0, addend, rowLength, rows, 0, rowLength);
    }
    writeRows(firstRow, rowCount, rows);
    workspace.release();
    workspace.release();
  }

  /** Returns {@code shift}, or {@code buffer} filled with zeros if there is none. */
  private double[] selectShift(double @Nullable [] shift, double[] buffer) {
    if (shift != null) {
      return shift;
    }
    Arrays.fill(buffer, 0, rowLength, 0);
    return buffer;
  }

  @Override
  public final @Nullable RowMajorView getContiguousView() {
    return null;
  }

  @Override
  public final int prefetchRows(int firstRow, int rowCount, int prefetchedCount) {
    return prefetchedCount;
  }
}
