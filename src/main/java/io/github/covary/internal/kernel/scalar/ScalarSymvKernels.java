package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.SymvKernels;

/** The scalar symmetric product. */
public final class ScalarSymvKernels implements SymvKernels {
  @Override
  public void symvPanel(
      double[] a, int from, int to, double[] x, int laneOffset, double[] y, double[] sums) {
    for (int l = 0; l < HALF_TILE; l++) {
      double xLow = x[laneOffset + l];
      double xHigh = x[laneOffset + HALF_TILE + l];
      double yLow = y[laneOffset + l];
      double yHigh = y[laneOffset + HALF_TILE + l];
      for (int k = from; k < to; k++) {
        double low = a[k * TILE + l];
        double high = a[k * TILE + HALF_TILE + l];
        int index = (k - from) * HALF_TILE + l;
        yLow = fma(x[k], low, yLow);
        yHigh = fma(x[k], high, yHigh);
        sums[index] = fma(high, xHigh, fma(low, xLow, sums[index]));
      }
      y[laneOffset + l] = yLow;
      y[laneOffset + HALF_TILE + l] = yHigh;
    }
  }
}
