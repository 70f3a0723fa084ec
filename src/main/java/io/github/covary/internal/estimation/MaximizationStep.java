package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.List;

/**
 * EM's update of the parameters from a pass's sums. Every covariance that it returns is positive
 * definite, and without regularization none lowers the expected log-likelihood.
 */
final class MaximizationStep {
  /**
   * Far above the rounding of the sums. A correlation matrix with a smaller eigenvalue has
   * collapsed, and gets this fraction of each column's variance.
   */
  private static final double COLLAPSE_FRACTION = 1e-10;

  /** A mean that moves by more standard deviations cancels over two digits of the variance. */
  private static final double MAX_STANDARDIZED_SHIFT = 10;

  private final boolean isDiagonal;
  private final boolean isRegularized;
  private final double[] addedVariance;
  private final double[] collapseVariance;

  /** A component's variance up to this is rounding, on the scale of its column. */
  private final double[] minVariance;

  MaximizationStep(double[] columnVariance, double regularization, boolean isDiagonal) {
    this.isDiagonal = isDiagonal;
    isRegularized = regularization > 0;
    addedVariance = Vectors.scale(regularization, columnVariance);
    collapseVariance = Vectors.scale(COLLAPSE_FRACTION, columnVariance);
    minVariance = Vectors.scale(Tolerances.EPSILON * Tolerances.EPSILON, columnVariance);
  }

  /** Returns whether the sums' centre is close enough to their mean for an accurate covariance. */
  boolean isCentered(ComponentSums sums) {
    double[] shift = sums.computeMeanShift();
    double[] variance = sums.computeVariance();
    for (int j = 0; j < shift.length && !sums.isEmpty(); j++) {
      double stddev = Math.sqrt(variance[j] + addedVariance[j] + minVariance[j]);
      if (!(Math.abs(shift[j]) <= MAX_STANDARDIZED_SHIFT * stddev)) {
        return false;
      }
    }
    return true;
  }

  /** An empty component gets the weight 0, and keeps its mean and covariance. */
  Mixture updateMixture(List<Moments> previous, List<ComponentSums> sums) {
    Moments[] components = previous.toArray(Moments[]::new);
    double[] weights = new double[components.length];
    double n = addedVariance.length;
    Parallel.run(
        components.length,
        components.length
            * n
            * (isDiagonal ? CostModel.COPIED_ENTRY : n * (n / 3 + CostModel.SYMMETRIC_ENTRY)),
        (from, to) -> {
          for (int k = from; k < to; k++) {
            ComponentSums sum = sums.get(k);
            if (!sum.isEmpty()) {
              CovarianceMatrix covariance = components[k].covariance();
              weights[k] = sum.getWeight();
              components[k] =
                  new Moments(
                      sum.computeMean(),
                      isDiagonal ? updateDiagonal(sum, covariance) : updateDense(sum, covariance));
            }
          }
        });
    return new Mixture(Mixture.divideBySum(weights), List.of(components));
  }

  private CovarianceMatrix updateDiagonal(ComponentSums sums, CovarianceMatrix previous) {
    double[] variance = Vectors.add(sums.computeVariance(), addedVariance);
    double[] previousVariance = previous.computeVariance();
    for (int j = 0; j < variance.length; j++) {
      if (!(variance[j] > minVariance[j])) {
        variance[j] = Math.min(collapseVariance[j], previousVariance[j]);
      }
    }
    return DiagonalCovariance.of(variance);
  }

  private CovarianceMatrix updateDense(ComponentSums sums, CovarianceMatrix previous) {
    CholeskyResult<TriangularMatrix> exact =
        Cholesky.factorizeInPlace(sums.computeCovariance(addedVariance));
    if (!hasCollapsed(exact)) {
      return new CholeskyCovariance(exact.getFactor());
    }
    CholeskyResult<TriangularMatrix> widened =
        Cholesky.factorizeInPlace(
            sums.computeCovariance(Vectors.add(addedVariance, collapseVariance)));
    if (widened.findFailureIndex() >= 0) {
      return previous;
    }
    CovarianceMatrix candidate = new CholeskyCovariance(widened.getFactor());
    PackedMatrix root = widened.getFactor().getMatrix().copyColumnRange(0, minVariance.length);
    return isRegularized || computeDeviance(candidate, root) <= computeDeviance(previous, root)
        ? candidate
        : previous;
  }

  private boolean hasCollapsed(CholeskyResult<TriangularMatrix> cholesky) {
    return !cholesky.allPivotsExceed(1, minVariance)
        || !(cholesky.isWellConditioned() || cholesky.estimateMinEigenvalue() > COLLAPSE_FRACTION);
  }

  /** Returns log det Σ + tr(Σ⁻¹ S), given a root of S plus the collapse variances. */
  private double computeDeviance(CovarianceMatrix covariance, PackedMatrix widenedRoot) {
    Factorization factorization = covariance.getFactorization();
    return factorization.getLogDeterminant()
        + factorization.computeWhitenedFrobeniusSquared(
            widenedRoot, widenedRoot.computeSquaredRowNorms())
        - Norms.dot(collapseVariance, factorization.computePrecisionDiagonal());
  }
}
