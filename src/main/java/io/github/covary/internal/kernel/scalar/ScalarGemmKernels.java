package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GemmKernels;

/**
 * The scalar products. A microkernel has at most eight sums and six operands, which fit the 16
 * registers of x86-64. Its loop ends on {@code !=}, because C2 would otherwise unroll it until it
 * spills (JDK 25).
 */
public final class ScalarGemmKernels implements GemmKernels {
  @Override
  public void gemmTile(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount,
      double beta) {
    int r = 0;
    for (; r + 2 <= rowCount; r += 2) {
      for (int l = 0; l < laneCount; l += 4) {
        gemmTwoRows(a, aOffset + r, b, bOffset + l, depth, c, cOffset + r * TILE + l, beta);
      }
    }
    if (r < rowCount) {
      gemvPanel(a, aOffset + r, TILE, b, bOffset, depth, c, cOffset + r * TILE, beta, 1);
    }
  }

  @Override
  public void syrkTile(
      double[] a, int aOffset, int depth, double[] c, int cOffset, int rowCount, double beta) {
    int r = 0;
    for (; r + 2 <= rowCount; r += 2) {
      for (int l = r & -4; l < rowCount; l += 4) {
        gemmTwoRows(a, aOffset + r, a, aOffset + l, depth, c, cOffset + r * TILE + l, beta);
      }
    }
    if (r < rowCount) {
      int diagonalIndex = cOffset + r * TILE + r;
      c[diagonalIndex] =
          ScalarBlas.dot(
              c[diagonalIndex] * beta, a, aOffset + r, TILE, a, aOffset + r, TILE, depth);
    }
  }

  @Override
  public void gemvPanel(
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta,
      double resultScale) {
    for (int l = TILE - 4; l >= 0; l -= 4) {
      gemvFourLanes(a, aOffset, aStride, b, bOffset + l, depth, c, cOffset + l, beta, resultScale);
    }
  }

  /** Computes {@link #gemmTile} for two rows and four lanes. */
  static void gemmTwoRows(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta) {
    double c00 = c[cOffset] * beta;
    double c01 = c[cOffset + 1] * beta;
    double c02 = c[cOffset + 2] * beta;
    double c03 = c[cOffset + 3] * beta;
    double c10 = c[cOffset + TILE] * beta;
    double c11 = c[cOffset + TILE + 1] * beta;
    double c12 = c[cOffset + TILE + 2] * beta;
    double c13 = c[cOffset + TILE + 3] * beta;
    int indexDelta = bOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i != end; i += TILE) {
      double a0 = a[i];
      double a1 = a[i + 1];
      double b0 = b[i + indexDelta];
      double b1 = b[i + indexDelta + 1];
      double b2 = b[i + indexDelta + 2];
      double b3 = b[i + indexDelta + 3];
      c00 = fma(a0, b0, c00);
      c01 = fma(a0, b1, c01);
      c02 = fma(a0, b2, c02);
      c03 = fma(a0, b3, c03);
      c10 = fma(a1, b0, c10);
      c11 = fma(a1, b1, c11);
      c12 = fma(a1, b2, c12);
      c13 = fma(a1, b3, c13);
    }
    c[cOffset] = c00;
    c[cOffset + 1] = c01;
    c[cOffset + 2] = c02;
    c[cOffset + 3] = c03;
    c[cOffset + TILE] = c10;
    c[cOffset + TILE + 1] = c11;
    c[cOffset + TILE + 2] = c12;
    c[cOffset + TILE + 3] = c13;
  }

  /** Computes {@link #gemvPanel} for four lanes. */
  static void gemvFourLanes(
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta,
      double resultScale) {
    double c0 = c[cOffset] * beta;
    double c1 = c[cOffset + 1] * beta;
    double c2 = c[cOffset + 2] * beta;
    double c3 = c[cOffset + 3] * beta;
    for (int k = 0; k < depth; k++) {
      double multiplier = a[aOffset + k * aStride];
      int rowOffset = bOffset + k * TILE;
      c0 = fma(multiplier, b[rowOffset], c0);
      c1 = fma(multiplier, b[rowOffset + 1], c1);
      c2 = fma(multiplier, b[rowOffset + 2], c2);
      c3 = fma(multiplier, b[rowOffset + 3], c3);
    }
    c[cOffset] = c0 * resultScale;
    c[cOffset + 1] = c1 * resultScale;
    c[cOffset + 2] = c2 * resultScale;
    c[cOffset + 3] = c3 * resultScale;
  }
}
