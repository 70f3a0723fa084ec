package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.RankUpdateKernels;

/** The scalar rank updates. */
public final class ScalarRankUpdateKernels implements RankUpdateKernels {
  private static final ScalarGemmKernels GEMM = new ScalarGemmKernels();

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
    for (int r = 0; r < rowCount; r++) {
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
    for (int l = 0; l < TILE; l += 2) {
      double w0 = w[wOffset + l] * alpha;
      double w1 = w[wOffset + l + 1] * alpha;
      for (int r = 0; r < rowCount; r++) {
        int i = cOffset + l + r * TILE;
        c[i] = fma(v[vOffset + r], w0, c[i]);
        c[i + 1] = fma(v[vOffset + r], w1, c[i + 1]);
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
    for (int l = 0; l < TILE; l += 2) {
      double s0 = 0;
      double s1 = 0;
      for (int r = fromRow; r < toRow; r++) {
        int i = r * TILE + l;
        c[i] = fma(w[r], q[offset + l], fma(v[r], p[offset + l], c[i]));
        c[i + 1] = fma(w[r], q[offset + l + 1], fma(v[r], p[offset + l + 1], c[i + 1]));
        s0 = fma(x[r], c[i], s0);
        s1 = fma(x[r], c[i + 1], s1);
      }
      y[offset + l] = s0;
      y[offset + l + 1] = s1;
    }
  }
}
