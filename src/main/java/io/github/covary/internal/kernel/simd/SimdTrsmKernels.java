package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.TrsmKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrsmKernels;

/** The SIMD solves. */
final class SimdTrsmKernels implements TrsmKernels {

  private static final ScalarTrsmKernels SCALAR = new ScalarTrsmKernels();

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
    int l = (laneCount + 1) & (LANES - 2);
    SCALAR.trsmFourRows(a, aOffset, scales, scalesOffset, x, xOffset, solvedRowCount, l, beta);
    if (((laneCount + 1) & LANES) != 0) {
      TriangularMicrokernels.trsmOneVector(
          a, aOffset, scales, scalesOffset, x, xOffset + l, solvedRowCount, beta);
      l += LANES;
    }
    for (; l < laneCount; l += 2 * LANES) {
      TriangularMicrokernels.trsmTwoVectors(
          a, aOffset, scales, scalesOffset, x, xOffset + l, solvedRowCount, beta);
    }
  }
}
