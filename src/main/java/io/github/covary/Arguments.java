package io.github.covary;

import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.Vectors;
import org.jspecify.annotations.Nullable;

/** Argument checks. Each message names the argument, the expected value and the actual one. */
final class Arguments {
  private Arguments() {}

  static <T> T requireNonNull(@Nullable T value, String name) {
    if (value == null) {
      throw new NullPointerException(name + " must not be null");
    }
    return value;
  }

  static void requireAtLeast(long minimum, long value, String name) {
    if (value < minimum) {
      throw new IllegalArgumentException(
          name + " must be at least " + minimum + ", but is " + value);
    }
  }

  static double requireFiniteNonNegative(double value, String name) {
    if (!(value >= 0 && value < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException(
          name + " must be finite and not negative, but is " + value);
    }
    return value;
  }

  static double[] requireNonEmpty(double[] vector, String name) {
    if (requireNonNull(vector, name).length == 0) {
      throw new IllegalArgumentException(name + " must have at least 1 entry, but is empty");
    }
    return vector;
  }

  static double[] requireLength(double[] vector, long length, String name) {
    requireLength(requireNonNull(vector, name).length, length, name);
    return vector;
  }

  static void requireLength(int actual, long expected, String name) {
    if (actual != expected) {
      throw new IllegalArgumentException(
          name + " must have length " + expected + ", but has length " + actual);
    }
  }

  static double[] requireFinite(double[] vector, String name) {
    int index = Vectors.findFirstNonFinite(vector);
    if (index >= 0) {
      throw new IllegalArgumentException(
          name + " must be finite, but " + name + "[" + index + "] is " + vector[index]);
    }
    return vector;
  }

  static void requireDimension(int actual, int expected, String name) {
    if (actual != expected) {
      throw new IllegalArgumentException(
          name + " must have dimension " + expected + ", but has dimension " + actual);
    }
  }

  static PointStorage requirePoints(Points points, int dimension, String name) {
    requireDimension(requireNonNull(points, name).dimension(), dimension, name);
    return points.toView();
  }

  /** Returns the shape of a sample of points. */
  static int[] appendDimension(int[] shape, int dimension) {
    return Vectors.concatenate(requireNonNull(shape, "shape"), new int[] {dimension});
  }

  /** The buffer {@code out} for consecutive draws, whose numbers must all fit a long. */
  static PointStorage requireDrawBuffer(long firstDraw, Points out, int dimension) {
    requireAtLeast(0, firstDraw, "firstDraw");
    PointStorage rows = requirePoints(out, dimension, "out");
    if (rows.getRowCount() - 1 > Long.MAX_VALUE - firstDraw) {
      throw new IllegalArgumentException(
          "firstDraw must leave room for "
              + rows.getRowCount()
              + " draws below 2^63, but is "
              + firstDraw);
    }
    return rows;
  }

  /** Returns a copy of a box's bounds, which may be infinite. */
  static double[] requireBounds(double[] bounds, int length, String name) {
    double[] copy = requireLength(bounds, length, name).clone();
    for (int i = 0; i < length; i++) {
      if (Double.isNaN(copy[i])) {
        throw createNanBoundException(name + "[" + i + "]");
      }
    }
    return copy;
  }

  static PointStorage requireBounds(Points bounds, int dimension, String name) {
    PointStorage rows = requirePoints(bounds, dimension, name);
    double[] buffer = new double[dimension];
    for (int i = 0; i < rows.getRowCount(); i++) {
      double[] row = rows.readRow(i, buffer);
      for (int j = 0, offset = rows.getOffset(i); j < dimension; j++) {
        if (Double.isNaN(row[offset + j])) {
          throw createNanBoundException(name + "[" + i + "][" + j + "]");
        }
      }
    }
    return rows;
  }

  private static IllegalArgumentException createNanBoundException(String entry) {
    return new IllegalArgumentException(
        entry + " must be a number, or infinite for no bound, but is NaN");
  }

  static void requireOrdered(double[] lower, double[] upper) {
    for (int i = 0; i < lower.length; i++) {
      if (lower[i] > upper[i]) {
        throw new IllegalArgumentException(
            "lower[%s] must be at most upper[%s], but they are %s and %s"
                .formatted(i, i, lower[i], upper[i]));
      }
    }
  }

  /** Any number of rows of one length. */
  static RowMajorView requireRows(double[][] rows, int length, String name) {
    requireNonNull(rows, name);
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] == null || rows[i].length != length) {
        requireLength(rows[i], length, name + "[" + i + "]");
      }
    }
    return RowMajorView.of(rows, length);
  }

  /** At least one row of a given length. */
  static RowMajorView requireMatrix(double[][] rows, int length, String name) {
    if (requireNonNull(rows, name).length == 0) {
      throw new IllegalArgumentException(name + " must have at least 1 row, but is empty");
    }
    return requireRows(rows, length, name);
  }

  static RowMajorView requireFiniteMatrix(double[][] rows, int length, String name) {
    RowMajorView matrix = requireMatrix(rows, length, name);
    for (int i = 0; i < rows.length; i++) {
      if (Vectors.findFirstNonFinite(rows[i]) >= 0) {
        requireFinite(rows[i], name + "[" + i + "]");
      }
    }
    return matrix;
  }

  /** At least one row, and all as long as the first. */
  static RowMajorView requireRectangular(double[][] rows, String name) {
    return requireMatrix(
        rows, requireNonNull(rows, name).length == 0 || rows[0] == null ? 0 : rows[0].length, name);
  }

  static RowMajorView requireSquare(double[][] rows, String name) {
    RowMajorView matrix = requireRectangular(rows, name);
    if (matrix.getRowLength() != rows.length) {
      throw new IllegalArgumentException(
          name + " must be square, but is " + rows.length + " x " + matrix.getRowLength());
    }
    return matrix;
  }

  static RowMajorView requireLowerTriangular(double[][] rows, String name) {
    RowMajorView matrix = requireSquare(rows, name);
    for (int i = 0; i < rows.length; i++) {
      for (int j = i + 1; j < rows.length; j++) {
        if (rows[i][j] != 0) {
          throw new IllegalArgumentException(
              name
                  + " must be lower triangular, but ["
                  + i
                  + "]["
                  + j
                  + "] is "
                  + rows[i][j]
                  + ", not 0.0, and ["
                  + j
                  + "]["
                  + i
                  + "] is "
                  + rows[j][i]
                  + "; transpose an upper factor");
        }
      }
    }
    return matrix;
  }

  /** Returns a copy of the indices, which may repeat. */
  static int[] requireIndices(int[] indices, int dimension) {
    int[] copy = requireNonNull(indices, "indices").clone();
    for (int i = 0; i < copy.length; i++) {
      if (copy[i] < 0 || copy[i] >= dimension) {
        throw new IllegalArgumentException(
            "indices[" + i + "] must be from 0 to " + (dimension - 1) + ", but is " + copy[i]);
      }
    }
    return copy;
  }

  static int[] requireDistinct(int[] indices) {
    int repeat = Vectors.findRepeat(indices);
    if (repeat >= 0) {
      throw new IllegalArgumentException(
          "indices must be distinct, but indices[" + repeat + "] repeats " + indices[repeat]);
    }
    return indices;
  }
}
