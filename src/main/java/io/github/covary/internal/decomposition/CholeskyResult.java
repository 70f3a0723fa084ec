package io.github.covary.internal.decomposition;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.LowerTriangular;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.stream.Uniforms;

/** A Cholesky factor with its pivots, which decide whether the matrix is positive definite. */
public final class CholeskyResult<T extends LowerTriangular> {

  private final T factor;
  private final double[] pivots;
  private final double[] diagonal;
  private final boolean isWellConditioned;

  public CholeskyResult(T factor, double[] pivots, double[] diagonal) {
    this.factor = factor;
    this.pivots = pivots;
    this.diagonal = diagonal;
    this.isWellConditioned = checkConditioning();
  }

  public T getFactor() {
    return factor;
  }

  public double getPivot(int index) {
    return pivots[index];
  }

  /** Returns whether the matrix is so far from singular that factoring it has lost few digits. */
  public boolean isWellConditioned() {
    return isWellConditioned;
  }

  private boolean checkConditioning() {
    double determinant = 1;
    for (int i = 0; i < diagonal.length; i++) {
      double ratio = pivots[i] / diagonal[i];
      if (!(ratio > Tolerances.MIN_PIVOT_RATIO && pivots[i] >= Double.MIN_NORMAL)) {
        return false;
      }
      if (determinant > Tolerances.MIN_CORRELATION_DETERMINANT) {
        determinant *= ratio;
      }
    }
    if (determinant > Tolerances.MIN_CORRELATION_DETERMINANT) {
      return true;
    }
    // Moderate pivots can still hide a tiny eigenvalue, which one solve detects.
    double[] x = createProbeVector(diagonal.length);
    PanelOperations.scaleRows(Vectors.sqrtElements(diagonal), x, 0, 1);
    factor.solveNegated(x, 0, 1);
    return Norms.computeSquaredNorm(x, 0, x.length) * Tolerances.MIN_PIVOT_RATIO < x.length;
  }

  /** Returns whether each pivot exceeds a given fraction of its magnitude. */
  public boolean allPivotsExceed(double ratio, double[] magnitudes) {
    for (int i = 0; i < diagonal.length; i++) {
      if (!(pivots[i] > ratio * magnitudes[i])) {
        return false;
      }
    }
    return true;
  }

  /** Returns the matrix's own diagonal entry. */
  public double getDiagonal(int index) {
    return diagonal[index];
  }

  /** Estimates, from above, the smallest eigenvalue of the correlation matrix. */
  public double estimateMinEigenvalue() {
    return estimateMinEigenvalue(factor, Vectors.sqrtElements(diagonal));
  }

  /** Returns the index at which the matrix fails to be positive definite, or −1. */
  public int findFailureIndex() {
    if (isWellConditioned) {
      return -1;
    }
    int minRatioIndex = 0;
    for (int i = 0; i < diagonal.length; i++) {
      if (!(pivots[i] > 0 && pivots[i] < Double.POSITIVE_INFINITY)) {
        return i;
      }
      if (pivots[i] / diagonal[i] < pivots[minRatioIndex] / diagonal[minRatioIndex]) {
        minRatioIndex = i;
      }
    }
    // Pivots alone pass many exactly singular matrices.
    return estimateMinEigenvalue() > Tolerances.computeTolerance(diagonal.length)
        ? -1
        : minRatioIndex;
  }

  /**
   * Estimates the smallest eigenvalue of L Lᵀ, with row i of L divided by scales[i], by two inverse
   * iterations.
   */
  static double estimateMinEigenvalue(LowerTriangular factor, double[] scales) {
    int n = scales.length;
    double[] x = createProbeVector(n);
    double norm = Math.sqrt(Norms.computeSquaredNorm(x, 0, n));
    for (int iteration = 0; iteration < 2; iteration++) {
      Kernels.getVector().scal(1 / norm, x, 0, x, 0, n);
      PanelOperations.scaleRows(scales, x, 0, 1);
      factor.solveNegated(x, 0, 1);
      factor.solveTransposedNegated(x, 0, 1);
      PanelOperations.scaleRows(scales, x, 0, 1);
      norm = Math.sqrt(Norms.computeSquaredNorm(x, 0, n));
      if (!(norm < Double.POSITIVE_INFINITY)) {
        // The solve overflowed, so the eigenvalue is below 1e-154.
        return 0;
      }
    }
    return 1 / norm;
  }

  /**
   * Returns a fixed pseudo-random vector in (−1, 1), which has a component along every eigenvector.
   */
  public static double[] createProbeVector(int length) {
    double[] x = new double[length];
    long state = 1;
    for (int i = 0; i < length; i++) {
      state = state * 6364136223846793005L + 1442695040888963407L;
      x[i] = Uniforms.toSignedUniform(state);
    }
    return x;
  }
}
