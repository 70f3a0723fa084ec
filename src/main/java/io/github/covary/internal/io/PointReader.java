package io.github.covary.internal.io;

import org.jspecify.annotations.Nullable;

/** Reads a caller's points as doubles, whatever their storage. Threads may read concurrently. */
public interface PointReader extends PointAccess {

  int getRowLength();

  /**
   * Returns an array that holds one point from {@link #getOffset}: the storage itself, or {@code
   * buffer} after a conversion. The caller must not modify it.
   *
   * @param buffer at least {@link #getRowLength} entries
   */
  double[] readRow(int row, double[] buffer);

  /** Returns the offset of a point in the array that {@link #readRow} returns. */
  int getOffset(int row);

  /** Sets a panel to up to {@code width} points minus {@code shift}, and its unused lanes to 0. */
  void packPanel(int firstRow, int rowCount, double @Nullable [] shift, double[] panel, int width);

  /** Returns whether the points are stored as floats, and so carry a float's rounding error. */
  default boolean isSinglePrecision() {
    return false;
  }

  /** Returns the heap that the points occupy, in doubles. */
  default double getHeapLength() {
    return (isSinglePrecision() ? 0.5 : 1) * getRowCount() * getRowLength();
  }
}
