package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.SECOND_VECTOR_OFFSET;

import io.github.covary.internal.kernel.TrmmKernels;
import jdk.incubator.vector.DoubleVector;

/**
 * Computes {@link TrmmKernels#trmmUnpack} with coordinates in the lanes, so that nothing is
 * transposed. A column that stays in a register is first multiplied by 1: if the other operand is a
 * plain load from before the loop, C2 does not fold the loop's loads into their broadcasts (JDK
 * 25).
 */
final class TrmmUnpackMicrokernels {
  private TrmmUnpackMicrokernels() {}

  /**
   * Computes two vectors of coordinates from {@code firstRow} on, for the four points from {@code
   * firstLane} on.
   */
  static void trmmRowBlock(
      double[] a,
      double[] x,
      int firstLane,
      int firstRow,
      double[] shift,
      double[] points,
      int pointsOffset) {
    DoubleVector c00 = DoubleVector.zero(DOUBLES);
    DoubleVector c01 = c00;
    DoubleVector c10 = c00;
    DoubleVector c11 = c00;
    DoubleVector c20 = c00;
    DoubleVector c21 = c00;
    DoubleVector c30 = c00;
    DoubleVector c31 = c00;
    int indexDelta = (firstRow & (TILE - 1)) - firstLane;
    for (int k = firstLane, end = firstLane + (firstRow + 2 * LANES) * TILE; k < end; k += TILE) {
      DoubleVector a0 = DoubleVector.fromArray(DOUBLES, a, k + indexDelta);
      DoubleVector a1 = DoubleVector.fromArray(DOUBLES, a, k + indexDelta + LANES);
      DoubleVector x0 = DoubleVector.broadcast(DOUBLES, x[k]);
      c00 = x0.fma(a0, c00);
      c01 = x0.fma(a1, c01);
      DoubleVector x1 = DoubleVector.broadcast(DOUBLES, x[k + 1]);
      c10 = x1.fma(a0, c10);
      c11 = x1.fma(a1, c11);
      DoubleVector x2 = DoubleVector.broadcast(DOUBLES, x[k + 2]);
      c20 = x2.fma(a0, c20);
      c21 = x2.fma(a1, c21);
      DoubleVector x3 = DoubleVector.broadcast(DOUBLES, x[k + 3]);
      c30 = x3.fma(a0, c30);
      c31 = x3.fma(a1, c31);
    }
    DoubleVector shift0 = DoubleVector.fromArray(DOUBLES, shift, firstRow);
    DoubleVector shift1 = DoubleVector.fromArray(DOUBLES, shift, firstRow + LANES);
    int n = shift.length;
    c00.add(shift0).intoArray(points, pointsOffset);
    c01.add(shift1).intoArray(points, pointsOffset + LANES);
    c10.add(shift0).intoArray(points, pointsOffset + n);
    c11.add(shift1).intoArray(points, pointsOffset + n + LANES);
    c20.add(shift0).intoArray(points, pointsOffset + 2 * n);
    c21.add(shift1).intoArray(points, pointsOffset + 2 * n + LANES);
    c30.add(shift0).intoArray(points, pointsOffset + 3 * n);
    c31.add(shift1).intoArray(points, pointsOffset + 3 * n + LANES);
  }

