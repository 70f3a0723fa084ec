package io.github.covary.internal.kernel;

/**
 * Updates of a long panel by a product of rank TILE or less. The package comment gives the
 * notation.
 */
public interface RankUpdateKernels {

  /**
   * Adds Σₖ a[r][k] b[k][l] to c[r][l], for k below {@code depth} ≤ TILE, r below any {@code
   * rowCount} and l below {@code laneCount}. Each later lane is either computed or unchanged.
   */
  void gemmTransposedPanel(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount);

  /**
   * Adds v[vOffset + r] (alpha w[wOffset + l]) to c[r][l], for r below {@code rowCount}. Neither v
   * nor w may overlap those rows.
   */
  void gerPanel(
      double[] v,
      int vOffset,
      double[] w,
      int wOffset,
      double alpha,
      double[] c,
      int cOffset,
      int rowCount);

  /**
   * A rank-2 update and a gemv in one pass, for {@code fromRow} ≤ r &lt; {@code toRow}. Adds v[r]
   * p[offset + l] + w[r] q[offset + l] to c[r][l], and then sets y[offset + l] = Σᵣ x[r] c[r][l].
   * The panel c starts at index 0. {@code y} may be p or q.
   */
  void ger2GemvPanel(
      double[] v,
      double[] w,
      double[] x,
      int fromRow,
      int toRow,
      double[] p,
      double[] q,
      int offset,
      double[] c,
      double[] y);
}
