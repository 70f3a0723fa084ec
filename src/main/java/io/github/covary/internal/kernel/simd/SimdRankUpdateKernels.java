package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.RankUpdateKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD rank updates. */
final class SimdRankUpdateKernels implements RankUpdateKernels {
  private static final SimdGemmKernels GEMM = new SimdGemmKernels();

  @Override
  public void gemmTransposedPanel(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount) {
    int r = 0;
    for (; SimdGemmKernels.canTakeSixRows(SimdGemmKernels.countTiledRows(rowCount) - r); r += 6) {
      for (int l = 0; l < laneCount; l += 2 * LANES) {
        GemmMicrokernels.gemmTransposedSixRows(
            a, aOffset + r * TILE, b, bOffset + l, depth, c, cOffset + r * TILE + l);
      }
    }
    for (; r + 4 <= rowCount; r += 4) {
      for (int l = 0; l < laneCount; l += 2 * LANES) {
        GemmMicrokernels.gemmTransposedFourRows(
            a, aOffset + r * TILE, b, bOffset + l, depth, c, cOffset + r * TILE + l);
      }
    }
    for (; r < rowCount; r++) {
      GEMM.gemvPanel(a, aOffset + r * TILE, 1, b, bOffset, depth, c, cOffset + r * TILE, 1, 1);
    }
  }

  @Override
  public void gerPanel(
      double[] v,
      int vOffset,
      double[] w,
      int wOffset,
      double alpha,
      double[] c,
      int cOffset,
      int rowCount) {
    for (int l = 0; l < TILE; l += 2 * LANES) {
      DoubleVector w0 = DoubleVector.fromArray(DOUBLES, w, wOffset + l).mul(alpha);
      DoubleVector w1 = DoubleVector.fromArray(DOUBLES, w, wOffset + l + LANES).mul(alpha);
      for (int r = 0; r < rowCount; r++) {
        int i = cOffset + l + r * TILE;
        DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, v[vOffset + r]);
        multiplier.fma(w0, DoubleVector.fromArray(DOUBLES, c, i)).intoArray(c, i);
        multiplier.fma(w1, DoubleVector.fromArray(DOUBLES, c, i + LANES)).intoArray(c, i + LANES);
      }
    }
  }

  @Override
  public void ger2GemvPanel(
      double[] v,
      double[] w,
      double[] x,
      int fromRow,
      int toRow,
      double[] p,
      double[] q,
      int offset,
      double[] c,
      double[] y) {
    for (int l = 0; l < TILE; l += 2 * LANES) {
      DoubleVector p0 = DoubleVector.fromArray(DOUBLES, p, offset + l);
      DoubleVector p1 = DoubleVector.fromArray(DOUBLES, p, offset + l + LANES);
      DoubleVector q0 = DoubleVector.fromArray(DOUBLES, q, offset + l);
      DoubleVector q1 = DoubleVector.fromArray(DOUBLES, q, offset + l + LANES);
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      for (int r = fromRow; r < toRow; r++) {
        int i = r * TILE + l;
        DoubleVector vEntry = DoubleVector.broadcast(DOUBLES, v[r]);
        DoubleVector wEntry = DoubleVector.broadcast(DOUBLES, w[r]);
        DoubleVector xEntry = DoubleVector.broadcast(DOUBLES, x[r]);
        DoubleVector c0 = wEntry.fma(q0, vEntry.fma(p0, DoubleVector.fromArray(DOUBLES, c, i)));
        DoubleVector c1 =
            wEntry.fma(q1, vEntry.fma(p1, DoubleVector.fromArray(DOUBLES, c, i + LANES)));
        c0.intoArray(c, i);
        c1.intoArray(c, i + LANES);
        s0 = xEntry.fma(c0, s0);
        s1 = xEntry.fma(c1, s1);
      }
      s0.intoArray(y, offset + l);
      s1.intoArray(y, offset + l + LANES);
    }
  }
}
