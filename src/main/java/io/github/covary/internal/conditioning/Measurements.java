package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Leaves out the measurements whose noise is infinite, and merges repeated ones. */
public final class Measurements {
  private Measurements() {}

  /** Observes y = H x + noise. */
  public static Posterior observe(
      Moments prior, RowMajorView h, double[] y, CovarianceMatrix noise) {
    int[] kept = findInformative(y, noise);
    if (kept == null) {
      return Observation.observeLinear(prior, h, y, noise);
    }
    return kept.length == 0
        ? keepPrior(prior)
        : Observation.observeLinear(
            prior,
            h.selectRows(kept),
            Vectors.gatherAtIndices(y, kept),
            noise.selectMarginal(kept));
  }

  /** Observes y = x[indices] + noise, where an index may repeat. */
  public static Posterior observe(
      Moments prior, int[] indices, double[] y, CovarianceMatrix noise) {
    int[] kept = findInformative(y, noise);
    if (kept == null) {
      return mergeAndObserve(prior, indices, y, noise);
    }
    return kept.length == 0
        ? keepPrior(prior)
        : mergeAndObserve(
            prior,
            Arrays.stream(kept).map(i -> indices[i]).toArray(),
            Vectors.gatherAtIndices(y, kept),
            noise.selectMarginal(kept));
  }

  private static Posterior keepPrior(Moments prior) {
    prior.covariance().requireSemidefinite(Observation.PRIOR_NAME);
    return new Posterior(prior, 0);
  }

  /**
   * Returns the measurements whose noise variance is not +∞, or null for all. They must be finite.
   */
  public static int @Nullable [] findInformative(double[] y, CovarianceMatrix noise) {
    if (noise.hasDensity() && Vectors.findFirstNonFinite(y) < 0) {
      return null;
    }
    double[] variance =
        noise.isCovarianceDefined() ? noise.computeVariance() : new double[y.length];
    int[] kept =
        IntStream.range(0, y.length).filter(i -> variance[i] != Double.POSITIVE_INFINITY).toArray();
    for (int i : kept) {
      if (!Double.isFinite(y[i])) {
        throw new IllegalArgumentException(
            "y must be finite, but y["
                + i
                + "] is "
                + y[i]
                + "; to leave a measurement out, remove it from the arguments or set its noise variance to Double.POSITIVE_INFINITY");
      }
    }
    return kept.length == y.length ? null : kept;
  }

  /** Independent measurements of one coordinate are equivalent to their precision-weighted mean. */
  private static Posterior mergeAndObserve(
      Moments prior, int[] indices, double[] y, CovarianceMatrix noise) {
    if (!(noise instanceof DiagonalCovariance diagonal) || !noise.isPositiveDefinite()) {
      return Observation.ofUnitRows(prior, indices, y, noise);
    }
    if (Vectors.findRepeat(indices) < 0) {
      return Observation.observeCoordinates(prior, indices, y, diagonal);
    }
    Map<Integer, Integer> positions = new LinkedHashMap<>();
    double[] values = new double[y.length];
    double[] variances = new double[y.length];
    double logEvidence = 0;
    for (int i = 0; i < y.length; i++) {
      int position = positions.computeIfAbsent(indices[i], _ -> positions.size());
      double variance = diagonal.getVariance(i);
      if (variances[position] == 0) {
        values[position] = y[i];
        variances[position] = variance;
      } else {
        double total = variances[position] + variance;
        double difference = y[i] - values[position];
        logEvidence +=
            Density.computeLogNormalizer(1, StrictMath.log(total))
                - 0.5 * difference / total * difference;
        values[position] += variances[position] / total * difference;
        variances[position] = CoordinateUpdates.combineVariances(variances[position], variance);
      }
    }
    int[] distinct = positions.keySet().stream().mapToInt(Integer::intValue).toArray();
    Posterior update =
        Observation.observeCoordinates(
            prior,
            distinct,
            Arrays.copyOf(values, distinct.length),
            DiagonalCovariance.of(Arrays.copyOf(variances, distinct.length)));
    return new Posterior(update.moments(), logEvidence + update.logEvidence());
  }
}
