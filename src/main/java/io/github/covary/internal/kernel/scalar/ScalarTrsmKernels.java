package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.TrsmKernels;

/**
 * The scalar solves. The microkernels follow the register budget and loop form of {@link
 * ScalarGemmKernels}.
 */
public final class ScalarTrsmKernels implements TrsmKernels {

  @Override
  public void trsmFourRows(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      int laneCount,
      double beta) {
    for (int l = 0; l < laneCount; l += 2) {
      trsmTwoLanes(a, aOffset, scales, scalesOffset, x, xOffset + l, solvedRowCount, beta);
    }
  }

  /** Computes {@link #trsmFourRows} for two lanes. */
  private static void trsmTwoLanes(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      double beta) {
    int diagonalOffset = aOffset + solvedRowCount * TILE;
    int outOffset = xOffset + solvedRowCount * TILE;
    double c00 = x[outOffset] * beta;
    double c01 = x[outOffset + 1] * beta;
    double c10 = x[outOffset + TILE] * beta;
    double c11 = x[outOffset + TILE + 1] * beta;
    double c20 = x[outOffset + 2 * TILE] * beta;
    double c21 = x[outOffset + 2 * TILE + 1] * beta;
    double c30 = x[outOffset + 3 * TILE] * beta;
    double c31 = x[outOffset + 3 * TILE + 1] * beta;
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset; i != diagonalOffset; i += TILE) {
      double b0 = x[i + indexDelta];
      double b1 = x[i + indexDelta + 1];
      c00 = fma(a[i], b0, c00);
      c01 = fma(a[i], b1, c01);
      c10 = fma(a[i + 1], b0, c10);
      c11 = fma(a[i + 1], b1, c11);
      c20 = fma(a[i + 2], b0, c20);
      c21 = fma(a[i + 2], b1, c21);
      c30 = fma(a[i + 3], b0, c30);
      c31 = fma(a[i + 3], b1, c31);
    }
    c00 *= scales[scalesOffset];
    c01 *= scales[scalesOffset];
    c10 = fma(a[diagonalOffset + 1], c00, c10) * scales[scalesOffset + 1];
    c11 = fma(a[diagonalOffset + 1], c01, c11) * scales[scalesOffset + 1];
    c20 =
        fma(a[diagonalOffset + TILE + 2], c10, fma(a[diagonalOffset + 2], c00, c20))
            * scales[scalesOffset + 2];
    c21 =
        fma(a[diagonalOffset + TILE + 2], c11, fma(a[diagonalOffset + 2], c01, c21))
            * scales[scalesOffset + 2];
    c30 = fma(a[diagonalOffset + TILE + 3], c10, fma(a[diagonalOffset + 3], c00, c30));
    c31 = fma(a[diagonalOffset + TILE + 3], c11, fma(a[diagonalOffset + 3], c01, c31));
    c30 = fma(a[diagonalOffset + 2 * TILE + 3], c20, c30) * scales[scalesOffset + 3];
    c31 = fma(a[diagonalOffset + 2 * TILE + 3], c21, c31) * scales[scalesOffset + 3];
    x[outOffset] = c00;
    x[outOffset + 1] = c01;
    x[outOffset + TILE] = c10;
    x[outOffset + TILE + 1] = c11;
    x[outOffset + 2 * TILE] = c20;
    x[outOffset + 2 * TILE + 1] = c21;
    x[outOffset + 3 * TILE] = c30;
    x[outOffset + 3 * TILE + 1] = c31;
  }
}
