package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.TrsvKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrsvKernels;

/** The SIMD solves for one vector. With two lanes, they use gemv and scalar code. */
final class SimdTrsvKernels implements TrsvKernels {
  private static final SimdGemmKernels GEMM = new SimdGemmKernels();
  private static final ScalarTrsvKernels SCALAR = new ScalarTrsvKernels();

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
    if (CAN_USE_MASKS && xOffset + solvedRowCount + TILE - 4 + LANES <= x.length) {
      return TrsvMicrokernels.trsvPanel(
          a, aOffset, scales, scalesOffset, x, xOffset, solvedRowCount, rowCount, sumOfSquares);
    }
    GEMM.gemvPanel(x, xOffset, 1, a, aOffset, solvedRowCount, x, xOffset + solvedRowCount, 1, 1);
    return SCALAR.trsvPanel(
        a,
        aOffset + solvedRowCount * TILE,
        scales,
        scalesOffset,
        x,
        xOffset + solvedRowCount,
        0,
        rowCount,
        sumOfSquares);
  }

  @Override
  public double trsvSquaredNorm(
      double[] a, double[] scales, double[] x, int xOffset, double[] shift) {
    return LANES == 4
        ? TrsvMicrokernels.trsvSquaredNorm(a, scales, x, xOffset, shift)
        : SCALAR.trsvSquaredNorm(a, scales, x, xOffset, shift);
  }
}
