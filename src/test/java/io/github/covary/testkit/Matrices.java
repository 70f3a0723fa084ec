package io.github.covary.testkit;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Naive reference linear algebra, independent of the library's code. */
public final class Matrices {
  /** Computes the entry in row i and column j. */
  public interface Entry {
    double computeEntry(int i, int j);
  }

  private Matrices() {}

  public static double[] createVector(int length, IntToDoubleFunction entry) {
    double[] vector = new double[length];
    Arrays.setAll(vector, entry);
    return vector;
  }

  public static double[] createFilledVector(int length, double value) {
    return createVector(length, i -> value);
  }

  public static double[][] createMatrix(int rowCount, int columnCount, Entry entry) {
    double[][] matrix = new double[rowCount][columnCount];
    for (int i = 0; i < rowCount; i++) {
      for (int j = 0; j < columnCount; j++) {
        matrix[i][j] = entry.computeEntry(i, j);
      }
    }
    return matrix;
  }

  public static double[][] createDiagonalMatrix(double... diagonal) {
    return createMatrix(diagonal.length, diagonal.length, (i, j) -> i == j ? diagonal[i] : 0);
  }

  public static double[][] createIdentity(int n) {
    return createDiagonalMatrix(createFilledVector(n, 1));
  }

  public static double[] extractDiagonal(double[][] a) {
    return createVector(a.length, i -> a[i][i]);
  }

  public static double[] flatten(double[]... rows) {
    return Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
  }

  public static double[][] transpose(double[][] a) {
    return createMatrix(a[0].length, a.length, (i, j) -> a[j][i]);
  }

  public static double[][] abs(double[][] a) {
    return createMatrix(a.length, a[0].length, (i, j) -> Math.abs(a[i][j]));
  }

  public static double[] scale(double factor, double[] x) {
    return createVector(x.length, i -> factor * x[i]);
  }

  public static double[][] scale(double factor, double[][] a) {
    return createMatrix(a.length, a[0].length, (i, j) -> factor * a[i][j]);
  }

  /** Returns the covariance a after coordinate i is multiplied by scales[i]. */
  public static double[][] rescaleCovariance(double[] scales, double[][] a) {
    return createMatrix(a.length, a.length, (i, j) -> scales[i] * scales[j] * a[i][j]);
  }

  public static double[] add(double[] x, double[] y) {
    return createVector(x.length, i -> x[i] + y[i]);
  }

  public static double[][] add(double[][] a, double[][] b) {
    return createMatrix(a.length, a[0].length, (i, j) -> a[i][j] + b[i][j]);
  }

  public static double[] subtract(double[] x, double[] y) {
    return add(x, scale(-1, y));
  }

  public static double[][] subtract(double[][] a, double[][] b) {
    return add(a, scale(-1, b));
  }

  public static double dot(double[] x, double[] y) {
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      sum += x[i] * y[i];
    }
    return sum;
  }

  public static double[] multiply(double[][] a, double[] x) {
    return createVector(a.length, i -> dot(a[i], x));
  }

  public static double[][] multiply(double[][] a, double[][] b) {
    double[][] c = new double[a.length][b[0].length];
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < b.length; k++) {
        addScaledVector(a[i][k], b[k], c[i]);
      }
    }
    return c;
  }

  /** Returns W Wᵀ. */
  public static double[][] computeGram(double[][] w) {
    return multiply(w, transpose(w));
  }

  /** Returns A B Aᵀ. */
  public static double[][] computeCongruence(double[][] a, double[][] b) {
    return multiply(multiply(a, b), transpose(a));
  }

  public static double[][] computeOuterProduct(double[] v) {
    return createMatrix(v.length, v.length, (i, j) -> v[i] * v[j]);
  }

  public static double[][] computeKroneckerProduct(double[][] a, double[][] b) {
    int m = b.length;
    return createMatrix(a.length * m, a.length * m, (i, j) -> a[i / m][j / m] * b[i % m][j % m]);
  }

  public static double[][] computeDirectSum(double[][] a, double[][] b) {
    int m = a.length;
    int n = m + b.length;
    return createMatrix(
        n, n, (i, j) -> i < m && j < m ? a[i][j] : i < m || j < m ? 0 : b[i - m][j - m]);
  }

  public static double[] selectEntries(double[] x, int... indices) {
    return createVector(indices.length, i -> x[indices[i]]);
  }

  /** Returns the rows of the n × n identity at {@code indices}. */
  public static double[][] createSelectionMatrix(int n, int... indices) {
    return createMatrix(indices.length, n, (i, j) -> indices[i] == j ? 1 : 0);
  }

  public static int[] complementIndices(int n, int... indices) {
    return IntStream.range(0, n)
        .filter(i -> Arrays.stream(indices).allMatch(j -> j != i))
        .toArray();
  }

  public static double[][] computeCholesky(double[][] a) {
    double[][] lower = new double[a.length][a.length];
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j <= i; j++) {
        double residual = a[i][j];
        for (int k = 0; k < j; k++) {
          residual -= lower[i][k] * lower[j][k];
        }
        lower[i][j] = i == j ? Math.sqrt(residual) : residual / lower[j][j];
      }
    }
    return lower;
  }

  /** Requires a positive definite argument. */
  public static double computeLogDeterminant(double[][] a) {
    return 2 * Arrays.stream(extractDiagonal(computeCholesky(a))).map(Math::log).sum();
  }

  /** Requires a positive definite argument. */
  public static double[][] invert(double[][] a) {
    double[][] lower = computeCholesky(a);
    double[][] inverseLower = createIdentity(a.length);
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < i; k++) {
        addScaledVector(-lower[i][k], inverseLower[k], inverseLower[i]);
      }
      inverseLower[i] = scale(1 / lower[i][i], inverseLower[i]);
    }
    return computeGram(transpose(inverseLower));
  }

  private static void addScaledVector(double factor, double[] x, double[] target) {
    if (factor != 0) {
      for (int i = 0; i < x.length; i++) {
        target[i] += factor * x[i];
      }
    }
  }
}
