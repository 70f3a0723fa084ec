package io.github.covary.internal.io;

import io.github.covary.internal.runtime.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows in ascending order, on one thread. It converts a block of short rows at a time, which
 * {@link PointReader#readRow} cannot.
 */
public final class RowCursor implements AutoCloseable {
  private final PointReader points;
  private final @Nullable ConvertingStorage converting;
  private final int endRow;
  private final int rowLength;
  private final Workspace workspace = Workspace.getForCurrentThread();
  private final double[] buffer;
  private int blockStart;
  private int blockEnd;

  /** Acquires a work array until {@link #close}. No row from {@code endRow} on is read. */
  public RowCursor(PointReader points, int endRow) {
    this.points = points;
    this.endRow = endRow;
    converting = points instanceof ConvertingStorage storage ? storage : null;
    rowLength = points.getRowLength();
    buffer = workspace.acquire(Math.max(rowLength, ConvertingStorage.BLOCK_LENGTH));
  }

  /** Returns an array that holds the row from {@link #getOffset}, until the next call. */
  public double[] readRow(int row) {
    if (converting == null) {
      return points.readRow(row, buffer);
    }
    if (row >= blockEnd) {
      blockStart = row;
      blockEnd = row + Math.min(ConvertingStorage.countBlockRows(rowLength), endRow - row);
      converting.copyRows(row, blockEnd - row, buffer);
    }
    return buffer;
  }

  /** Returns the offset of the row that was read last. */
  public int getOffset(int row) {
    return converting == null ? points.getOffset(row) : (row - blockStart) * rowLength;
  }

  @Override
  public void close() {
    workspace.release();
  }
}
