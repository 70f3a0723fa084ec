package io.github.covary.internal.probability;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.special.IncompleteBeta;
import io.github.covary.internal.special.IncompleteGamma;
import java.util.function.DoubleUnaryOperator;

/** The distribution of a squared Mahalanobis distance. An invalid covariance gives NaN. */
public final class MahalanobisDistribution {
  private MahalanobisDistribution() {}

  /** Returns the upper tail for a draw of the Gaussian itself, which is chi-square. */
  public static DoubleUnaryOperator createTail(CovarianceMatrix covariance) {
    if (!(covariance.getFactorizationResult() instanceof Factorization factorization)
        || factorization.getRank() == 0) {
      return MahalanobisDistribution::computeDegenerateTail;
    }
    IncompleteGamma gamma = new IncompleteGamma(0.5 * factorization.getRank());
    return distance -> gamma.computeUpper(0.5 * distance);
  }

  /**
   * Returns the upper tail for a new point under the maximum-likelihood fit to m rows. With rank r,
   * d² (m − r) / ((m + 1) r) has the F distribution with r and m − r degrees of freedom.
   */
  public static DoubleUnaryOperator createTail(CovarianceMatrix covariance, long fitRowCount) {
    if (!(covariance.getFactorizationResult() instanceof Factorization factorization)) {
      return MahalanobisDistribution::computeDegenerateTail;
    }
    int rank = factorization.getRank();
    // A singular fit of rank m − 1 spans only its own rows, so every new point is off its support.
    long minRowCount = rank + (rank < covariance.getDimension() ? 2L : 1L);
    if (fitRowCount < minRowCount) {
      throw new IllegalArgumentException(
          "fitRowCount must be at least "
              + minRowCount
              + " for a fit of rank "
              + rank
              + " in "
              + covariance.getDimension()
              + " dimensions, but is "
              + fitRowCount
              + "; fit to more rows, or in fewer dimensions");
    }
    if (rank == 0) {
      return MahalanobisDistribution::computeDegenerateTail;
    }
    IncompleteBeta beta = new IncompleteBeta(0.5 * (fitRowCount - rank), 0.5 * rank);
    double scale = fitRowCount + 1.0;
    return distance ->
        Double.isFinite(distance)
            ? beta.compute(scale / (scale + distance), distance / (scale + distance))
            : computeDegenerateTail(distance);
  }

  /** The tail where a distance is NaN, +∞, or 0 on a support of rank 0. */
  private static double computeDegenerateTail(double distance) {
    return Double.isNaN(distance) ? distance : distance < Double.POSITIVE_INFINITY ? 1 : 0;
  }

  /** Replaces each squared distance by its tail probability, and returns the array. */
  public static double[] applyTail(DoubleUnaryOperator tail, double[] distances) {
    Parallel.run(
        distances.length,
        CostModel.TAIL_PROBABILITY * distances.length,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            distances[i] = tail.applyAsDouble(distances[i]);
          }
        });
    return distances;
  }

  /** Returns the chi-square quantile of a probability in [0, 1]. */
  public static double computeQuantile(CovarianceMatrix covariance, double probability) {
    if (!(covariance.getFactorizationResult() instanceof Factorization factorization)) {
      return Double.NaN;
    }
    int rank = factorization.getRank();
    return rank == 0 ? 0 : 2 * new IncompleteGamma(0.5 * rank).invertLower(probability);
  }
}
