package io.github.covary.internal.kernel;

/**
 * Solves with row panels of a lower triangular matrix. The package comment gives the notation. A
 * solve only adds: {@code scales} holds the negated reciprocals of the diagonal, so the result is
 * −L⁻¹ x.
 */
public interface TrsmKernels {
  /**
   * Forward substitution for four rows. For r from 0 to 3 and i = solvedRowCount + r, sets x[i][l]
   * = (beta x[i][l] + Σₖ a[k][r] x[k][l]) scales[scalesOffset + r], over k below i. It covers l
   * below {@code laneCount}, rounded up to an even number.
   */
  void trsmFourRows(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int xOffset,
      int solvedRowCount,
      int laneCount,
      double beta);
}
