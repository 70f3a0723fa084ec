package io.github.covary.internal.covariance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/**
 * One parameter of a {@link DescriptorKind}. Converts between the flat arrays of a {@link
 * CovarianceDescriptor} and the scalar, vector or rows of {@link NamedArrays}; n is the dimension.
 */
record DescriptorParameter(String name, Shape shape) {
  /** A shape with a variable number of arrays must be the last parameter of its kind. */
  enum Shape {
    /** One array of length 1. */
    SCALAR,
    /** A scalar, or no array. */
    OPTIONAL_SCALAR,
    /** One array of length n. */
    VECTOR,
    /** One array, packed by rows; named as n rows of lengths 1 to n. */
    LOWER_TRIANGLE,
    /** One row-major array; named as n rows of equal length. */
    MATRIX,
    /** One or more matrices, named {@code name0}, {@code name1} and so on. */
    MATRIX_LIST,
    /** From 1 to n arrays, of lengths n, n − 1 and so on; named as the rows of one matrix. */
    BANDS;

    DescriptorParameter withName(String name) {
      return new DescriptorParameter(name, this);
    }
  }

  int getMinArrayCount() {
    return shape == Shape.OPTIONAL_SCALAR ? 0 : 1;
  }

  int getMaxArrayCount(int dimension) {
    return switch (shape) {
      case SCALAR, OPTIONAL_SCALAR, VECTOR, LOWER_TRIANGLE, MATRIX -> 1;
      case MATRIX_LIST -> Integer.MAX_VALUE;
      case BANDS -> dimension;
    };
  }

  /** Checks the length of this parameter's array number {@code index}. */
  void checkArray(int dimension, int index, double[] array) {
    switch (shape) {
      case SCALAR, OPTIONAL_SCALAR -> checkLength(name, array.length, 1);
      case VECTOR -> checkLength(name, array.length, dimension);
      case LOWER_TRIANGLE -> checkLength(name, array.length, dimension * (dimension + 1L) / 2);
      case BANDS -> checkLength(name + "[" + index + "]", array.length, dimension - index);
      case MATRIX, MATRIX_LIST -> {
        if (array.length % dimension != 0) {
          throw new IllegalArgumentException(
              "%s must have a multiple of %s entries, but has %s"
                  .formatted(name, dimension, array.length));
        }
      }
    }
  }

  /** Adds this parameter's arrays, whose lengths are valid, to {@code target}. */
  void unpackArrays(int dimension, double[][] arrays, NamedArrays target) {
    switch (shape) {
      case SCALAR, OPTIONAL_SCALAR -> {
        if (arrays.length > 0) {
          target.scalars().put(name, arrays[0][0]);
        }
      }
      case VECTOR -> target.vectors().put(name, arrays[0]);
      case LOWER_TRIANGLE ->
          target.matrices().put(name, splitRows(arrays[0], dimension, row -> row + 1));
      case MATRIX -> target.matrices().put(name, splitMatrix(arrays[0], dimension));
      case MATRIX_LIST -> {
        for (int i = 0; i < arrays.length; i++) {
          target.matrices().put(name + i, splitMatrix(arrays[i], dimension));
        }
      }
      case BANDS -> target.matrices().put(name, arrays);
    }
  }

  /** Removes this parameter from {@code source}, validates it and returns its flat arrays. */
  List<double[]> packArrays(int dimension, NamedArrays source) {
    return switch (shape) {
      case SCALAR -> List.of(packScalar(source));
      case OPTIONAL_SCALAR ->
          source.scalars().containsKey(name) ? List.of(packScalar(source)) : List.of();
      case VECTOR -> {
        double[] vector = removeEntry(source.vectors(), "vectors.", name);
        checkLength("vectors." + name, vector.length, dimension);
        yield List.of(vector);
      }
      case LOWER_TRIANGLE ->
          List.of(joinRows(name, removeRows(source, name, dimension), row -> row + 1));
      case MATRIX -> List.of(packMatrix(source, name, dimension));
      case MATRIX_LIST -> {
        List<double[]> matrices = new ArrayList<>();
        do {
          matrices.add(packMatrix(source, name + matrices.size(), dimension));
        } while (source.matrices().containsKey(name + matrices.size()));
        yield matrices;
      }
      case BANDS -> {
        double[][] bands = removeEntry(source.matrices(), "matrices.", name);
        checkCount("the number of rows of matrices." + name, bands.length, 1, dimension);
        checkRowLengths(name, bands, band -> dimension - band);
        yield List.of(bands);
      }
    };
  }

  private double[] packScalar(NamedArrays source) {
    return new double[] {removeEntry(source.scalars(), "scalars.", name)};
  }

  private static double[] packMatrix(NamedArrays source, String key, int rowCount) {
    double[][] rows = removeRows(source, key, rowCount);
    return joinRows(key, rows, _ -> rows[0].length);
  }

  private static double[][] removeRows(NamedArrays source, String key, int rowCount) {
    double[][] rows = removeEntry(source.matrices(), "matrices.", key);
    checkCount("the number of rows of matrices." + key, rows.length, rowCount, rowCount);
    return rows;
  }

  private static <T> T removeEntry(Map<String, T> entries, String pathPrefix, String key) {
    T value = entries.remove(key);
    if (value == null) {
      throw new IllegalArgumentException(pathPrefix + key + " is missing");
    }
    return value;
  }

  private static double[][] splitMatrix(double[] rowMajor, int rowCount) {
    return splitRows(rowMajor, rowCount, _ -> rowMajor.length / rowCount);
  }

  private static double[][] splitRows(double[] entries, int rowCount, IntUnaryOperator rowLength) {
    double[][] rows = new double[rowCount][];
    int offset = 0;
    for (int i = 0; i < rowCount; i++) {
      rows[i] = Arrays.copyOfRange(entries, offset, offset + rowLength.applyAsInt(i));
      offset += rows[i].length;
    }
    return rows;
  }

  private static double[] joinRows(String key, double[][] rows, IntUnaryOperator rowLength) {
    checkRowLengths(key, rows, rowLength);
    return Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
  }

  private static void checkRowLengths(String key, double[][] rows, IntUnaryOperator rowLength) {
    for (int i = 0; i < rows.length; i++) {
      checkLength("matrices." + key + "[" + i + "]", rows[i].length, rowLength.applyAsInt(i));
    }
  }

  private static void checkLength(String path, int actual, long expected) {
    if (actual != expected) {
      throw new IllegalArgumentException(
          path + " must have length " + expected + ", but has length " + actual);
    }
  }

  /** Checks {@code min <= actual <= max}; a {@code max} of 2³¹ − 1 or more means no upper bound. */
  static void checkCount(String description, int actual, int min, long max) {
    if (actual < min || actual > max) {
      String expected =
          min == max
              ? String.valueOf(min)
              : max >= Integer.MAX_VALUE ? "at least " + min : "from " + min + " to " + max;
      throw new IllegalArgumentException(
          description + " must be " + expected + ", but is " + actual);
    }
  }
}
