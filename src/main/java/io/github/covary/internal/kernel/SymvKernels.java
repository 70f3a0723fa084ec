package io.github.covary.internal.kernel;

/** The product of a packed symmetric matrix and a vector, in the package comment's notation. */
public interface SymvKernels {
  /**
   * Multiplies by rows {@code from} ≤ k &lt; {@code to} of a panel and by their transpose, in one
   * pass. The panel a starts at index 0. With x' and y' the TILE entries from {@code laneOffset}:
   *
   * <ul>
   *   <li>y'[l] += Σₖ x[k] a[k][l];
   *   <li>for l below HALF_TILE, sums[(k − from) HALF_TILE + l] gains a[k][l] x'[l], and then
   *       a[k][HALF_TILE + l] x'[HALF_TILE + l]. The caller adds up those partial sums.
   * </ul>
   */
  void symvPanel(
      double[] a, int from, int to, double[] x, int laneOffset, double[] y, double[] sums);
}
