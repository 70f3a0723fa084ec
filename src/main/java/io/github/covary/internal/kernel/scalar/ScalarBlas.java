package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.PackingKernels;
import io.github.covary.internal.kernel.RankUpdateKernels;
import io.github.covary.internal.kernel.TrsvKernels;

/** Scalar routines for one vector, which give the bits that it would get in a panel. */
public final class ScalarBlas {
  /** Up to this dimension, scalar code is faster than filling a row of lanes. */
  public static final int MAX_UNROLLED_DIMENSION = 4;

  private ScalarBlas() {}

  /** Returns initialSum + Σₖ a[aOffset + k aStride] b[bOffset + k], in ascending order of k. */
  public static double dot(
      double initialSum, double[] a, int aOffset, int aStride, double[] b, int bOffset, int depth) {
    return dot(initialSum, a, aOffset, aStride, b, bOffset, 1, depth);
  }

  /**
   * Returns initialSum + Σₖ a[aOffset + k aStride] b[bOffset + k bStride], in ascending order of k.
   */
  public static double dot(
      double initialSum,
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int bStride,
      int depth) {
    double sum = initialSum;
    for (int i = aOffset, j = bOffset, end = aOffset + depth * aStride;
        i != end;
        i += aStride, j += bStride) {
      sum = fma(a[i], b[j], sum);
    }
    return sum;
  }

  /**
   * Computes {@link RankUpdateKernels#gemmTransposedPanel} for one vector. Four independent sums
   * hide the FMA latency.
   */
  public static void gemvTransposed(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount) {
    int r = 0;
    for (; r + 4 <= rowCount; r += 4) {
      int rowOffset = aOffset + r * TILE;
      double c0 = c[cOffset + r];
      double c1 = c[cOffset + r + 1];
      double c2 = c[cOffset + r + 2];
      double c3 = c[cOffset + r + 3];
      int k = 0;
      for (; k != (depth & -2); k += 2) {
        int i = rowOffset + k;
        double b0 = b[bOffset + k];
        double b1 = b[bOffset + k + 1];
        c0 = fma(a[i + 1], b1, fma(a[i], b0, c0));
        c1 = fma(a[i + TILE + 1], b1, fma(a[i + TILE], b0, c1));
        c2 = fma(a[i + 2 * TILE + 1], b1, fma(a[i + 2 * TILE], b0, c2));
        c3 = fma(a[i + 3 * TILE + 1], b1, fma(a[i + 3 * TILE], b0, c3));
      }
      if (k < depth) {
        double multiplier = b[bOffset + k];
        c0 = fma(a[rowOffset + k], multiplier, c0);
        c1 = fma(a[rowOffset + k + TILE], multiplier, c1);
        c2 = fma(a[rowOffset + k + 2 * TILE], multiplier, c2);
        c3 = fma(a[rowOffset + k + 3 * TILE], multiplier, c3);
      }
      c[cOffset + r] = c0;
      c[cOffset + r + 1] = c1;
      c[cOffset + r + 2] = c2;
      c[cOffset + r + 3] = c3;
    }
    for (; r < rowCount; r++) {
      c[cOffset + r] = dot(c[cOffset + r], a, aOffset + r * TILE, 1, b, bOffset, depth);
    }
  }

  /**
   * Computes {@link TrsvKernels#trsvPanel} with no solved rows, and writes only {@code rowCount}
   * entries.
   *
   * @return {@code sumOfSquares} plus the squares of the new entries
   */
  public static double trsv(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int rowCount,
      double sumOfSquares) {
    double sum = sumOfSquares;
    int r = 0;
    for (; r != (rowCount & -4); r += 4) {
      int outOffset = xOffset + r;
      double x0 = x[outOffset];
      double x1 = x[outOffset + 1];
      double x2 = x[outOffset + 2];
      double x3 = x[outOffset + 3];
      int index = aOffset + r;
      for (int k = xOffset; k != outOffset; k += 2, index += 2 * TILE) {
        x0 = fma(a[index + TILE], x[k + 1], fma(a[index], x[k], x0));
        x1 = fma(a[index + TILE + 1], x[k + 1], fma(a[index + 1], x[k], x1));
        x2 = fma(a[index + TILE + 2], x[k + 1], fma(a[index + 2], x[k], x2));
        x3 = fma(a[index + TILE + 3], x[k + 1], fma(a[index + 3], x[k], x3));
      }
      x0 *= scales[scalesOffset + r];
      x1 = fma(a[index + 1], x0, x1) * scales[scalesOffset + r + 1];
      x2 = fma(a[index + TILE + 2], x1, fma(a[index + 2], x0, x2)) * scales[scalesOffset + r + 2];
      x3 = fma(a[index + TILE + 3], x1, fma(a[index + 3], x0, x3));
      x3 = fma(a[index + 2 * TILE + 3], x2, x3) * scales[scalesOffset + r + 3];
      x[outOffset] = x0;
      x[outOffset + 1] = x1;
      x[outOffset + 2] = x2;
      x[outOffset + 3] = x3;
      sum = fma(x3, x3, fma(x2, x2, fma(x1, x1, fma(x0, x0, sum))));
    }
    for (; r < rowCount; r++) {
      double entry =
          dot(x[xOffset + r], a, aOffset + r, TILE, x, xOffset, r) * scales[scalesOffset + r];
      x[xOffset + r] = entry;
      sum = fma(entry, entry, sum);
    }
    return sum;
  }

  /** Computes {@link PackingKernels#packPanel} for one point. */
  public static void packPoint(
      double[] point, int pointOffset, double[] shift, int n, double[] panel, int panelOffset) {
    for (int j = 0, i = panelOffset, end = panelOffset + n * TILE; i != end; j++, i += TILE) {
      panel[i] = point[pointOffset + j] - shift[j];
    }
  }

  /**
   * Returns the dot product of HALF_TILE entries, summed pairwise to shorten the dependency chain.
   */
  public static double dotHalfTile(double[] a, int aOffset, double[] b, int bOffset) {
    return dotFour(a, aOffset, b, bOffset) + dotFour(a, aOffset + 4, b, bOffset + 4);
  }

  private static double dotFour(double[] a, int aOffset, double[] b, int bOffset) {
    return fma(a[aOffset], b[bOffset], a[aOffset + 1] * b[bOffset + 1])
        + fma(a[aOffset + 2], b[bOffset + 2], a[aOffset + 3] * b[bOffset + 3]);
  }
}
