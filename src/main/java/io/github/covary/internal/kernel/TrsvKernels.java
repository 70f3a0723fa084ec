package io.github.covary.internal.kernel;

/** The solves of {@link TrsmKernels} for one vector. */
public interface TrsvKernels {

  /**
   * Forward substitution for one vector. For r below {@code rowCount} ≤ TILE and i = solvedRowCount
   * + r, sets x[i] = (x[i] + Σₖ a[k][r] x[k]) scales[scalesOffset + r], over k below i, where x is
   * indexed from {@code xOffset}. It must have TILE entries after the solved ones, and is solved
   * faster with HALF_TILE more. If {@code rowCount} is below TILE, the rest of those become
   * undefined.
   *
   * @return {@code sumOfSquares} plus the squares of the new entries
   */
  double trsvPanel(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      int rowCount,
      double sumOfSquares);

  /**
   * Returns ‖L⁻¹ (x − shift)‖², with the bits of {@link #trsvPanel} but no workspace. The row panel
   * a is all of L, whose dimension n = shift.length satisfies 4 &lt; n ≤ TILE.
   */
  double trsvSquaredNorm(double[] a, double[] scales, double[] x, int xOffset, double[] shift);
}