  /**
   * Computes coordinates 0 to 3, for exactly four lanes. It stores four entries per point even if n
   * is smaller.
   */
  static void trmmRows0To3(
      double[] a,
      double[] x,
      int panelCount,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset) {
    DoubleVector a0 = DoubleVector.fromArray(DOUBLES, a, 0).mul(1);
    DoubleVector a1 = DoubleVector.fromArray(DOUBLES, a, TILE).mul(1);
    DoubleVector a2 = DoubleVector.fromArray(DOUBLES, a, 2 * TILE).mul(1);
    DoubleVector a3 = DoubleVector.fromArray(DOUBLES, a, 3 * TILE).mul(1);
    DoubleVector shiftVector = DoubleVector.fromArray(DOUBLES, shift, 0).mul(1);
    for (int i = 0, outOffset = pointsOffset; i < panelCount * n * TILE; i += n * TILE) {
      for (int l = i; l < i + TILE; l += 2, outOffset += 2 * n) {
        DoubleVector point0 =
            DoubleVector.broadcast(DOUBLES, x[l]).fma(a0, DoubleVector.zero(DOUBLES));
        DoubleVector point1 =
            DoubleVector.broadcast(DOUBLES, x[l + 1]).fma(a0, DoubleVector.zero(DOUBLES));
        point0 = DoubleVector.broadcast(DOUBLES, x[TILE + l]).fma(a1, point0);
        point1 = DoubleVector.broadcast(DOUBLES, x[TILE + l + 1]).fma(a1, point1);
        point0 = DoubleVector.broadcast(DOUBLES, x[2 * TILE + l]).fma(a2, point0);
        point1 = DoubleVector.broadcast(DOUBLES, x[2 * TILE + l + 1]).fma(a2, point1);
        point0 = DoubleVector.broadcast(DOUBLES, x[3 * TILE + l]).fma(a3, point0);
        point1 = DoubleVector.broadcast(DOUBLES, x[3 * TILE + l + 1]).fma(a3, point1);
        point0.add(shiftVector).intoArray(points, outOffset);
        point1.add(shiftVector).intoArray(points, outOffset + n);
      }
    }
  }

  /**
   * Computes coordinates 0 to 7, in two vectors of four lanes or one of eight. It stores eight
   * entries per point even if n is smaller.
   */
  static void trmmRows0To7(
      double[] a,
      double[] x,
      int xOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset) {
    DoubleVector a0 = DoubleVector.fromArray(DOUBLES, a, 0).mul(1);
    DoubleVector a1 = DoubleVector.fromArray(DOUBLES, a, TILE).mul(1);
    DoubleVector a2 = DoubleVector.fromArray(DOUBLES, a, 2 * TILE).mul(1);
    DoubleVector a3 = DoubleVector.fromArray(DOUBLES, a, 3 * TILE).mul(1);
    DoubleVector b0 = DoubleVector.fromArray(DOUBLES, a, SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b1 = DoubleVector.fromArray(DOUBLES, a, TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b2 = DoubleVector.fromArray(DOUBLES, a, 2 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b3 = DoubleVector.fromArray(DOUBLES, a, 3 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b4 = DoubleVector.fromArray(DOUBLES, a, 4 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b5 = DoubleVector.fromArray(DOUBLES, a, 5 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b6 = DoubleVector.fromArray(DOUBLES, a, 6 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    DoubleVector b7 = DoubleVector.fromArray(DOUBLES, a, 7 * TILE + SECOND_VECTOR_OFFSET).mul(1);
    for (int l = xOffset, outOffset = pointsOffset; l < xOffset + TILE; l++, outOffset += n) {
      DoubleVector z = DoubleVector.broadcast(DOUBLES, x[l]);
      DoubleVector low = z.fma(a0, DoubleVector.zero(DOUBLES));
      DoubleVector high = z.fma(b0, DoubleVector.zero(DOUBLES));
      z = DoubleVector.broadcast(DOUBLES, x[TILE + l]);
      low = z.fma(a1, low);
      high = z.fma(b1, high);
      z = DoubleVector.broadcast(DOUBLES, x[2 * TILE + l]);
      low = z.fma(a2, low);
      high = z.fma(b2, high);
      z = DoubleVector.broadcast(DOUBLES, x[3 * TILE + l]);
      low = z.fma(a3, low);
      high = z.fma(b3, high);
      z = DoubleVector.broadcast(DOUBLES, x[4 * TILE + l]);
      high = z.fma(b4, high);
      z = DoubleVector.broadcast(DOUBLES, x[5 * TILE + l]);
      high = z.fma(b5, high);
      z = DoubleVector.broadcast(DOUBLES, x[6 * TILE + l]);
      high = z.fma(b6, high);
      z = DoubleVector.broadcast(DOUBLES, x[7 * TILE + l]);
      high = z.fma(b7, high);
      if (SECOND_VECTOR_OFFSET > 0) {
        low.add(DoubleVector.fromArray(DOUBLES, shift, 0)).intoArray(points, outOffset);
      }
      high.add(DoubleVector.fromArray(DOUBLES, shift, SECOND_VECTOR_OFFSET))
          .intoArray(points, outOffset + SECOND_VECTOR_OFFSET);
    }
  }
}
