package io.github.covary;

import io.github.covary.internal.io.FloatArrayStorage;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.io.SegmentStorage;
import io.github.covary.internal.runtime.AllocationLimits;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A batch of points in one row-major buffer. The caller owns it: it is mutable, and {@code wrap},
 * {@link #sliceRows} and {@link #data} do not copy.
 *
 * <p>The buffer is a {@code double[]}, a {@code float[]} or a {@link MemorySegment}. Every method
 * accepts each of them, computes in doubles, and converts a few points at a time. Points that a
 * method returns are in a new {@code double[]}. Two batches are equal if their shapes and values
 * are, whatever their storage.
 */
public final class Points extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private static final String BATCH_ADVICE =
      "work in batches, through sliceRows, sampleInto or logProbInto";

  private final transient int[] shape;
  private final transient PointStorage storage;

  Points(int[] shape, double[] data) {
    int dimension = shape[shape.length - 1];
    this(shape, RowMajorView.of(data, 0, data.length / dimension, dimension));
  }

  private Points(int[] shape, PointStorage storage) {
    this.shape = shape;
    this.storage = storage;
  }

  private static Points wrapStorage(PointStorage storage) {
    return new Points(new int[] {storage.getRowCount(), storage.getRowLength()}, storage);
  }

  /**
   * Returns points that are all zero.
   *
   * @param count the number of points; not negative
   * @param dimension their dimension; positive
   * @return the points, of shape [count, dimension]
   */
  public static Points allocate(int count, int dimension) {
    Arguments.requireAtLeast(0, count, "count");
    Arguments.requireAtLeast(1, dimension, "dimension");
    int[] shape = {count, dimension};
    return new Points(shape, new double[computeBufferLength(shape)]);
  }

  /** Returns the buffer length for {@code shape}, or throws if it exceeds the allocation limits. */
  static int computeBufferLength(int[] shape) {
    long length = computeEntryCount(shape);
    int dimension = shape[shape.length - 1];
    return AllocationLimits.requireArrayLength(length, length / dimension, dimension, BATCH_ADVICE);
  }

  /** Returns the product of {@code shape}, saturated at {@code Long.MAX_VALUE}. */
  static long computeEntryCount(int[] shape) {
    double product = 1;
    for (int i = 0; i < shape.length; i++) {
      if (shape[i] < 0) {
        throw new IllegalArgumentException(
            "shape[" + i + "] must not be negative, but is " + shape[i]);
      }
      product = Math.min(product * shape[i], 0x1p63);
    }
    return (long) product;
  }

  /**
   * Returns points that share an array.
   *
   * @param rowMajor the coordinates in row-major order
   * @param dimension their dimension, which must divide the array's length
   * @return the points, of shape [count, dimension]
   */
  public static Points wrap(double[] rowMajor, int dimension) {
    int count = countRows(Arguments.requireNonNull(rowMajor, "rowMajor").length, dimension);
    return new Points(new int[] {count, dimension}, rowMajor);
  }

  /**
   * Returns points that share an array of floats. A value that is written to them is rounded to the
   * nearest float.
   *
   * @param rowMajor the coordinates in row-major order
   * @param dimension their dimension, which must divide the array's length
   * @return the points, of shape [count, dimension]
   */
  public static Points wrap(float[] rowMajor, int dimension) {
    int count = countRows(Arguments.requireNonNull(rowMajor, "rowMajor").length, dimension);
    return wrapStorage(new FloatArrayStorage(rowMajor, 0, count, dimension));
  }

  /**
   * Returns points that share a segment, such as a mapped file. It may exceed the heap and hold
   * more than 2³¹ numbers, but at most {@code Integer.MAX_VALUE} points.
   *
   * <p>Calls on a segment of a confined arena run on its owner thread alone, and throw {@link
   * WrongThreadException} on any other. They throw {@link IllegalStateException} once the arena is
   * closed, and {@link IllegalArgumentException} if they would write to a read-only segment.
   *
   * @param rowMajor the coordinates in row-major order, at any alignment
   * @param element {@link ValueLayout#JAVA_DOUBLE} or {@link ValueLayout#JAVA_FLOAT}, in either
   *     byte order
   * @param dimension their dimension, which must divide the number of elements
   * @return the points, of shape [count, dimension]
   */
  public static Points wrap(MemorySegment rowMajor, ValueLayout element, int dimension) {
    long byteCount = Arguments.requireNonNull(rowMajor, "rowMajor").byteSize();
    Class<?> carrier = Arguments.requireNonNull(element, "element").carrier();
    if (carrier != double.class && carrier != float.class) {
      throw new IllegalArgumentException(
          "element must be a layout of double or float, but is one of " + carrier.getSimpleName());
    }
    if (byteCount % element.byteSize() != 0) {
      throw new IllegalArgumentException(
          "rowMajor must hold a multiple of "
              + element.byteSize()
              + " bytes, but has "
              + byteCount);
    }
    int count = countRows(byteCount / element.byteSize(), dimension);
    return wrapStorage(SegmentStorage.wrap(rowMajor, element, count, dimension));
  }

  private static int countRows(long entryCount, int dimension) {
    Arguments.requireAtLeast(1, dimension, "dimension");
    if (entryCount % dimension != 0) {
      throw new IllegalArgumentException(
          "rowMajor must hold a multiple of " + dimension + " entries, but has " + entryCount);
    }
    if (entryCount / dimension > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "rowMajor must hold at most "
              + Integer.MAX_VALUE
              + " points, but has "
              + entryCount / dimension
              + "; wrap parts of it, from MemorySegment.asSlice");
    }
    return (int) (entryCount / dimension);
  }

  /**
   * Returns a copy of {@code rows}.
   *
   * @param rows at least one point, all of the same dimension
   * @return the points, of shape [count, dimension]
   */
  public static Points copyOf(double[][] rows) {
    int dimension = Arguments.requireRectangular(rows, "rows").getRowLength();
    Arguments.requireAtLeast(1, dimension, "the length of rows[0]");
    Points points = allocate(rows.length, dimension);
    double[] data = points.data();
    for (int i = 0; i < rows.length; i++) {
      System.arraycopy(rows[i], 0, data, i * dimension, dimension);
    }
    return points;
  }

  /**
   * Returns a copy of {@code rows}, stored as floats.
   *
   * @param rows at least one point, all of the same dimension
   * @return the points, of shape [count, dimension]
   */
  public static Points copyOf(float[][] rows) {
    Arguments.requireAtLeast(
        1, Arguments.requireNonNull(rows, "rows").length, "the number of rows");
    int dimension = Arguments.requireNonNull(rows[0], "rows[0]").length;
    Arguments.requireAtLeast(1, dimension, "the length of rows[0]");
    for (int i = 1; i < rows.length; i++) {
      if (rows[i] == null || rows[i].length != dimension) {
        String name = "rows[" + i + "]";
        Arguments.requireLength(Arguments.requireNonNull(rows[i], name).length, dimension, name);
      }
    }
    float[] data = new float[computeBufferLength(new int[] {rows.length, dimension})];
    for (int i = 0; i < rows.length; i++) {
      System.arraycopy(rows[i], 0, data, i * dimension, dimension);
    }
    return wrap(data, dimension);
  }

  /**
   * Returns a view of consecutive points, which shares this buffer.
   *
   * @param from the first point's index, counted in row-major order over the sample shape
   * @param to the index after the last point
   * @return the points, of shape [to − from, dimension]
   */
  public Points sliceRows(int from, int to) {
    if (from < 0 || from > to || to > count()) {
      throw new IllegalArgumentException(
          "from and to must satisfy 0 <= from <= to <= "
              + count()
              + ", but are "
              + from
              + " and "
              + to);
    }
    return wrapStorage(storage.sliceRows(from, to));
  }

  /** {@return the sample shape, followed by the dimension} */
  public int[] shape() {
    return shape.clone();
  }

  /** {@return the number of points: the product of the sample shape} */
  public int count() {
    return storage.getRowCount();
  }

  /** {@return the number of coordinates per point} */
  public int dimension() {
    return shape[shape.length - 1];
  }

  /**
   * Returns a copy of one point.
   *
   * @param index one index per axis of the sample shape
   * @return the point
   */
  public double[] point(int... index) {
    boolean isInBounds = Arguments.requireNonNull(index, "index").length == shape.length - 1;
    int flatIndex = 0;
    for (int axis = 0; isInBounds && axis < index.length; axis++) {
      isInBounds = index[axis] >= 0 && index[axis] < shape[axis];
      flatIndex = flatIndex * shape[axis] + index[axis];
    }
    if (!isInBounds) {
      throw new IllegalArgumentException(
          "index must lie within the sample shape "
              + Arrays.toString(Arrays.copyOf(shape, shape.length - 1))
              + ", but is "
              + Arrays.toString(index));
    }
    return copyRow(flatIndex, new double[dimension()]);
  }

  private double[] copyRow(int row, double[] out) {
    toView().packPanel(row, 1, null, out, 1);
    return out;
  }

  /**
   * Returns the buffer itself, not a copy.
   *
   * @return the coordinates in row-major order
   * @throws UnsupportedOperationException unless the buffer is a whole {@code double[]}; {@link
   *     #toRows} and {@link #point} read any storage
   */
  public double[] data() {
    double[] data = storage instanceof RowMajorView view ? view.getWholeArray() : null;
    if (data == null) {
      throw new UnsupportedOperationException(
          "data() needs a whole double[], but these points are in a "
              + (storage instanceof RowMajorView ? "slice of one" : storage)
              + "; use toRows() or point(index), which copy");
    }
    return data;
  }

  /** {@return a copy with one row per point} */
  public double[][] toRows() {
    int n = dimension();
    AllocationLimits.requireHeapCapacity((long) count() * n, count(), n, BATCH_ADVICE);
    double[][] rows = new double[count()][];
    Arrays.setAll(rows, i -> copyRow(i, new double[n]));
    return rows;
  }

  /** Returns the storage, or throws if this thread cannot access it. */
  PointStorage toView() {
    storage.requireAccessible();
    return storage;
  }

  /** Returns a row-major copy of the coordinates. */
  double[] copyData() {
    int n = dimension();
    double[] data = new double[computeBufferLength(shape)];
    double[] buffer = new double[n];
    PointStorage rows = toView();
    for (int i = 0; i < count(); i++) {
      System.arraycopy(rows.readRow(i, buffer), rows.getOffset(i), data, i * n, n);
    }
    return data;
  }

  /** Returns a copy of the same shape that is stored as floats. */
  Points roundToFloats() {
    double[] data = data();
    float[] floats = new float[data.length];
    FloatArrayStorage.narrow(data, floats, 0, data.length);
    return new Points(shape, new FloatArrayStorage(floats, 0, count(), dimension()));
  }

  /** Returns an array with one entry per point. */
  double[] allocateScores() {
    return new double[AllocationLimits.requireArrayLength(count(), count(), 1, BATCH_ADVICE)];
  }

  /** Returns {@code out} if it can receive one score per point while the points are read. */
  double[] requireScoreArray(double[] out) {
    if (storage.overlapsOtherRows(Arguments.requireLength(out, count(), "out"))) {
      throw new IllegalArgumentException(
          "out must not overlap the points, but their MemorySegment is a view of it");
    }
    return out;
  }

  /** Returns zero-filled points of the same shape. */
  Points allocateSameShape() {
    return new Points(shape, new double[computeBufferLength(shape)]);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Points that && Arrays.equals(shape, that.shape))) {
      return false;
    }
    double[] row = new double[dimension()];
    double[] otherRow = new double[dimension()];
    for (int i = 0; i < count(); i++) {
      if (!Arrays.equals(copyRow(i, row), that.copyRow(i, otherRow))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = Arrays.hashCode(shape);
    double[] row = new double[dimension()];
    for (int i = 0; i < count(); i++) {
      hash = 31 * hash + Arrays.hashCode(copyRow(i, row));
    }
    return hash;
  }

  @Override
  public String toString() {
    return "Points"
        + Arrays.toString(shape)
        + (storage instanceof RowMajorView ? "" : " in a " + storage);
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromPoints(this);
  }

  /**
   * Refuses a stream that bypasses the versioned form.
   *
   * @param in the stream
   * @throws InvalidObjectException always
   */
  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw SerialForm.createBypassException();
  }
}
