package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.THIRD_VECTOR_OFFSET;

import io.github.covary.internal.kernel.GemmKernels;
import jdk.incubator.vector.DoubleVector;

/**
 * Register tiles: a few rows by two vectors unless stated otherwise, whose sums stay in registers.
 */
final class GemmMicrokernels {
  private GemmMicrokernels() {}

  /**
   * Sets c[r] = beta c[r] + Σₖ a[k][r] b[k] for four rows. With any more live values, C2 spills
   * inside the loop (JDK 25).
   */
  static void gemmFourRows(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta) {
    DoubleVector betaVector = DoubleVector.broadcast(DOUBLES, beta);
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, c, cOffset).mul(betaVector);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES).mul(betaVector);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE).mul(betaVector);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE + LANES).mul(betaVector);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE).mul(betaVector);
    DoubleVector c21 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE + LANES).mul(betaVector);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE).mul(betaVector);
    DoubleVector c31 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE + LANES).mul(betaVector);
    // One induction variable for both operands minimizes address arithmetic.
    int indexDelta = bOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i < end; i += TILE) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[i]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
    }
    c00.intoArray(c, cOffset);
    c01.intoArray(c, cOffset + LANES);
    c10.intoArray(c, cOffset + TILE);
    c11.intoArray(c, cOffset + TILE + LANES);
    c20.intoArray(c, cOffset + 2 * TILE);
    c21.intoArray(c, cOffset + 2 * TILE + LANES);
    c30.intoArray(c, cOffset + 3 * TILE);
    c31.intoArray(c, cOffset + 3 * TILE + LANES);
  }

  /**
   * Computes {@link #gemmFourRows} for six rows, whose twelve sums keep the FMA units busy after a
   * cache miss. The two exits are never taken: they stop C2 from loading all six multipliers first,
   * which spills (JDK 25).
   */
  static void gemmSixRows(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta) {
    DoubleVector betaVector = DoubleVector.broadcast(DOUBLES, beta);
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, c, cOffset).mul(betaVector);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES).mul(betaVector);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE).mul(betaVector);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE + LANES).mul(betaVector);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE).mul(betaVector);
    DoubleVector c21 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE + LANES).mul(betaVector);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE).mul(betaVector);
    DoubleVector c31 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE + LANES).mul(betaVector);
    DoubleVector c40 = DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE).mul(betaVector);
    DoubleVector c41 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE + LANES).mul(betaVector);
    DoubleVector c50 = DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE).mul(betaVector);
    DoubleVector c51 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE + LANES).mul(betaVector);
    int indexDelta = bOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i < end; i += TILE) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[i]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      if (i == -TILE) {
        break;
      }
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
      if (i == -2 * TILE) {
        break;
      }
      DoubleVector a4 = DoubleVector.broadcast(DOUBLES, a[i + 4]);
      c40 = a4.fma(b0, c40);
      c41 = a4.fma(b1, c41);
      DoubleVector a5 = DoubleVector.broadcast(DOUBLES, a[i + 5]);
      c50 = a5.fma(b0, c50);
      c51 = a5.fma(b1, c51);
    }
    c00.intoArray(c, cOffset);
    c01.intoArray(c, cOffset + LANES);
    c10.intoArray(c, cOffset + TILE);
    c11.intoArray(c, cOffset + TILE + LANES);
    c20.intoArray(c, cOffset + 2 * TILE);
    c21.intoArray(c, cOffset + 2 * TILE + LANES);
    c30.intoArray(c, cOffset + 3 * TILE);
    c31.intoArray(c, cOffset + 3 * TILE + LANES);
    c40.intoArray(c, cOffset + 4 * TILE);
    c41.intoArray(c, cOffset + 4 * TILE + LANES);
    c50.intoArray(c, cOffset + 5 * TILE);
    c51.intoArray(c, cOffset + 5 * TILE + LANES);
  }

  /** Adds Σₖ a[k][r] b[k] to c[r] for eight rows, which needs the 32 registers of AVX-512. */
  static void gemmEightRows(
      double[] a, int aOffset, double[] b, int bOffset, int depth, double[] c, int cOffset) {
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, c, cOffset);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE + LANES);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE);
    DoubleVector c21 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE + LANES);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE);
    DoubleVector c31 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE + LANES);
    DoubleVector c40 = DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE);
    DoubleVector c41 = DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE + LANES);
    DoubleVector c50 = DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE);
    DoubleVector c51 = DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE + LANES);
    DoubleVector c60 = DoubleVector.fromArray(DOUBLES, c, cOffset + 6 * TILE);
    DoubleVector c61 = DoubleVector.fromArray(DOUBLES, c, cOffset + 6 * TILE + LANES);
    DoubleVector c70 = DoubleVector.fromArray(DOUBLES, c, cOffset + 7 * TILE);
    DoubleVector c71 = DoubleVector.fromArray(DOUBLES, c, cOffset + 7 * TILE + LANES);
    int indexDelta = bOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i < end; i += TILE) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, b, i + indexDelta + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[i]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
      DoubleVector a4 = DoubleVector.broadcast(DOUBLES, a[i + 4]);
      c40 = a4.fma(b0, c40);
      c41 = a4.fma(b1, c41);
      DoubleVector a5 = DoubleVector.broadcast(DOUBLES, a[i + 5]);
      c50 = a5.fma(b0, c50);
      c51 = a5.fma(b1, c51);
      DoubleVector a6 = DoubleVector.broadcast(DOUBLES, a[i + 6]);
      c60 = a6.fma(b0, c60);
      c61 = a6.fma(b1, c61);
      DoubleVector a7 = DoubleVector.broadcast(DOUBLES, a[i + 7]);
      c70 = a7.fma(b0, c70);
      c71 = a7.fma(b1, c71);
    }
    c00.intoArray(c, cOffset);
    c01.intoArray(c, cOffset + LANES);
    c10.intoArray(c, cOffset + TILE);
    c11.intoArray(c, cOffset + TILE + LANES);
    c20.intoArray(c, cOffset + 2 * TILE);
    c21.intoArray(c, cOffset + 2 * TILE + LANES);
    c30.intoArray(c, cOffset + 3 * TILE);
    c31.intoArray(c, cOffset + 3 * TILE + LANES);
    c40.intoArray(c, cOffset + 4 * TILE);
    c41.intoArray(c, cOffset + 4 * TILE + LANES);
    c50.intoArray(c, cOffset + 5 * TILE);
    c51.intoArray(c, cOffset + 5 * TILE + LANES);
    c60.intoArray(c, cOffset + 6 * TILE);
    c61.intoArray(c, cOffset + 6 * TILE + LANES);
    c70.intoArray(c, cOffset + 7 * TILE);
    c71.intoArray(c, cOffset + 7 * TILE + LANES);
  }

  /**
   * Adds Σₖ a[r][k] b[k] to c[r] for four rows. It is a separate kernel because C2 keeps the bounds
   * checks of a loop with variable strides (JDK 25).
   */
  static void gemmTransposedFourRows(
      double[] a, int aOffset, double[] b, int bOffset, int depth, double[] c, int cOffset) {
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, c, cOffset);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE + LANES);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE);
    DoubleVector c21 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE + LANES);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE);
    DoubleVector c31 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE + LANES);
    for (int k = 0; k < depth; k++) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[aOffset + k]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + TILE]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 2 * TILE]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 3 * TILE]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
    }
    c00.intoArray(c, cOffset);
    c01.intoArray(c, cOffset + LANES);
    c10.intoArray(c, cOffset + TILE);
    c11.intoArray(c, cOffset + TILE + LANES);
    c20.intoArray(c, cOffset + 2 * TILE);
    c21.intoArray(c, cOffset + 2 * TILE + LANES);
    c30.intoArray(c, cOffset + 3 * TILE);
    c31.intoArray(c, cOffset + 3 * TILE + LANES);
  }

  /**
   * Computes {@link #gemmTransposedFourRows} for six rows, with exits like those of {@link
   * #gemmSixRows}.
   */
  static void gemmTransposedSixRows(
      double[] a, int aOffset, double[] b, int bOffset, int depth, double[] c, int cOffset) {
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, c, cOffset);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE + LANES);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE);
    DoubleVector c21 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE + LANES);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE);
    DoubleVector c31 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE + LANES);
    DoubleVector c40 = DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE);
    DoubleVector c41 = DoubleVector.fromArray(DOUBLES, c, cOffset + 4 * TILE + LANES);
    DoubleVector c50 = DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE);
    DoubleVector c51 = DoubleVector.fromArray(DOUBLES, c, cOffset + 5 * TILE + LANES);
    for (int k = 0; k < depth; k++) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[aOffset + k]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + TILE]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      if (k == ~aOffset) {
        break;
      }
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 2 * TILE]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 3 * TILE]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
      if (k == ~bOffset) {
        break;
      }
      DoubleVector a4 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 4 * TILE]);
      c40 = a4.fma(b0, c40);
      c41 = a4.fma(b1, c41);
      DoubleVector a5 = DoubleVector.broadcast(DOUBLES, a[aOffset + k + 5 * TILE]);
      c50 = a5.fma(b0, c50);
      c51 = a5.fma(b1, c51);
    }
    c00.intoArray(c, cOffset);
    c01.intoArray(c, cOffset + LANES);
    c10.intoArray(c, cOffset + TILE);
    c11.intoArray(c, cOffset + TILE + LANES);
    c20.intoArray(c, cOffset + 2 * TILE);
    c21.intoArray(c, cOffset + 2 * TILE + LANES);
    c30.intoArray(c, cOffset + 3 * TILE);
    c31.intoArray(c, cOffset + 3 * TILE + LANES);
    c40.intoArray(c, cOffset + 4 * TILE);
    c41.intoArray(c, cOffset + 4 * TILE + LANES);
    c50.intoArray(c, cOffset + 5 * TILE);
    c51.intoArray(c, cOffset + 5 * TILE + LANES);
  }

  /** Computes {@link GemmKernels#syrkTile} for four rows by one vector of at least four lanes. */
  static void syrkFourRows(
      double[] a, int aOffset, int depth, double[] c, int cOffset, double beta) {
    DoubleVector c0 = DoubleVector.fromArray(DOUBLES, c, cOffset).mul(beta);
    DoubleVector c1 = DoubleVector.fromArray(DOUBLES, c, cOffset + TILE).mul(beta);
    DoubleVector c2 = DoubleVector.fromArray(DOUBLES, c, cOffset + 2 * TILE).mul(beta);
    DoubleVector c3 = DoubleVector.fromArray(DOUBLES, c, cOffset + 3 * TILE).mul(beta);
    for (int i = aOffset, end = aOffset + depth * TILE; i != end; i += TILE) {
      DoubleVector column = DoubleVector.fromArray(DOUBLES, a, i);
      c0 = DoubleVector.broadcast(DOUBLES, a[i]).fma(column, c0);
      c1 = DoubleVector.broadcast(DOUBLES, a[i + 1]).fma(column, c1);
      c2 = DoubleVector.broadcast(DOUBLES, a[i + 2]).fma(column, c2);
      c3 = DoubleVector.broadcast(DOUBLES, a[i + 3]).fma(column, c3);
    }
    c0.intoArray(c, cOffset);
    c1.intoArray(c, cOffset + TILE);
    c2.intoArray(c, cOffset + 2 * TILE);
    c3.intoArray(c, cOffset + 3 * TILE);
  }

  /**
   * Computes {@link GemmKernels#gemvPanel} for four vectors, whose independent sums hide the FMA
   * latency.
   */
  static void gemvFourVectors(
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
    DoubleVector betaVector = DoubleVector.broadcast(DOUBLES, beta);
    DoubleVector c0 = DoubleVector.fromArray(DOUBLES, c, cOffset).mul(betaVector);
    DoubleVector c1 = DoubleVector.fromArray(DOUBLES, c, cOffset + LANES).mul(betaVector);
    DoubleVector c2 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + THIRD_VECTOR_OFFSET).mul(betaVector);
    DoubleVector c3 =
        DoubleVector.fromArray(DOUBLES, c, cOffset + THIRD_VECTOR_OFFSET + LANES).mul(betaVector);
    for (int k = 0; k < depth; k++) {
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, a[aOffset + k * aStride]);
      c0 = multiplier.fma(DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE), c0);
      c1 = multiplier.fma(DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE + LANES), c1);
      c2 =
          multiplier.fma(
              DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE + THIRD_VECTOR_OFFSET), c2);
      c3 =
          multiplier.fma(
              DoubleVector.fromArray(DOUBLES, b, bOffset + k * TILE + THIRD_VECTOR_OFFSET + LANES),
              c3);
    }
    DoubleVector scale = DoubleVector.broadcast(DOUBLES, resultScale);
    c0 = c0.mul(scale);
    c1 = c1.mul(scale);
    c2 = c2.mul(scale);
    c3 = c3.mul(scale);
    c0.intoArray(c, cOffset);
    c1.intoArray(c, cOffset + LANES);
    c2.intoArray(c, cOffset + THIRD_VECTOR_OFFSET);
    c3.intoArray(c, cOffset + THIRD_VECTOR_OFFSET + LANES);
  }
}
