package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.matrix.Vectors;

/**
 * The semidefinite factor of a structure that cannot pivot, but is preserved by a diagonal shift.
 */
final class ShiftedFactorization {
  /** Up to this dimension, the entries are factored as a dense matrix, with pivoting. */
  static final int MAX_PIVOTED_DIMENSION = 4096;

  /** The ratio between one trial shift of the diagonal and the next. */
  private static final double SHIFT_RATIO = 100;

  private ShiftedFactorization() {}

  /** Factors a covariance that has finite entries and no density. */
  static FactorizationResult factorize(CovarianceMatrix covariance) {
    FactorizationResult shifted = factorizeShifted(covariance, 1);
    if (!shifted.isPositiveDefinite()) {
      return covariance.getFactorizationResult();
    }
    if (covariance.getDimension() <= MAX_PIVOTED_DIMENSION) {
      return covariance.factorizeAsDense();
    }
    // Without pivoting, elimination is stable only for a positive definite matrix, so the factor
    // is that of the nearest trial shift that gives one.
    for (double fraction = 1 / SHIFT_RATIO; ; fraction /= SHIFT_RATIO) {
      FactorizationResult closer = factorizeShifted(covariance, fraction);
      if (!closer.isPositiveDefinite()
          || fraction * Tolerances.DEFAULT_RESIDUAL < Tolerances.EPSILON) {
        return shifted;
      }
      shifted = closer;
    }
  }

  /** Factors Σ plus a fraction of the shift that a semidefinite matrix may need. */
  static FactorizationResult factorizeShifted(CovarianceMatrix covariance, double fraction) {
    double[] allowances = Tolerances.computeDiagonalAllowances(covariance.computeVariance());
    return covariance
        .plus(DiagonalCovariance.of(Vectors.scale(fraction, allowances)))
        .getFactorizationResult();
  }
}
