package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Fma.fma;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;

/**
 * Decomposes a symmetric tridiagonal matrix by implicit QL sweeps. It works on the matrix in
 * reverse order, which keeps small eigenvalues accurate when the large entries come first.
 */
final class QlEigensolver extends QlIteration {
  private final PackedMatrix eigenvectors;
  private final GivensBuffer rotations;

  QlEigensolver(double[] diagonal, double[] subdiagonal, int maxSweepCount) {
    super(diagonal, subdiagonal, maxSweepCount);
    eigenvectors = PackedMatrix.createZeros(diagonal.length, diagonal.length);
    for (int i = 0; i < diagonal.length; i++) {
      eigenvectors.set(i, diagonal.length - 1 - i, 1);
    }
    rotations = new GivensBuffer(eigenvectors);
  }

  /** Falls back to Jacobi rotations after {@code maxSweepCount} sweeps per eigenvalue. */
  static SymmetricEigendecomposition decompose(
      double[] diagonal, double[] subdiagonal, int maxSweepCount) {
    QlEigensolver solver = new QlEigensolver(diagonal, subdiagonal, maxSweepCount);
    if (solver.tryDiagonalize() && Vectors.findFirstNonFinite(solver.diagonal) < 0) {
      solver.rotations.flushSweeps();
      return new SymmetricEigendecomposition(solver.diagonal, solver.eigenvectors);
    }
    return SymmetricEigendecomposition.decomposeGraded(
        SymmetricMatrix.of(
            diagonal.length, (i, j) -> i == j ? diagonal[i] : i == j + 1 ? subdiagonal[j] : 0));
  }

  @Override
  void runSweep(int first, int last) {
    rotations.addSweep(first, last);
    double pivot =
        diagonal[last]
            - computeWilkinsonShift(diagonal[first], subdiagonal[first], diagonal[first + 1]);
    double cos = 1;
    double sin = 1;
    double diagonalChange = 0;
    for (int i = last - 1; i >= first; i--) {
      double bulge = sin * subdiagonal[i];
      double offDiagonal = cos * subdiagonal[i];
      double norm = Norms.hypot(bulge, pivot);
      subdiagonal[i + 1] = norm;
      sin = norm == 0 ? 0 : bulge / norm;
      cos = norm == 0 ? 1 : pivot / norm;
      double nextDiagonal = diagonal[i + 1] - diagonalChange;
      double rotated = fma(diagonal[i] - nextDiagonal, sin, cos * (2 * offDiagonal));
      diagonalChange = sin * rotated;
      diagonal[i + 1] = nextDiagonal + diagonalChange;
      pivot = fma(cos, rotated, -offDiagonal);
      rotations.setRotation(i, cos, sin);
    }
    diagonal[first] -= diagonalChange;
    subdiagonal[first] = pivot;
    subdiagonal[last] = 0;
  }
}
