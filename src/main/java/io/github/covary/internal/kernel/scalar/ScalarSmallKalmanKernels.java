package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.SmallKalmanKernels;

/** The scalar steps of a small Kalman filter. */
public final class ScalarSmallKalmanKernels implements SmallKalmanKernels {
  @Override
  public double applyMeasurementUpdate(double[] lower, int n, double[] h, int hOffset) {
    double[] g = new double[HALF_TILE];
    double sigma = 1;
    double sumOfSquares = 1;
    for (int j = n - 1; j >= 0; j--) {
      double f = ScalarBlas.dotHalfTile(lower, j * TILE, h, hOffset);
      sumOfSquares = fma(f, f, sumOfSquares);
      double nextSigma = GivensRotations.computeNextNorm(sumOfSquares, sigma, f);
      double cos = sigma / nextSigma;
      double sin = f / nextSigma;
      sigma = nextSigma;
      for (int i = j; i < n; i++) {
        double entry = lower[j * TILE + i];
        lower[j * TILE + i] = entry * cos - g[i] * sin;
        g[i] = fma(g[i], cos, entry * sin);
      }
    }
    System.arraycopy(g, 0, h, hOffset, HALF_TILE);
    return sigma;
  }

  @Override
  public void trmmRight(double[][] a, double[] lower, int n, double[] out) {
    for (int l = 0; l < a.length; l++) {
      for (int j = 0; j < n; j++) {
        out[j * TILE + l] = ScalarBlas.dot(0, lower, j * TILE + j, 1, a[l], j, n - j);
      }
    }
  }
}
