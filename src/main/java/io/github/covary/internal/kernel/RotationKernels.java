package io.github.covary.internal.kernel;

/** Givens rotations of a panel, as in LAPACK's lasr. The package comment gives the notation. */
public interface RotationKernels {
  /**
   * Rotates {@code rowCount} rows r = firstRow, firstRow + rowStep, … against the TILE entries of w
   * from {@code wOffset}. Each step sets x[r + outputRowShift][l] = cos[r] x[r][l] + sin[r] w[l]
   * and, from the same inputs, w[l] = cos[r] w[l] − sin[r] x[r][l].
   */
  void applyRotations(
      GivensRotations rotations,
      int firstRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] w,
      int wOffset);
}
