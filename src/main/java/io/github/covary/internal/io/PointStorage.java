package io.github.covary.internal.io;

/** The memory behind a {@code Points}. */
public sealed interface PointStorage extends PointReader, PointWriter
    permits RowMajorView, ConvertingStorage {
  /** Returns a view of the rows from {@code from} up to {@code to}, which must be in range. */
  PointStorage sliceRows(int from, int to);

  /** Throws unless this thread can read the memory now. */
  default void requireAccessible() {}

  /**
   * Returns whether setting {@code out[i]}, of one entry per row, could change a row other than i.
   */
  default boolean overlapsOtherRows(double[] out) {
    return false;
  }
}
