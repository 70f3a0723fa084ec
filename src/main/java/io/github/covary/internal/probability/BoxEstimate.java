package io.github.covary.internal.probability;

import io.github.covary.internal.decomposition.Tolerances;

/** A log-probability, with the relative half-width of the probability's 99% interval. */
public record BoxEstimate(double logProbability, double relativeError, long sampleCount) {
  /** The rounding of a log-weight, relative to its magnitude. More points cannot reduce it. */
  private static final double LOG_ROUNDING = 64 * Tolerances.EPSILON;

  static BoxEstimate createExact(double logProbability) {
    return new BoxEstimate(logProbability, 0, 0);
  }

  /** Returns whether the probability is known to be 0. */
  boolean isEmpty() {
    return logProbability == Double.NEGATIVE_INFINITY && relativeError == 0;
  }

  boolean meetsTolerance(double tolerance) {
    return relativeError <= tolerance
        || (Double.isFinite(logProbability) && relativeError <= LOG_ROUNDING * -logProbability);
  }

  /** Returns the log-probability, which may be NaN, or throws if its error is too large. */
  double requireTolerance(double tolerance) {
    if (!Double.isNaN(logProbability) && !meetsTolerance(tolerance)) {
      throw new IllegalStateException(
          ("the box's probability needs a relative error of %s, but has %s after %s points, at a"
                  + " log-probability of %s; call estimateProbability, which returns its error and"
                  + " takes a larger maxSampleCount")
              .formatted(tolerance, (float) relativeError, sampleCount, (float) logProbability));
    }
    return logProbability;
  }

  /** Returns the estimate of the product with an independent one. */
  BoxEstimate multiplyIndependent(BoxEstimate other) {
    return new BoxEstimate(
        logProbability + other.logProbability,
        Math.sqrt(relativeError * relativeError + other.relativeError * other.relativeError),
        Math.max(sampleCount, other.sampleCount));
  }
}
