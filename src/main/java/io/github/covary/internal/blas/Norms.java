package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/** Sums and norms over contiguous array ranges. */
public final class Norms {
  /** Below this length, the SIMD setup costs more than it saves. */
  private static final int MIN_VECTORIZED_LENGTH = 4 * TILE;

  private Norms() {}

  /**
   * Returns the squared Euclidean norm, which for a packed matrix is the squared Frobenius norm.
   */
  public static double computeSquaredNorm(double[] x, int offset, int length) {
    int processedCount = 0;
    double sum = 0;
    if (length >= MIN_VECTORIZED_LENGTH) {
      Workspace workspace = Workspace.getForCurrentThread();
      double[] laneSums = workspace.acquire(TILE);
      Kernels.getVector().sumSquares(x, offset, length / TILE, laneSums, 0);
      sum = sumElements(laneSums, TILE);
      workspace.release();
      processedCount = length & -TILE;
    }
    return ScalarBlas.dot(
        sum, x, offset + processedCount, 1, x, offset + processedCount, length - processedCount);
  }

  /** Returns the largest magnitude among a matrix's entries that are not NaN. */
  public static double findMaxMagnitude(PackedMatrix matrix) {
    double max = 0;
    for (int s = 0; s < matrix.rowPanels.length; s++) {
      double[] rowPanel = matrix.rowPanels[s];
      for (int i = 0, end = matrix.getPanelColumnCount(s) * TILE; i < end; i++) {
        double magnitude = Math.abs(rowPanel[i]);
        max = magnitude > max ? magnitude : max;
      }
    }
    return max;
  }

  public static double sumElements(double[] x, int length) {
    double sum = 0;
    for (int i = 0; i < length; i++) {
      sum += x[i];
    }
    return sum;
  }

  /** Returns xᵀ y, from four independent accumulators. */
  public static double dot(double[] x, double[] y) {
    double sum0 = 0;
    double sum1 = 0;
    double sum2 = 0;
    double sum3 = 0;
    int i = 0;
    for (; i + 4 <= x.length; i += 4) {
      sum0 = fma(x[i], y[i], sum0);
      sum1 = fma(x[i + 1], y[i + 1], sum1);
      sum2 = fma(x[i + 2], y[i + 2], sum2);
      sum3 = fma(x[i + 3], y[i + 3], sum3);
    }
    return ScalarBlas.dot((sum0 + sum1) + (sum2 + sum3), x, i, 1, y, i, x.length - i);
  }

  /** Returns √(a² + b²) without overflow or underflow. */
  public static double hypot(double a, double b) {
    double sumOfSquares = a * a + b * b;
    return isSafeSquare(sumOfSquares) ? Math.sqrt(sumOfSquares) : StrictMath.hypot(a, b);
  }

  private static boolean isSafeSquare(double sumOfSquares) {
    return sumOfSquares > 0x1p-900 && sumOfSquares < 0x1p900;
  }

  /** Returns ‖x‖ without overflow or underflow. */
  public static double computeNorm(double[] x) {
    double sumOfSquares = dot(x, x);
    return isSafeSquare(sumOfSquares)
        ? Math.sqrt(sumOfSquares)
        : Arrays.stream(x).reduce(0, Norms::hypot);
  }

  /** Returns ‖a ∘ weights‖ for each row a, without overflow or underflow. */
  public static double[] computeWeightedNorms(RowMajorView rows, double[] weights) {
    double[] norms = new double[rows.getRowCount()];
    for (int i = 0; i < norms.length; i++) {
      double[] row = rows.getArray(i);
      int offset = rows.getOffset(i);
      double sumOfSquares = 0;
      for (int j = 0; j < weights.length; j++) {
        double term = row[offset + j] * weights[j];
        sumOfSquares = fma(term, term, sumOfSquares);
      }
      if (isSafeSquare(sumOfSquares)) {
        norms[i] = Math.sqrt(sumOfSquares);
      } else {
        for (int j = 0; j < weights.length; j++) {
          norms[i] =
              row[offset + j] == 0 || weights[j] == 0
                  ? norms[i]
                  : hypot(norms[i], row[offset + j] * weights[j]);
        }
      }
    }
    return norms;
  }

  /** Returns Σⱼ |aⱼ weights[j]| for each row a. */
  public static double[] computeWeightedAbsoluteSums(RowMajorView rows, double[] weights) {
    double[] sums = new double[rows.getRowCount()];
    for (int i = 0; i < sums.length; i++) {
      double[] row = rows.getArray(i);
      int offset = rows.getOffset(i);
      double sum = 0;
      for (int j = 0; j < weights.length; j++) {
        sum += Math.abs(row[offset + j] * weights[j]);
      }
      sums[i] = sum;
    }
    return sums;
  }
}
