package io.github.covary.internal.kernel;

/** A sequence of Givens rotations, one per panel row, for {@link RotationKernels}. */
public final class GivensRotations {
  public final double[] cos;
  public final double[] sin;

  /** The order in which rows are rotated: 1 for ascending, −1 for descending. */
  public final int rowStep;

  /** The result for row r is stored in row r + outputRowShift. */
  public final int outputRowShift;

  public GivensRotations(int rowCount, int rowStep, int outputRowShift) {
    this.cos = new double[rowCount];
    this.sin = new double[rowCount];
    this.rowStep = rowStep;
    this.outputRowShift = outputRowShift;
  }

  /**
   * Returns √(norm² + entry²): sqrt(sumOfSquares), or hypot(norm, entry) if that sum overflowed.
   * The caller's running sum removes the data dependency between successive square roots.
   */
  public static double computeNextNorm(double sumOfSquares, double norm, double entry) {
    return sumOfSquares < Double.POSITIVE_INFINITY
        ? Math.sqrt(sumOfSquares)
        : StrictMath.hypot(norm, entry);
  }

  public void setRotation(int row, double cosine, double sine) {
    cos[row] = cosine;
    sin[row] = sine;
  }
}
