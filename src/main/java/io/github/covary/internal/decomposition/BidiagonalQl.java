package io.github.covary.internal.decomposition;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;

/**
 * Diagonalizes a bidiagonal matrix by Golub and Kahan's implicit sweeps, with errors relative to
 * its norm. The matrix is reversed, so it is upper bidiagonal here.
 */
final class BidiagonalQl extends QlIteration {
  /** The norm is taken to be at least this, so that no product of two entries underflows. */
  private static final double MIN_NORM = 0x1p-200;

  private final GivensBuffer left;
  private final GivensBuffer right;
  private final double cutoff;

  /** The last rotation that {@link #eliminateEntry} generated. */
  private double cos;

  private double sin;

  /**
   * Replaces {@link #diagonal} by the singular values, with either sign. Multiplies the leading
   * columns of two matrices, which may have no rows, by the left and right singular vectors.
   */
  BidiagonalQl(Bidiagonalization b, PackedMatrix leftTarget, PackedMatrix rightTarget) {
    super(b.diagonal, b.subdiagonal, MAX_SWEEP_COUNT);
    left = new GivensBuffer(leftTarget);
    right = new GivensBuffer(rightTarget);
    double norm =
        Math.max(
            Vectors.findMax(Vectors.absElements(diagonal)),
            Vectors.findMax(Vectors.absElements(subdiagonal)));
    cutoff = Tolerances.EPSILON * Math.max(norm, MIN_NORM);
    if (!tryDiagonalize()) {
      throw new ArithmeticException(
          "the %s singular values of a matrix did not converge in %s sweeps each"
              .formatted(diagonal.length, MAX_SWEEP_COUNT));
    }
    left.flushSweeps();
    right.flushSweeps();
  }

  @Override
  double computeCutoff(int index) {
    return cutoff;
  }

  @Override
  void runSweep(int first, int last) {
    left.addSweep(first, last);
    right.addSweep(first, last);
    boolean isSingular = false;
    for (int i = first; i <= last; i++) {
      if (Math.abs(diagonal[i]) <= cutoff) {
        diagonal[i] = 0;
        isSingular = true;
      }
    }
    if (isSingular) {
      runUnshiftedSweep(first, last);
    } else {
      runShiftedSweep(first, last);
    }
    subdiagonal[last] = 0;
  }

  /** A QL sweep on B Bᵀ with Wilkinson's shift. */
  private void runShiftedSweep(int first, int last) {
    double[] d = diagonal;
    double[] e = subdiagonal;
    double shift =
        computeWilkinsonShift(
            d[first] * d[first] + e[first] * e[first],
            e[first] * d[first + 1],
            d[first + 1] * d[first + 1] + e[first + 1] * e[first + 1]);
    double pivot = d[last] * d[last] - shift;
    double bulge = d[last] * e[last - 1];
    cos = 1;
    for (int i = last - 1; i >= first; i--) {
      double offDiagonal = cos * e[i];
      e[i + 1] = eliminateEntry(i == last - 1 ? bulge : sin * e[i], pivot, left, i);
      double rotatedOffDiagonal = cos * offDiagonal - sin * d[i + 1];
      double rotatedDiagonal = cos * d[i];
      d[i + 1] = eliminateEntry(sin * d[i], cos * d[i + 1] + sin * offDiagonal, right, i);
      pivot = cos * rotatedOffDiagonal + sin * rotatedDiagonal;
      d[i] = cos * rotatedDiagonal - sin * rotatedOffDiagonal;
    }
    e[first] = pivot;
  }

  /** Demmel and Kahan's sweep, which moves a zero to the start of the diagonal and deflates it. */
  private void runUnshiftedSweep(int first, int last) {
    double leftCos = 1;
    double rightCos = 1;
    double rightSin = 0;
    for (int i = last - 1; i >= first; i--) {
      double norm = eliminateEntry(subdiagonal[i], diagonal[i + 1] * leftCos, left, i);
      leftCos = cos;
      subdiagonal[i + 1] = rightSin * norm;
      diagonal[i + 1] = eliminateEntry(diagonal[i] * sin, rightCos * norm, right, i);
      rightCos = cos;
      rightSin = sin;
    }
    subdiagonal[first] = diagonal[first] * leftCos * rightSin;
    diagonal[first] *= leftCos * rightCos;
  }

  /** Records the rotation that maps (x, y) to (0, norm), and returns that norm. */
  private double eliminateEntry(double x, double y, GivensBuffer rotations, int index) {
    double norm = Norms.hypot(x, y);
    sin = norm == 0 ? 0 : x / norm;
    cos = norm == 0 ? 1 : y / norm;
    rotations.setRotation(index, cos, sin);
    return norm;
  }
}
