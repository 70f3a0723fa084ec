package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.MixtureKernels;

/** The scalar mixture kernels. */
public final class ScalarMixtureKernels implements MixtureKernels {
  @Override
  public void centerRows(double[] x, int xOffset, double[] center, double[] out) {
    for (int r = 0; r < center.length; r++) {
      double shift = center[r];
      for (int l = 0; l < TILE; l++) {
        out[r * TILE + l] = x[xOffset + r * TILE + l] - shift;
      }
    }
  }

  @Override
  public void gatherCentered(
      double[] x,
      int[] indices,
      double[] scales,
      int from,
      int to,
      double[] center,
      double[] sums,
      int offset,
      double[] out) {
    for (int k = from; k < to; k++) {
      int source = indices[k] * TILE;
      double scale = scales[k];
      for (int l = 0; l < TILE; l++) {
        double entry = (x[source + l] - center[offset + l]) * scale;
        out[(k - from) * TILE + l] = entry;
        sums[offset + l] = fma(entry, scale, sums[offset + l]);
      }
    }
  }

  @Override
  public void addAffineSquares(
      double[] a,
      double[] bias,
      int startRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] sums,
      int sumsOffset) {
    for (int r = 0; r < rowCount; r++) {
      for (int l = 0; l < TILE; l += HALF_TILE) {
        addRowSquares(
            a, r, bias[startRow + r], x, xOffset + l, startRow + r + 1, sums, sumsOffset + l);
      }
    }
  }

  /** One row by HALF_TILE lanes, whose independent sums hide the FMA latency. */
  private static void addRowSquares(
      double[] a,
      int aOffset,
      double bias,
      double[] x,
      int xOffset,
      int depth,
      double[] sums,
      int sumsOffset) {
    double z0 = bias;
    double z1 = bias;
    double z2 = bias;
    double z3 = bias;
    double z4 = bias;
    double z5 = bias;
    double z6 = bias;
    double z7 = bias;
    for (int k = 0; k < depth * TILE; k += TILE) {
      double multiplier = a[aOffset + k];
      z0 = fma(multiplier, x[xOffset + k], z0);
      z1 = fma(multiplier, x[xOffset + k + 1], z1);
      z2 = fma(multiplier, x[xOffset + k + 2], z2);
      z3 = fma(multiplier, x[xOffset + k + 3], z3);
      z4 = fma(multiplier, x[xOffset + k + 4], z4);
      z5 = fma(multiplier, x[xOffset + k + 5], z5);
      z6 = fma(multiplier, x[xOffset + k + 6], z6);
      z7 = fma(multiplier, x[xOffset + k + 7], z7);
    }
    sums[sumsOffset] = fma(z0, z0, sums[sumsOffset]);
    sums[sumsOffset + 1] = fma(z1, z1, sums[sumsOffset + 1]);
    sums[sumsOffset + 2] = fma(z2, z2, sums[sumsOffset + 2]);
    sums[sumsOffset + 3] = fma(z3, z3, sums[sumsOffset + 3]);
    sums[sumsOffset + 4] = fma(z4, z4, sums[sumsOffset + 4]);
    sums[sumsOffset + 5] = fma(z5, z5, sums[sumsOffset + 5]);
    sums[sumsOffset + 6] = fma(z6, z6, sums[sumsOffset + 6]);
    sums[sumsOffset + 7] = fma(z7, z7, sums[sumsOffset + 7]);
  }

  @Override
  public void convertToLogTerms(double constant, double[] terms, double[] maxima, int length) {
    for (int i = 0; i < length; i++) {
      terms[i] = constant - 0.5 * terms[i];
      maxima[i] = Math.max(maxima[i], terms[i]);
    }
  }

  @Override
  public void sqrtElements(double[] x, int length) {
    for (int i = 0; i < length; i++) {
      x[i] = Math.sqrt(x[i]);
    }
  }
}
