package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;

import io.github.covary.internal.kernel.TrsvKernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import jdk.incubator.vector.DoubleVector;

/** Forward substitution for one vector, with the row panel's rows in the lanes. */
final class TrsvMicrokernels {
  private TrsvMicrokernels() {}

  /**
   * Computes {@link TrsvKernels#trsvPanel}. Each entry depends on the previous one, so the partial
   * sums stay in registers: a store and a load would lengthen that chain. Only four lanes of a
   * vector are used, but x must be long enough for all.
   */
  static double trsvPanel(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      int rowCount,
      double sumOfSquares) {
    int outOffset = xOffset + solvedRowCount;
    DoubleVector c0 = DoubleVector.fromArray(DOUBLES, x, outOffset);
    DoubleVector c1 = DoubleVector.fromArray(DOUBLES, x, outOffset + 4);
    DoubleVector c2 = DoubleVector.fromArray(DOUBLES, x, outOffset + 8);
    DoubleVector c3 = DoubleVector.fromArray(DOUBLES, x, outOffset + 12);
    for (int k = 0; k < solvedRowCount; k++) {
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, x[xOffset + k]);
      c0 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE), c0);
      c1 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + 4), c1);
      c2 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + 8), c2);
      c3 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, aOffset + k * TILE + 12), c3);
    }
    double sum = sumOfSquares;
    int diagonalOffset = aOffset + solvedRowCount * TILE;
    int r = 0;
    for (; r != (rowCount & -4); r += 4, diagonalOffset += 4 * TILE + 4) {
      double x0 = c0.lane(0) * scales[scalesOffset + r];
      double x1 = fma(a[diagonalOffset + 1], x0, c0.lane(1)) * scales[scalesOffset + r + 1];
      double x2 =
          fma(a[diagonalOffset + TILE + 2], x1, fma(a[diagonalOffset + 2], x0, c0.lane(2)))
              * scales[scalesOffset + r + 2];
      double x3 = fma(a[diagonalOffset + TILE + 3], x1, fma(a[diagonalOffset + 3], x0, c0.lane(3)));
      x3 = fma(a[diagonalOffset + 2 * TILE + 3], x2, x3) * scales[scalesOffset + r + 3];
      x[outOffset + r] = x0;
      x[outOffset + r + 1] = x1;
      x[outOffset + r + 2] = x2;
      x[outOffset + r + 3] = x3;
      sum = fma(x3, x3, fma(x2, x2, fma(x1, x1, fma(x0, x0, sum))));
      if (r + 4 == rowCount) {
        return sum;
      }
      // The partial sums move down by one vector. Those past rowCount are never read.
      DoubleVector w0 = DoubleVector.broadcast(DOUBLES, x0);
      c1 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 4), c1);
      c2 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 8), c2);
      c3 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 12), c3);
      DoubleVector w1 = DoubleVector.broadcast(DOUBLES, x1);
      c1 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 4), c1);
      c2 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 8), c2);
      c3 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 12), c3);
      DoubleVector w2 = DoubleVector.broadcast(DOUBLES, x2);
      c1 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 4), c1);
      c2 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 8), c2);
      c3 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 12), c3);
      DoubleVector w3 = DoubleVector.broadcast(DOUBLES, x3);
      c0 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 4), c1);
      c1 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 8), c2);
      c2 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 12), c3);
    }
    c0.intoArray(x, outOffset + r);
    return ScalarBlas.trsv(
        a, diagonalOffset, scales, scalesOffset + r, x, outOffset + r, rowCount - r, sum);
  }

  /**
   * Computes {@link TrsvKernels#trsvSquaredNorm} for exactly four lanes, by the steps of {@link
   * #trsvPanel}. One kernel for both is up to 10% slower (JDK 25). The first n mod 4 rows are
   * peeled, so that no load passes the point's end.
   */
  static double trsvSquaredNorm(
      double[] a, double[] scales, double[] x, int xOffset, double[] shift) {
    int n = shift.length;
    int peeledRowCount = n & 3;
    int offset1 = Math.min(peeledRowCount + 4, n - 4);
    int offset2 = Math.min(peeledRowCount + 8, n - 4);
    DoubleVector c0 =
        DoubleVector.fromArray(DOUBLES, x, xOffset + peeledRowCount)
            .sub(DoubleVector.fromArray(DOUBLES, shift, peeledRowCount));
    DoubleVector c1 =
        DoubleVector.fromArray(DOUBLES, x, xOffset + offset1)
            .sub(DoubleVector.fromArray(DOUBLES, shift, offset1));
    DoubleVector c2 =
        DoubleVector.fromArray(DOUBLES, x, xOffset + offset2)
            .sub(DoubleVector.fromArray(DOUBLES, shift, offset2));
    DoubleVector c3 =
        DoubleVector.fromArray(DOUBLES, x, xOffset + n - 4)
            .sub(DoubleVector.fromArray(DOUBLES, shift, n - 4));
    double sum = 0;
    if (peeledRowCount > 0) {
      double h0 = x[xOffset] - shift[0];
      double h1 = x[xOffset + 1] - shift[1];
      double h2 = x[xOffset + 2] - shift[2];
      for (int k = 0, columnOffset = 0;
          columnOffset != peeledRowCount * TILE;
          k++, columnOffset += TILE) {
        double z = h0 * scales[k];
        sum = fma(z, z, sum);
        h0 = fma(a[columnOffset + k + 1], z, h1);
        h1 = fma(a[columnOffset + k + 2], z, h2);
        DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, z);
        c0 = multiplier.fma(DoubleVector.fromArray(DOUBLES, a, columnOffset + peeledRowCount), c0);
        c1 =
            multiplier.fma(
                DoubleVector.fromArray(DOUBLES, a, columnOffset + peeledRowCount + 4), c1);
        c2 =
            multiplier.fma(
                DoubleVector.fromArray(DOUBLES, a, columnOffset + peeledRowCount + 8), c2);
      }
    }
    for (int r = peeledRowCount, diagonalOffset = peeledRowCount * (TILE + 1);
        ;
        r += 4, diagonalOffset += 4 * TILE + 4) {
      double x0 = c0.lane(0) * scales[r];
      double x1 = fma(a[diagonalOffset + 1], x0, c0.lane(1)) * scales[r + 1];
      double x2 =
          fma(a[diagonalOffset + TILE + 2], x1, fma(a[diagonalOffset + 2], x0, c0.lane(2)))
              * scales[r + 2];
      double x3 = fma(a[diagonalOffset + TILE + 3], x1, fma(a[diagonalOffset + 3], x0, c0.lane(3)));
      x3 = fma(a[diagonalOffset + 2 * TILE + 3], x2, x3) * scales[r + 3];
      sum = fma(x3, x3, fma(x2, x2, fma(x1, x1, fma(x0, x0, sum))));
      if (r + 4 == n) {
        return sum;
      }
      DoubleVector w0 = DoubleVector.broadcast(DOUBLES, x0);
      c1 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 4), c1);
      c2 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 8), c2);
      c3 = w0.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 12), c3);
      DoubleVector w1 = DoubleVector.broadcast(DOUBLES, x1);
      c1 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 4), c1);
      c2 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 8), c2);
      c3 = w1.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + TILE + 12), c3);
      DoubleVector w2 = DoubleVector.broadcast(DOUBLES, x2);
      c1 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 4), c1);
      c2 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 8), c2);
      c3 = w2.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 2 * TILE + 12), c3);
      DoubleVector w3 = DoubleVector.broadcast(DOUBLES, x3);
      c0 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 4), c1);
      c1 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 8), c2);
      c2 = w3.fma(DoubleVector.fromArray(DOUBLES, a, diagonalOffset + 3 * TILE + 12), c3);
    }
  }
}
