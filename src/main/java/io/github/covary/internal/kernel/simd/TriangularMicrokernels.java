package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.THIRD_VECTOR_OFFSET;

import io.github.covary.internal.kernel.TrmmKernels;
import io.github.covary.internal.kernel.TrsmKernels;
import jdk.incubator.vector.DoubleVector;

/** Register tiles of a triangular solve or product. */
final class TriangularMicrokernels {
  private TriangularMicrokernels() {}

  /** Computes {@link TrsmKernels#trsmFourRows} for two vectors of lanes. */
  static void trsmTwoVectors(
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
    DoubleVector betaVector = DoubleVector.broadcast(DOUBLES, beta);
    DoubleVector c00 = DoubleVector.fromArray(DOUBLES, x, outOffset).mul(betaVector);
    DoubleVector c01 = DoubleVector.fromArray(DOUBLES, x, outOffset + LANES).mul(betaVector);
    DoubleVector c10 = DoubleVector.fromArray(DOUBLES, x, outOffset + TILE).mul(betaVector);
    DoubleVector c11 = DoubleVector.fromArray(DOUBLES, x, outOffset + TILE + LANES).mul(betaVector);
    DoubleVector c20 = DoubleVector.fromArray(DOUBLES, x, outOffset + 2 * TILE).mul(betaVector);
    DoubleVector c21 =
        DoubleVector.fromArray(DOUBLES, x, outOffset + 2 * TILE + LANES).mul(betaVector);
    DoubleVector c30 = DoubleVector.fromArray(DOUBLES, x, outOffset + 3 * TILE).mul(betaVector);
    DoubleVector c31 =
        DoubleVector.fromArray(DOUBLES, x, outOffset + 3 * TILE + LANES).mul(betaVector);
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset; i < diagonalOffset; i += TILE) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta + LANES);
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, a[i]);
      c00 = multiplier.fma(b0, c00);
      c01 = multiplier.fma(b1, c01);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      c10 = multiplier.fma(b0, c10);
      c11 = multiplier.fma(b1, c11);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      c20 = multiplier.fma(b0, c20);
      c21 = multiplier.fma(b1, c21);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      c30 = multiplier.fma(b0, c30);
      c31 = multiplier.fma(b1, c31);
    }
    DoubleVector s0 = DoubleVector.broadcast(DOUBLES, scales[scalesOffset]);
    c00 = c00.mul(s0);
    c01 = c01.mul(s0);
    c00.intoArray(x, outOffset);
    c01.intoArray(x, outOffset + LANES);
    DoubleVector a01 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 1]);
    c10 = a01.fma(c00, c10);
    c11 = a01.fma(c01, c11);
    DoubleVector s1 = DoubleVector.broadcast(DOUBLES, scales[scalesOffset + 1]);
    c10 = c10.mul(s1);
    c11 = c11.mul(s1);
    c10.intoArray(x, outOffset + TILE);
    c11.intoArray(x, outOffset + TILE + LANES);
    DoubleVector a02 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2]);
    c20 = a02.fma(c00, c20);
    c21 = a02.fma(c01, c21);
    DoubleVector a12 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 2]);
    c20 = a12.fma(c10, c20);
    c21 = a12.fma(c11, c21);
    DoubleVector s2 = DoubleVector.broadcast(DOUBLES, scales[scalesOffset + 2]);
    c20 = c20.mul(s2);
    c21 = c21.mul(s2);
    c20.intoArray(x, outOffset + 2 * TILE);
    c21.intoArray(x, outOffset + 2 * TILE + LANES);
    DoubleVector a03 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 3]);
    c30 = a03.fma(c00, c30);
    c31 = a03.fma(c01, c31);
    DoubleVector a13 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 3]);
    c30 = a13.fma(c10, c30);
    c31 = a13.fma(c11, c31);
    DoubleVector a23 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2 * TILE + 3]);
    c30 = a23.fma(c20, c30);
    c31 = a23.fma(c21, c31);
    DoubleVector s3 = DoubleVector.broadcast(DOUBLES, scales[scalesOffset + 3]);
    c30 = c30.mul(s3);
    c31 = c31.mul(s3);
    c30.intoArray(x, outOffset + 3 * TILE);
    c31.intoArray(x, outOffset + 3 * TILE + LANES);
  }

  /** Computes {@link TrsmKernels#trsmFourRows} for one vector of lanes. */
  static void trsmOneVector(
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
    DoubleVector c0 = DoubleVector.fromArray(DOUBLES, x, outOffset).mul(beta);
    DoubleVector c1 = DoubleVector.fromArray(DOUBLES, x, outOffset + TILE).mul(beta);
    DoubleVector c2 = DoubleVector.fromArray(DOUBLES, x, outOffset + 2 * TILE).mul(beta);
    DoubleVector c3 = DoubleVector.fromArray(DOUBLES, x, outOffset + 3 * TILE).mul(beta);
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset; i != diagonalOffset; i += TILE) {
      DoubleVector b = DoubleVector.fromArray(DOUBLES, x, i + indexDelta);
      c0 = DoubleVector.broadcast(DOUBLES, a[i]).fma(b, c0);
      c1 = DoubleVector.broadcast(DOUBLES, a[i + 1]).fma(b, c1);
      c2 = DoubleVector.broadcast(DOUBLES, a[i + 2]).fma(b, c2);
      c3 = DoubleVector.broadcast(DOUBLES, a[i + 3]).fma(b, c3);
    }
    c0 = c0.mul(scales[scalesOffset]);
    c1 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 1]).fma(c0, c1);
    c1 = c1.mul(scales[scalesOffset + 1]);
    c2 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2]).fma(c0, c2);
    c2 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 2]).fma(c1, c2);
    c2 = c2.mul(scales[scalesOffset + 2]);
    c3 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 3]).fma(c0, c3);
    c3 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 3]).fma(c1, c3);
    c3 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2 * TILE + 3]).fma(c2, c3);
    c3 = c3.mul(scales[scalesOffset + 3]);
    c0.intoArray(x, outOffset);
    c1.intoArray(x, outOffset + TILE);
    c2.intoArray(x, outOffset + 2 * TILE);
    c3.intoArray(x, outOffset + 3 * TILE);
  }

  /** Computes {@link TrmmKernels#trmmPanel} for four rows by two vectors. */
  static void trmmTwoVectors(double[] a, int aOffset, double[] x, int xOffset, int startRow) {
    int diagonalOffset = aOffset + startRow * TILE;
    int outOffset = xOffset + startRow * TILE;
    DoubleVector c00 = DoubleVector.zero(DOUBLES);
    DoubleVector c01 = c00;
    DoubleVector c10 = c00;
    DoubleVector c11 = c00;
    DoubleVector c20 = c00;
    DoubleVector c21 = c00;
    DoubleVector c30 = c00;
    DoubleVector c31 = c00;
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset; i < diagonalOffset; i += TILE) {
      DoubleVector b0 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta);
      DoubleVector b1 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta + LANES);
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, a[i]);
      c00 = multiplier.fma(b0, c00);
      c01 = multiplier.fma(b1, c01);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      c10 = multiplier.fma(b0, c10);
      c11 = multiplier.fma(b1, c11);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      c20 = multiplier.fma(b0, c20);
      c21 = multiplier.fma(b1, c21);
      multiplier = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      c30 = multiplier.fma(b0, c30);
      c31 = multiplier.fma(b1, c31);
    }
    DoubleVector x00 = DoubleVector.fromArray(DOUBLES, x, outOffset);
    DoubleVector x01 = DoubleVector.fromArray(DOUBLES, x, outOffset + LANES);
    DoubleVector a00 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset]);
    a00.fma(x00, c00).intoArray(x, outOffset);
    a00.fma(x01, c01).intoArray(x, outOffset + LANES);
    DoubleVector a01 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 1]);
    c10 = a01.fma(x00, c10);
    c11 = a01.fma(x01, c11);
    DoubleVector a02 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2]);
    c20 = a02.fma(x00, c20);
    c21 = a02.fma(x01, c21);
    DoubleVector a03 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 3]);
    c30 = a03.fma(x00, c30);
    c31 = a03.fma(x01, c31);
    DoubleVector x10 = DoubleVector.fromArray(DOUBLES, x, outOffset + TILE);
    DoubleVector x11 = DoubleVector.fromArray(DOUBLES, x, outOffset + TILE + LANES);
    DoubleVector a11 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 1]);
    a11.fma(x10, c10).intoArray(x, outOffset + TILE);
    a11.fma(x11, c11).intoArray(x, outOffset + TILE + LANES);
    DoubleVector a12 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 2]);
    c20 = a12.fma(x10, c20);
    c21 = a12.fma(x11, c21);
    DoubleVector a13 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + TILE + 3]);
    c30 = a13.fma(x10, c30);
    c31 = a13.fma(x11, c31);
    DoubleVector x20 = DoubleVector.fromArray(DOUBLES, x, outOffset + 2 * TILE);
    DoubleVector x21 = DoubleVector.fromArray(DOUBLES, x, outOffset + 2 * TILE + LANES);
    DoubleVector a22 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2 * TILE + 2]);
    a22.fma(x20, c20).intoArray(x, outOffset + 2 * TILE);
    a22.fma(x21, c21).intoArray(x, outOffset + 2 * TILE + LANES);
    DoubleVector a23 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 2 * TILE + 3]);
    c30 = a23.fma(x20, c30);
    c31 = a23.fma(x21, c31);
    DoubleVector x30 = DoubleVector.fromArray(DOUBLES, x, outOffset + 3 * TILE);
    DoubleVector x31 = DoubleVector.fromArray(DOUBLES, x, outOffset + 3 * TILE + LANES);
    DoubleVector a33 = DoubleVector.broadcast(DOUBLES, a[diagonalOffset + 3 * TILE + 3]);
    a33.fma(x30, c30).intoArray(x, outOffset + 3 * TILE);
    a33.fma(x31, c31).intoArray(x, outOffset + 3 * TILE + LANES);
  }

  /** Computes {@link TrmmKernels#trmvPanel} with the row panel's rows in at least four lanes. */
  static void trmvPanel(
      double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount) {
    DoubleVector c0 = DoubleVector.zero(DOUBLES);
    DoubleVector c1 = c0;
    DoubleVector c2 = c0;
    DoubleVector c3 = c0;
    for (int k = 0; k < startRow + rowCount; k++) {
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, x[xOffset + k]);
      c0 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE), c0);
      c1 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + LANES), c1);
      c2 =
          multiplier.fma(
              DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + THIRD_VECTOR_OFFSET), c2);
      c3 =
          multiplier.fma(
              DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + THIRD_VECTOR_OFFSET + LANES),
              c3);
    }
    int outOffset = xOffset + startRow;
    DoubleVector tail = c0;
    if (rowCount >= LANES) {
      c0.intoArray(x, outOffset);
      tail = c1;
    }
    if (rowCount >= 2 * LANES) {
      c1.intoArray(x, outOffset + LANES);
      tail = c2;
    }
    if (rowCount >= 3 * LANES) {
      c2.intoArray(x, outOffset + 2 * LANES);
      tail = c3;
    }
    if (rowCount == 4 * LANES) {
      c3.intoArray(x, outOffset + 3 * LANES);
    }
    int vectorEnd = rowCount & -LANES;
    for (int r = vectorEnd; r < rowCount; r++) {
      x[outOffset + r] = tail.lane(r - vectorEnd);
    }
  }
}
