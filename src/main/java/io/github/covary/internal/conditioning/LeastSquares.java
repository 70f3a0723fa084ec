package io.github.covary.internal.conditioning;

import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/** The z that minimises ‖Fᵀ z − y‖² + ridge ‖z‖², from one factor of F with y appended as a row. */
final class LeastSquares {
  /** C, with C Cᵀ = F Fᵀ + ridge I. */
  final TriangularMatrix factor;

  final double[] solution;

  /** The minimum of the objective. */
  final double squaredResidual;

  /** The system is F with y as one more row; the ridge is 1 or 0. */
  LeastSquares(PackedMatrix system, double ridge) {
    int unknownCount = system.getRowCount() - 1;
    // The last 1 keeps the factor invertible when the fit is exact.
    double[] regularization = Vectors.createFilled(unknownCount + 1, ridge);
    regularization[unknownCount] = 1;
    PackedMatrix augmentedFactor =
        Triangularization.computeLowerFactor(system, PackedMatrix.createDiagonal(regularization))
            .getMatrix();
    factor = TriangularMatrix.copyLeadingBlock(augmentedFactor, unknownCount);
    double[] lastRow = augmentedFactor.getRow(unknownCount);
    squaredResidual = Math.max(0, lastRow[unknownCount] * lastRow[unknownCount] - 1);
    solution = Arrays.copyOf(lastRow, unknownCount);
    factor.apply(true, true, solution, 0, 1);
  }

  /** M C⁻ᵀ, a factor of M (C Cᵀ)⁻¹ Mᵀ. Overwrites M. */
  PackedMatrix solveRightTransposed(PackedMatrix m) {
    return m.mapRows(
        (x, offset, width) -> factor.apply(true, false, x, offset, width),
        (double) factor.getSize() * factor.getSize());
  }
}
