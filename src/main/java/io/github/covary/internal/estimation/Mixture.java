package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A mixture whose arguments have been checked. The weights add up to one, and are never modified.
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
public record Mixture(double[] weights, List<Moments> components) {
  /** Returns the weights over their sum. It is idempotent, so that a stored copy is equal. */
  public static double[] normalizeWeights(double[] weights) {
    // Adding zero turns −0 into 0, which equals would distinguish.
    double[] copy = Vectors.add(weights, new double[weights.length]);
    double sum = Norms.sumElements(copy, copy.length);
    return Math.abs(sum - 1) <= Tolerances.SUM_ROUNDING * copy.length ? copy : divideBySum(copy);
  }

  static double[] divideBySum(double[] weights) {
    // An exact scaling, after which the sum cannot overflow.
    double[] scaled =
        Vectors.scale(Math.scalb(1.0, -Math.getExponent(Vectors.findMax(weights))), weights);
    double sum = Norms.sumElements(scaled, scaled.length);
    return Arrays.stream(scaled).map(weight -> weight / sum).toArray();
  }

  int getComponentCount() {
    return weights.length;
  }

  int getDimension() {
    return components.getFirst().mean().length;
  }

  /** Returns whether the components of positive weight all have densities, of the same rank. */
  boolean hasDensity() {
    int rank = -1;
    for (int k = 0; k < weights.length; k++) {
      if (weights[k] > 0) {
        if (!(components.get(k).covariance().getFactorizationResult()
                instanceof Factorization factorization)
            || (rank >= 0 && factorization.getRank() != rank)) {
          return false;
        }
        rank = factorization.getRank();
      }
    }
    return true;
  }

  /** Throws unless every component of positive weight has a finite mean. */
  void requireFiniteMeans() {
    for (int k = 0; k < weights.length; k++) {
      double[] mean = components.get(k).mean();
      int index = Vectors.findFirstNonFinite(mean);
      if (weights[k] > 0 && index >= 0) {
        throw new IllegalArgumentException(
            "components[%s] must have a finite mean, but mean[%s] is %s"
                .formatted(k, index, mean[index]));
      }
    }
  }

  /**
   * Returns the mean and the covariance: that within the components plus that between their means.
   *
   * @param means the components' means, one per row
   */
  public Moments matchMoments(PointStorage means) {
    requireFiniteMeans();
    MaximumLikelihood between = new MaximumLikelihood(means, weights);
    CovarianceMatrix within =
        IntStream.range(0, weights.length)
            .filter(k -> weights[k] > 0)
            .mapToObj(k -> components.get(k).covariance().scaleCopy(weights[k]))
            .reduce(CovarianceMatrix::plus)
            .orElseThrow();
    if (between.rows.includedRowCount == 1) {
      return components.get(between.rows.maxWeightIndex);
    }
    int n = getDimension();
    boolean keepsLowRank =
        weights.length < n
            && (within instanceof DiagonalCovariance || within instanceof LowRankCovariance)
            && within.isPositiveDefinite();
    return new Moments(
        between.computeMean(),
        within.plus(
            keepsLowRank
                ? LowRankCovariance.of(between.computeRoot(), new double[n])
                : between.fitDense().covariance()));
  }
}
