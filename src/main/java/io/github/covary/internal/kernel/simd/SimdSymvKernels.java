package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.SymvKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD symmetric product. */
final class SimdSymvKernels implements SymvKernels {
  /**
   * The offset of the second vector in each half of a row. With eight lanes it repeats the first.
   */
  private static final int SECOND = LANES % HALF_TILE;

  @Override
  public void symvPanel(
      double[] a, int from, int to, double[] x, int laneOffset, double[] y, double[] sums) {
    for (int l = 0; l < HALF_TILE; l += 2 * LANES) {
      symvFourVectors(a, from, to, x, laneOffset + l, y, sums, l);
    }
  }

  private static void symvFourVectors(
      double[] a, int from, int to, double[] x, int offset, double[] y, double[] sums, int lane) {
    DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, offset);
    DoubleVector x1 = DoubleVector.fromArray(DOUBLES, x, offset + SECOND);
    DoubleVector x2 = DoubleVector.fromArray(DOUBLES, x, offset + HALF_TILE);
    DoubleVector x3 = DoubleVector.fromArray(DOUBLES, x, offset + HALF_TILE + SECOND);
    DoubleVector y0 = DoubleVector.fromArray(DOUBLES, y, offset);
    DoubleVector y1 = DoubleVector.fromArray(DOUBLES, y, offset + SECOND);
    DoubleVector y2 = DoubleVector.fromArray(DOUBLES, y, offset + HALF_TILE);
    DoubleVector y3 = DoubleVector.fromArray(DOUBLES, y, offset + HALF_TILE + SECOND);
    int sumsOffset = lane - from * HALF_TILE;
    for (int k = from; k < to; k++) {
      int i = k * TILE + lane;
      int j = k * HALF_TILE + sumsOffset;
      DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, x[k]);
      DoubleVector a0 = DoubleVector.fromArray(DOUBLES, a, i);
      DoubleVector a1 = DoubleVector.fromArray(DOUBLES, a, i + SECOND);
      DoubleVector a2 = DoubleVector.fromArray(DOUBLES, a, i + HALF_TILE);
      DoubleVector a3 = DoubleVector.fromArray(DOUBLES, a, i + HALF_TILE + SECOND);
      y0 = multiplier.fma(a0, y0);
      y1 = multiplier.fma(a1, y1);
      y2 = multiplier.fma(a2, y2);
      y3 = multiplier.fma(a3, y3);
      DoubleVector sum0 = a2.fma(x2, a0.fma(x0, DoubleVector.fromArray(DOUBLES, sums, j)));
      DoubleVector sum1 = a3.fma(x3, a1.fma(x1, DoubleVector.fromArray(DOUBLES, sums, j + SECOND)));
      sum0.intoArray(sums, j);
      if (SECOND > 0) {
        sum1.intoArray(sums, j + SECOND);
      }
    }
    y0.intoArray(y, offset);
    y1.intoArray(y, offset + SECOND);
    y2.intoArray(y, offset + HALF_TILE);
    y3.intoArray(y, offset + HALF_TILE + SECOND);
  }
}
