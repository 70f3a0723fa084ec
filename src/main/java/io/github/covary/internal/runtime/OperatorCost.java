package io.github.covary.internal.runtime;

import static io.github.covary.internal.kernel.Kernels.TILE;

/**
 * The cost of a linear map in a {@code PanelLoop}.
 *
 * @param length entries per vector
 * @param flops the work for one vector
 * @param isVectorizedPerPoint whether one vector alone keeps the SIMD lanes busy
 */
public record OperatorCost(int length, double flops, boolean isVectorizedPerPoint) {
  /** A panel of longer vectors would pass 16 MiB. */
  private static final int MAX_PANEL_VECTOR_LENGTH = 1 << 17;

  /** For a triangular n × n map. */
  public static OperatorCost ofTriangular(int n) {
    return new OperatorCost(n, (double) n * n, false);
  }

  public boolean fitsInPanel() {
    return length <= MAX_PANEL_VECTOR_LENGTH;
  }

  public int getPanelWidth() {
    return fitsInPanel() && !isVectorizedPerPoint ? TILE : 1;
  }

  /** Returns the work for one vector outside a panel. */
  public double getSingleVectorFlops() {
    return isVectorizedPerPoint ? flops : CostModel.SINGLE_VECTOR_SLOWDOWN * flops;
  }

  public OperatorCost plusFlops(double extraFlops) {
    return new OperatorCost(length, flops + extraFlops, isVectorizedPerPoint);
  }
}
