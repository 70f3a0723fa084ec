package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.InterleavedKernels;
import java.util.Arrays;

/** The scalar kernels for one matrix per lane. The inner loops run over the independent lanes. */
public final class ScalarInterleavedKernels implements InterleavedKernels {
  /** A product that starts from this is exactly 0 once the unscaled product has been subnormal. */
  public static final double UNDERFLOW_GUARD = 0x1p-54;

  @Override
  public void factorize(double[] a, int n, double[] margins, double[] lower, double[] ratios) {
    Arrays.fill(ratios, 0, TILE, 1);
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      int end = column + (n - j) * TILE;
      Arrays.fill(lower, column, end, 0);
      for (int k = 0, left = j * TILE; k < j; left += (n - ++k) * TILE) {
        addScaledRows(lower, left, lower, left, lower, column, n - j);
      }
      for (int l = 0; l < TILE; l++) {
        double root = Math.sqrt(a[column + l] - lower[column + l]);
        double reciprocal = 1 / root;
        ratios[l] *= (a[column + l] + margins[j * TILE + l]) * reciprocal * reciprocal;
        lower[column + l] = root;
        ratios[TILE + l] = reciprocal;
      }
      for (int i = column + TILE; i < end; i++) {
        lower[i] = (a[i] - lower[i]) * ratios[TILE + (i & (TILE - 1))];
      }
    }
  }

  @Override
  public void solveLower(double[] lower, int lowerOffset, int n, double[] x, int xOffset) {
    for (int i = 0; i < n; i++) {
      for (int l = 0; l < TILE; l++) {
        double sum = 0;
        int entry = lowerOffset + i * TILE + l;
        for (int k = 0; k < i; entry += (n - ++k) * TILE) {
          sum = fma(lower[entry], x[xOffset + k * TILE + l], sum);
        }
        x[xOffset + i * TILE + l] = (x[xOffset + i * TILE + l] - sum) / lower[entry];
      }
    }
  }

  @Override
  public void computeSharedDistance(
      double[] point,
      int pointOffset,
      double[] means,
      double[] lower,
      double[] reciprocals,
      int n,
      double[] work,
      double[] out,
      int outOffset) {
    Arrays.fill(work, 0, n * TILE, 0);
    Arrays.fill(out, outOffset, outOffset + TILE, 0);
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      for (int l = 0, i = j * TILE; l < TILE; l++, i++) {
        work[i] = (point[pointOffset + j] - means[i] - work[i]) * reciprocals[i];
        out[outOffset + l] = fma(work[i], work[i], out[outOffset + l]);
      }
      addScaledRows(lower, column + TILE, work, j * TILE, work, (j + 1) * TILE, n - j - 1);
    }
  }

  @Override
  public void addLowerProduct(double[] lower, int n, double[] x, double[] out) {
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      addScaledRows(lower, column, x, j * TILE, out, j * TILE, n - j);
    }
  }

  @Override
  public void multiplyDiagonal(double[] lower, int n, double[] out) {
    for (int l = 0; l < TILE; l++) {
      double product = 1;
      double guard = UNDERFLOW_GUARD;
      for (int j = 0, entry = l; j < n; entry += (n - j++) * TILE) {
        product *= lower[entry];
        guard *= lower[entry];
      }
      out[l] = product + 0 / guard;
    }
  }

  @Override
  public void multiplyShared(
      double[] a,
      int aOffset,
      int aStride,
      int rowCount,
      double[] x,
      int xOffset,
      int length,
      double[] out,
      int outOffset) {
    for (int r = 0; r < rowCount; r++) {
      int row = outOffset + r * TILE;
      Arrays.fill(out, row, row + TILE, 0);
      for (int k = 0; k < length; k++) {
        double multiplier = a[aOffset + r * aStride + k];
        for (int l = 0; l < TILE; l++) {
          out[row + l] = fma(x[xOffset + k * TILE + l], multiplier, out[row + l]);
        }
      }
    }
  }

  @Override
  public void addGram(double[] m, int n, int columnCount, double[] q, double[] out) {
    for (int row = 0; row < n * (n + 1) / 2; row++) {
      Arrays.fill(out, row * TILE, (row + 1) * TILE, q[row]);
    }
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      for (int k = 0; k < columnCount; k++) {
        addScaledRows(m, (k * n + j) * TILE, m, (k * n + j) * TILE, out, column, n - j);
      }
    }
  }

  @Override
  public void applyObservation(
      double[] h,
      int hOffset,
      int n,
      double[] innovation,
      int innovationOffset,
      double[] prior,
      double[] posterior,
      double[] shift,
      double[] evidence,
      double[] work) {
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      multiplyShared(h, hOffset + j, 0, 1, prior, column, n - j, work, 3 * j * TILE);
    }
    int weightRow = 3 * n * TILE;
    multiplyShared(h, hOffset, 0, 1, shift, 0, n, work, weightRow);
    for (int l = 0; l < TILE; l++) {
      double variance = 1;
      double stddev = 1;
      for (int index = weightRow - 3 * TILE + l; index >= 0; index -= 3 * TILE) {
        double f = work[index];
        double nextVariance = fma(f, f, variance);
        double nextStddev = Math.sqrt(nextVariance);
        double reciprocal = 1 / (stddev * nextStddev);
        work[index + TILE] = variance * reciprocal;
        work[index + 2 * TILE] = -(f * reciprocal);
        variance = nextVariance;
        stddev = nextStddev;
      }
      double residual = innovation[innovationOffset + l] - work[weightRow + l];
      work[weightRow + l] = residual / variance;
      evidence[l] = fma(residual, work[weightRow + l], evidence[l]);
      evidence[TILE + l] *= stddev;
    }
    rotateRows(n, prior, posterior, shift, work);
  }

  private static void rotateRows(
      int n, double[] prior, double[] posterior, double[] shift, double[] work) {
    for (int i = 0, diagonal = 0; i < n; diagonal += (n - i++) * TILE) {
      for (int l = 0; l < TILE; l++) {
        double gain = 0;
        for (int j = i, index = diagonal + l; j >= 0; index -= (n - j--) * TILE) {
          double entry = prior[index];
          int coefficients = 3 * j * TILE + l;
          posterior[index] =
              fma(entry, work[coefficients + TILE], gain * work[coefficients + 2 * TILE]);
          gain = fma(entry, work[coefficients], gain);
        }
        shift[i * TILE + l] = fma(gain, work[3 * n * TILE + l], shift[i * TILE + l]);
      }
    }
  }

  /** Adds x[r] scales[0] to out[r]. */
  private static void addScaledRows(
      double[] x,
      int xOffset,
      double[] scales,
      int scalesOffset,
      double[] out,
      int outOffset,
      int rowCount) {
    for (int l = 0; l < TILE; l++) {
      double scale = scales[scalesOffset + l];
      for (int i = l, end = l + rowCount * TILE; i != end; i += TILE) {
        out[outOffset + i] = fma(x[xOffset + i], scale, out[outOffset + i]);
      }
    }
  }
}
