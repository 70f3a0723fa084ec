package io.github.covary.internal.io;

import io.github.covary.internal.runtime.Workspace;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Points in a {@code MemorySegment} of doubles or floats, in either byte order and at any
 * alignment. It uses only bulk copies, whose speed is independent of the kinds of segment that C2
 * has profiled.
 */
public final class SegmentStorage extends ConvertingStorage {
  private final MemorySegment segment;
  private final ValueLayout element;
  private final long rowByteCount;
  private final boolean isConfined;

  private SegmentStorage(
      MemorySegment segment, ValueLayout element, int rowCount, int rowLength, boolean isConfined) {
    super(rowCount, rowLength);
    this.segment = segment;
    this.element = element;
    this.rowByteCount = element.byteSize() * rowLength;
    this.isConfined = isConfined;
  }

  /** Wraps a segment of exactly {@code rowCount} rows. */
  public static SegmentStorage wrap(
      MemorySegment segment, ValueLayout element, int rowCount, int rowLength) {
    // A segment reveals confinement only by refusing another thread, which need not be started.
    boolean isConfined = !segment.isAccessibleBy(new Thread(null, null, "", 0, false));
    return new SegmentStorage(
        segment, element.withByteAlignment(1), rowCount, rowLength, isConfined);
  }

  @Override
  public void copyRows(int firstRow, int rowCount, double[] out) {
    int length = rowCount * getRowLength();
    if (isSinglePrecision()) {
      float[] floats = Workspace.getForCurrentThread().getFloats(length);
      MemorySegment.copy(segment, element, firstRow * rowByteCount, floats, 0, length);
      FloatArrayStorage.widen(floats, 0, out, length);
    } else {
      MemorySegment.copy(segment, element, firstRow * rowByteCount, out, 0, length);
    }
  }

  @Override
  public void writeRows(int firstRow, int rowCount, double[] rows) {
    if (segment.isReadOnly()) {
      throw new IllegalArgumentException(
          "out must be writable, but its MemorySegment is read-only");
    }
    int length = rowCount * getRowLength();
    if (isSinglePrecision()) {
      float[] floats = Workspace.getForCurrentThread().getFloats(length);
      FloatArrayStorage.narrow(rows, floats, 0, length);
      MemorySegment.copy(floats, 0, segment, element, firstRow * rowByteCount, length);
    } else {
      MemorySegment.copy(rows, 0, segment, element, firstRow * rowByteCount, length);
    }
  }

  @Override
  public PointStorage sliceRows(int from, int to) {
    MemorySegment slice = segment.asSlice(from * rowByteCount, (to - from) * rowByteCount);
    return new SegmentStorage(slice, element, to - from, getRowLength(), isConfined);
  }

  @Override
  public void requireAccessible() {
    if (!segment.isAccessibleBy(Thread.currentThread())) {
      throw new WrongThreadException(
          "the points' MemorySegment is confined to another thread; use it on that thread, or"
              + " allocate it from Arena.ofShared()");
    }
    if (!segment.scope().isAlive()) {
      throw new IllegalStateException(
          "the points' MemorySegment is closed; keep its arena open while the points are in use");
    }
  }

  @Override
  public boolean overlapsOtherRows(double[] out) {
    // With one double's bytes per row, a segment that overlaps out covers it, row for entry.
    return rowByteCount != Double.BYTES
        && segment.asOverlappingSlice(MemorySegment.ofArray(out)).isPresent();
  }

  @Override
  public boolean isConfined() {
    return isConfined;
  }

  @Override
  public boolean isSinglePrecision() {
    return element instanceof ValueLayout.OfFloat;
  }

  @Override
  public double getHeapLength() {
    return segment.isNative() ? 0 : super.getHeapLength();
  }

  @Override
  public String toString() {
    return isSinglePrecision() ? "MemorySegment of floats" : "MemorySegment of doubles";
  }
}
