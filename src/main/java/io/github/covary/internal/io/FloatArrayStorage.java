package io.github.covary.internal.io;

/** Points in a range of a {@code float[]}. */
public final class FloatArrayStorage extends ConvertingStorage {
  private final float[] data;
  private final int offset;

  public FloatArrayStorage(float[] data, int offset, int rowCount, int rowLength) {
    super(rowCount, rowLength);
    this.data = data;
    this.offset = offset;
  }

  @Override
  public void copyRows(int firstRow, int rowCount, double[] out) {
    widen(data, offset + firstRow * getRowLength(), out, rowCount * getRowLength());
  }

  @Override
  public void writeRows(int firstRow, int rowCount, double[] rows) {
    narrow(rows, data, offset + firstRow * getRowLength(), rowCount * getRowLength());
  }

  static void widen(float[] in, int inOffset, double[] out, int length) {
    for (int i = 0; i < length; i++) {
      out[i] = in[inOffset + i];
    }
  }

  /** Rounds each entry to the nearest float. */
  public static void narrow(double[] in, float[] out, int outOffset, int length) {
    for (int i = 0; i < length; i++) {
      out[outOffset + i] = (float) in[i];
    }
  }

  @Override
  public PointStorage sliceRows(int from, int to) {
    return new FloatArrayStorage(data, offset + from * getRowLength(), to - from, getRowLength());
  }

  @Override
  public boolean isSinglePrecision() {
    return true;
  }

  @Override
  public String toString() {
    return "float[]";
  }
}
