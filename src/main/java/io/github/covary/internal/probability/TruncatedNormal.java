package io.github.covary.internal.probability;

import static io.github.covary.internal.special.SpecialFunctions.computeLogCdf;
import static io.github.covary.internal.special.SpecialFunctions.computeLogIntervalProbability;
import static io.github.covary.internal.special.SpecialFunctions.computeQuantileFromLog;
import static io.github.covary.internal.special.SpecialFunctions.exp;
import static io.github.covary.internal.special.SpecialFunctions.log;

/**
 * A standard normal truncated to an interval. Methods take the width separately, because shifting a
 * narrow interval rounds the difference of its bounds.
 */
record TruncatedNormal(double logProbability, double mean, double variance) {
  private static final double LOG_SQRT_TWO_PI = 0.9189385332046728;

  /** Beyond this bound, the closed form of the variance has lost over five digits. */
  private static final double MIN_TAIL_BOUND = 6;

  /** Enough for full precision in the power series and in the continued fraction. */
  private static final int TERM_COUNT = 24;

  /** Where the log-density varies by less, a linear density is exact to 1e-12. */
  private static final double MAX_LINEAR_VARIATION = 1e-6;

  static TruncatedNormal fromInterval(double lower, double upper, double width) {
    if (upper < -lower) {
      TruncatedNormal reflected = fromInterval(-upper, -lower, width);
      return new TruncatedNormal(reflected.logProbability, -reflected.mean, reflected.variance);
    }
    double logProbability = computeLogIntervalProbability(lower, upper, width);
    if (width * Math.max(1, upper) <= 1) {
      return expandNarrow(logProbability, lower + width / 2, width / 2);
    }
    if (lower > MIN_TAIL_BOUND) {
      return expandTail(logProbability, lower, width);
    }
    double lowerDensity = exp(-0.5 * lower * lower - LOG_SQRT_TWO_PI - logProbability);
    double upperDensity = exp(-0.5 * upper * upper - LOG_SQRT_TWO_PI - logProbability);
    double mean = lowerDensity - upperDensity;
    double excess =
        (lowerDensity == 0 ? 0 : (lower - mean) * lowerDensity)
            - (upperDensity == 0 ? 0 : (upper - mean) * upperDensity);
    return new TruncatedNormal(logProbability, mean, Math.min(1, 1 + excess));
  }

  /** Integrates the power series of exp(−m t − t² / 2), for t = x − m and the midpoint m. */
  private static TruncatedNormal expandNarrow(
      double logProbability, double midpoint, double halfWidth) {
    double slope = midpoint * halfWidth;
    double curvature = halfWidth * halfWidth;
    double evenTerm = 1;
    double oddTerm = 0;
    double moment0 = 0;
    double moment1 = 0;
    double moment2 = 0;
    for (int k = 0; k < TERM_COUNT; k += 2) {
      oddTerm = -(slope * evenTerm + curvature * oddTerm) / (k + 1);
      moment0 += evenTerm / (k + 1);
      moment1 += oddTerm / (k + 3);
      moment2 += evenTerm / (k + 3);
      evenTerm = -(slope * oddTerm + curvature * evenTerm) / (k + 2);
    }
    double offset = moment1 / moment0;
    return new TruncatedNormal(
        logProbability,
        midpoint + halfWidth * offset,
        curvature * (moment2 / moment0 - offset * offset));
  }

  /** Subtracts the tail beyond the upper bound from that beyond the lower, in moments about it. */
  private static TruncatedNormal expandTail(double logProbability, double lower, double width) {
    double lowerRatio = computeMomentRatio(lower);
    double lowerExcess = 1 / (lower + lowerRatio);
    double moment1 = lowerExcess;
    double moment2 = lowerExcess * lowerRatio;
    double densityRatio = exp(-width * (lower + width / 2));
    if (densityRatio > 0) {
      double upper = lower + width;
      double upperRatio = computeMomentRatio(upper);
      double upperExcess = 1 / (upper + upperRatio);
      double tailRatio = densityRatio * (lower + lowerExcess) / (upper + upperExcess);
      double upperMoment2 = upperExcess * (upperRatio + 2 * width) + width * width;
      moment1 = (moment1 - tailRatio * (width + upperExcess)) / (1 - tailRatio);
      moment2 = (moment2 - tailRatio * upperMoment2) / (1 - tailRatio);
    }
    return new TruncatedNormal(logProbability, lower + moment1, moment2 - moment1 * moment1);
  }

  /** Returns E[(x − a)²] / E[x − a] given x > a, by Laplace's continued fraction. */
  private static double computeMomentRatio(double a) {
    double fraction = 0;
    for (int k = TERM_COUNT; k >= 2; k--) {
      fraction = k / (a + fraction);
    }
    return fraction;
  }

  /** Returns the quantile at 0 &lt; {@code uniform} &lt; 1, for an interval of positive mass. */
  static double computeQuantile(
      double lower, double upper, double width, double logProbability, double uniform) {
    if (upper > -lower) {
      return -computeQuantile(-upper, -lower, width, logProbability, 1 - uniform);
    }
    if (width * (1 - lower) < MAX_LINEAR_VARIATION) {
      return lower + width * uniform * (1 - (lower + width / 2) * width * (1 - uniform) / 2);
    }
    double logUpperCdf = computeLogCdf(upper);
    double fraction = Math.min(1, exp(logProbability - logUpperCdf));
    double quantile = computeQuantileFromLog(logUpperCdf + log(1 - fraction + fraction * uniform));
    return Math.min(Math.max(quantile, lower), upper);
  }
}
