package io.github.covary.internal.decomposition;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.TriangularMatrix;

/** Converts any square root M of a matrix to its lower factor L, with L Lᵀ = M Mᵀ. */
public final class Triangularization {
  private Triangularization() {}

  /**
   * Factors the concatenated parts: by Cholesky of the Gram matrix if it is well conditioned,
   * otherwise by LQ.
   */
  public static TriangularMatrix computeLowerFactor(PackedMatrix... parts) {
    CholeskyResult<TriangularMatrix> cholesky = Cholesky.factorizeGram(parts);
    return cholesky.isWellConditioned() ? cholesky.getFactor() : computeLowerFactorByLq(parts);
  }

  public static TriangularMatrix computeLowerFactorByLq(PackedMatrix... parts) {
    return TriangularMatrix.of(computeTrapezoidalFactor(PackedMatrix.concatenateColumns(parts)));
  }

  /**
   * Returns L with no more columns than M, which is overwritten, and no negative diagonal entry.
   */
  public static PackedMatrix computeTrapezoidalFactor(PackedMatrix matrix) {
    PackedMatrix lower = new LqDecomposition(matrix).getLower();
    double[] signs = new double[lower.columnCount];
    for (int j = 0; j < signs.length; j++) {
      // Not copySign: a stored copy does not keep the sign of a zero.
      signs[j] = lower.get(j, j) < 0 ? -1 : 1;
    }
    return lower.mapRows(
        (x, offset, width) -> PanelOperations.scaleRows(signs, x, offset, width), signs.length);
  }

  /**
   * Returns whether L's smallest singular value, with row i over scales[i], is well above a level.
   */
  public static boolean hasFullNumericalRank(
      TriangularMatrix factor, double[] scales, double tolerance) {
    return CholeskyResult.estimateMinEigenvalue(factor, scales)
        > tolerance * tolerance * scales.length;
  }
}
