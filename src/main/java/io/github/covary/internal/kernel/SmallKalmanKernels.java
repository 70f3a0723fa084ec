package io.github.covary.internal.kernel;

/**
 * The steps of a square-root Kalman filter of dimension n ≤ HALF_TILE. The row panel {@code lower}
 * holds the factor L from index 0, with zeros above the diagonal and past row n. The kernels may
 * multiply by those zeros, so they require finite operands.
 */
public interface SmallKalmanKernels {
  /**
   * Rotates [1 fᵀ; 0 L] into [σ 0; g L′], where f = Lᵀ h. L′ replaces L and g replaces h, which
   * must be padded with zeros to HALF_TILE entries.
   *
   * @return σ
   */
  double applyMeasurementUpdate(double[] lower, int n, double[] h, int hOffset);

  /**
   * Writes A L to the row panel {@code out}, which must be zero on entry. A is row-major, with at
   * most HALF_TILE rows.
   */
  void trmmRight(double[][] a, double[] lower, int n, double[] out);
}
