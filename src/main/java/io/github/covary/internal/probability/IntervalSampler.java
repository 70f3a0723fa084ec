package io.github.covary.internal.probability;

import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * Inverts the cdf of one truncated standard normal per lane. All lanes first take plain
 * probabilities, which is fastest if the intervals lie mostly below zero. A lane whose probability
 * underflows or cancels is then redone in logs.
 */
final class IntervalSampler {
  /** This many of {@link #probabilities} can be multiplied without underflow. */
  static final int MAX_FACTOR_COUNT = 4;

  private static final double MIN_PROBABILITY = 1e-75;

  /** A difference of cdfs that is this fraction of them still has eight digits. */
  private static final double MIN_CDF_FRACTION = 1e-6;

  private static final double MAX_CDF = Math.nextDown(1.0);

  final double[] lower;
  final double[] upper;
  final double[] uniforms;
  final double[] quantiles;

  /** Each lane's probability, or 1 if its logarithm was added to the log-weight instead. */
  final double[] probabilities;

  private final double[] lowerCdfs;

  IntervalSampler(int maxLaneCount) {
    lower = new double[maxLaneCount];
    upper = new double[maxLaneCount];
    uniforms = new double[maxLaneCount];
    quantiles = new double[maxLaneCount];
    probabilities = new double[maxLaneCount];
    lowerCdfs = new double[maxLaneCount];
  }

  /** Sets each lane's interval to [lowerBound, upperBound] − offsets[l]. */
  void setIntervals(double lowerBound, double upperBound, double[] offsets, int laneCount) {
    for (int l = 0; l < laneCount; l++) {
      lower[l] = lowerBound - offsets[l];
      upper[l] = upperBound - offsets[l];
    }
  }

  /** Intersects each lane's interval with [lowerBound, upperBound] − offsets[l]. */
  void intersectIntervals(double lowerBound, double upperBound, double[] offsets, int laneCount) {
    for (int l = 0; l < laneCount; l++) {
      lower[l] = Math.max(lower[l], lowerBound - offsets[l]);
      upper[l] = Math.min(upper[l], upperBound - offsets[l]);
    }
  }

  /** Subtracts means[l] from each lane's interval, and multiplies it by {@code scale}. */
  void standardizeIntervals(double[] means, double scale, int laneCount) {
    for (int l = 0; l < laneCount; l++) {
      lower[l] = (lower[l] - means[l]) * scale;
      upper[l] = (upper[l] - means[l]) * scale;
    }
  }

  /**
   * Sets {@link #quantiles} and {@link #probabilities}. An empty interval has the quantile 0.
   *
   * @param width the exact width of every interval, or NaN if they differ
   */
  void computeQuantiles(double width, boolean hasLowerBound, double[] logWeights, int laneCount) {
    SpecialFunctions.computeCdf(upper, 0, probabilities, 0, laneCount);
    if (hasLowerBound) {
      SpecialFunctions.computeCdf(lower, 0, lowerCdfs, 0, laneCount);
    } else {
      Arrays.fill(lowerCdfs, 0, laneCount, 0);
    }
    interpolateCdfs(laneCount);
    SpecialFunctions.computeQuantile(quantiles, 0, quantiles, 0, laneCount);
    for (int l = 0; l < laneCount; l++) {
      if (probabilities[l] < MIN_CDF_FRACTION * lowerCdfs[l] + MIN_PROBABILITY) {
        logWeights[l] += recomputeInLogs(l, Double.isNaN(width) ? upper[l] - lower[l] : width);
      }
    }
  }

  private void interpolateCdfs(int laneCount) {
    for (int l = 0; l < laneCount; l++) {
      double probability = probabilities[l] - lowerCdfs[l];
      probabilities[l] = probability;
      quantiles[l] = Math.min(lowerCdfs[l] + uniforms[l] * probability, MAX_CDF);
    }
  }

  /** Returns the lane's log-probability. */
  private double recomputeInLogs(int lane, double width) {
    double logProbability =
        width > 0
            ? SpecialFunctions.computeLogIntervalProbability(lower[lane], upper[lane], width)
            : Double.NEGATIVE_INFINITY;
    probabilities[lane] = 1;
    quantiles[lane] =
        logProbability > Double.NEGATIVE_INFINITY
            ? TruncatedNormal.computeQuantile(
                lower[lane], upper[lane], width, logProbability, uniforms[lane])
            : 0;
    return logProbability;
  }
}
