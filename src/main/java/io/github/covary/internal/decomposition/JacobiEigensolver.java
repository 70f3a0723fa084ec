package io.github.covary.internal.decomposition;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;

/**
 * A = Q Λ Qᵀ by cyclic two-sided Jacobi rotations. Rounding errors are relative to √|aᵢᵢ aⱼⱼ|, not
 * to ‖A‖, so a graded matrix keeps its small eigenvalues (Demmel and Veselić, 1992). A + s I takes
 * the same rotations, so the result is that accurate for every shift s ≥ 0, even if A is singular.
 */
final class JacobiEigensolver {
  /** Convergence is quadratic, and typically takes 5 to 20 sweeps. */
  static final int MAX_SWEEP_COUNT = 200;

  private final double[][] entries;

  /** Row k is eigenvector k. */
  private final double[][] eigenvectors;

  /**
   * Decomposes a finite matrix whose rows and columns are taken in {@code order}. Overflow leaves a
   * non-finite eigenvalue.
   *
   * @throws ArithmeticException if {@code sweepLimit} sweeps do not diagonalize it
   */
  JacobiEigensolver(SymmetricMatrix matrix, int[] order, int sweepLimit) {
    int size = order.length;
    entries = matrix.selectSubmatrix(order).toRows();
    eigenvectors = new double[size][size];
    for (int k = 0; k < size; k++) {
      eigenvectors[k][order[k]] = 1;
    }
    for (int sweepCount = 1; runSweep(); sweepCount++) {
      if (sweepCount >= sweepLimit) {
        throw new ArithmeticException(
            "the eigendecomposition of a matrix of dimension "
                + size
                + " did not converge in "
                + sweepLimit
                + " Jacobi sweeps");
      }
    }
  }

  double[] getEigenvalues() {
    double[] eigenvalues = new double[entries.length];
    for (int k = 0; k < eigenvalues.length; k++) {
      eigenvalues[k] = entries[k][k];
    }
    return eigenvalues;
  }

  /** Q, whose column k belongs to value k. */
  PackedMatrix getEigenvectors() {
    return PackedMatrix.of(RowMajorView.of(eigenvectors, eigenvectors.length)).transpose();
  }

  /** Returns whether any off-diagonal entry needed a rotation. */
  private boolean runSweep() {
    boolean hasRotated = false;
    for (int p = 0; p < entries.length; p++) {
      for (int q = p + 1; q < entries.length; q++) {
        double scale = Math.sqrt(Math.abs(entries[p][p])) * Math.sqrt(Math.abs(entries[q][q]));
        if (Math.abs(entries[p][q]) > 0.5 * Tolerances.EPSILON * scale) {
          eliminateEntry(p, q);
          hasRotated = true;
        }
      }
    }
    return hasRotated;
  }

  private void eliminateEntry(int p, int q) {
    double[] rowP = entries[p];
    double[] rowQ = entries[q];
    double offDiagonal = rowP[q];
    double halfGap = 0.5 * rowQ[q] - 0.5 * rowP[p];
    double tan =
        offDiagonal / (halfGap + Math.copySign(Norms.hypot(halfGap, offDiagonal), halfGap));
    double cos = 1 / Math.sqrt(1 + tan * tan);
    double diagonalP = rowP[p] - tan * offDiagonal;
    double diagonalQ = rowQ[q] + tan * offDiagonal;
    rotateRows(rowP, rowQ, cos, tan * cos);
    rotateRows(eigenvectors[p], eigenvectors[q], cos, tan * cos);
    rowP[p] = diagonalP;
    rowQ[q] = diagonalQ;
    rowP[q] = 0;
    rowQ[p] = 0;
    for (int i = 0; i < entries.length; i++) {
      entries[i][p] = rowP[i];
      entries[i][q] = rowQ[i];
    }
  }

  private static void rotateRows(double[] x, double[] y, double cos, double sin) {
    for (int i = 0; i < x.length; i++) {
      double first = x[i];
      double second = y[i];
      x[i] = cos * first - sin * second;
      y[i] = sin * first + cos * second;
    }
  }
}
