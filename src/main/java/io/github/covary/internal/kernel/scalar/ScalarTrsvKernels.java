package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.TrsvKernels;

/** The scalar solves for one vector. */
public final class ScalarTrsvKernels implements TrsvKernels {
  private static final ScalarGemmKernels GEMM = new ScalarGemmKernels();

  @Override
  public double trsvPanel(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      int rowCount,
      double sumOfSquares) {
    if (solvedRowCount > 0) {
      GEMM.gemvPanel(x, xOffset, 1, a, aOffset, solvedRowCount, x, xOffset + solvedRowCount, 1, 1);
    }
    return ScalarBlas.trsv(
        a,
        aOffset + solvedRowCount * TILE,
        scales,
        scalesOffset,
        x,
        xOffset + solvedRowCount,
        rowCount,
        sumOfSquares);
  }

  /** The partial sums stay in local variables, and move down by one after each column. */
  @Override
  public double trsvSquaredNorm(
      double[] a, double[] scales, double[] x, int xOffset, double[] shift) {
    int n = shift.length;
    double c0 = loadShifted(x, xOffset, shift, 0);
    double c1 = loadShifted(x, xOffset, shift, 1);
    double c2 = loadShifted(x, xOffset, shift, 2);
    double c3 = loadShifted(x, xOffset, shift, 3);
    double c4 = loadShifted(x, xOffset, shift, 4);
    double c5 = loadShifted(x, xOffset, shift, 5);
    double c6 = loadShifted(x, xOffset, shift, 6);
    double c7 = loadShifted(x, xOffset, shift, 7);
    double sum = 0;
    int r = 0;
    int diagonalIndex = 0;
    if (n > HALF_TILE) {
      double c8 = loadShifted(x, xOffset, shift, 8);
      double c9 = loadShifted(x, xOffset, shift, 9);
      double c10 = loadShifted(x, xOffset, shift, 10);
      double c11 = loadShifted(x, xOffset, shift, 11);
      double c12 = loadShifted(x, xOffset, shift, 12);
      double c13 = loadShifted(x, xOffset, shift, 13);
      double c14 = loadShifted(x, xOffset, shift, 14);
      double c15 = loadShifted(x, xOffset, shift, 15);
      for (; diagonalIndex != (n - HALF_TILE) * (TILE + 1); diagonalIndex += TILE + 1) {
        double z = c0 * scales[r++];
        sum = fma(z, z, sum);
        c0 = fma(a[diagonalIndex + 1], z, c1);
        c1 = fma(a[diagonalIndex + 2], z, c2);
        c2 = fma(a[diagonalIndex + 3], z, c3);
        c3 = fma(a[diagonalIndex + 4], z, c4);
        c4 = fma(a[diagonalIndex + 5], z, c5);
        c5 = fma(a[diagonalIndex + 6], z, c6);
        c6 = fma(a[diagonalIndex + 7], z, c7);
        c7 = fma(a[diagonalIndex + 8], z, c8);
        c8 = fma(a[diagonalIndex + 9], z, c9);
        c9 = fma(a[diagonalIndex + 10], z, c10);
        c10 = fma(a[diagonalIndex + 11], z, c11);
        c11 = fma(a[diagonalIndex + 12], z, c12);
        c12 = fma(a[diagonalIndex + 13], z, c13);
        c13 = fma(a[diagonalIndex + 14], z, c14);
        c14 = fma(a[diagonalIndex + 15], z, c15);
      }
    }
    for (; diagonalIndex != (n - 1) * (TILE + 1); diagonalIndex += TILE + 1) {
      double z = c0 * scales[r++];
      sum = fma(z, z, sum);
      c0 = fma(a[diagonalIndex + 1], z, c1);
      c1 = fma(a[diagonalIndex + 2], z, c2);
      c2 = fma(a[diagonalIndex + 3], z, c3);
      c3 = fma(a[diagonalIndex + 4], z, c4);
      c4 = fma(a[diagonalIndex + 5], z, c5);
      c5 = fma(a[diagonalIndex + 6], z, c6);
      c6 = fma(a[diagonalIndex + 7], z, c7);
    }
    double z = c0 * scales[r];
    return fma(z, z, sum);
  }

  private static double loadShifted(double[] x, int xOffset, double[] shift, int i) {
    return i < shift.length ? x[xOffset + i] - shift[i] : 0;
  }
}
