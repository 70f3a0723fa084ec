package io.github.covary.internal.probability;

import io.github.covary.internal.special.SpecialFunctions;

/**
 * An interval of a standard normal variable.
 *
 * @param width upper − lower, kept separately because shifting the bounds rounds a narrow one
 */
record StandardInterval(double lower, double upper, double width) {
  static StandardInterval createBelow(double upper) {
    return new StandardInterval(Double.NEGATIVE_INFINITY, upper, Double.POSITIVE_INFINITY);
  }

  boolean hasLowerBound() {
    return lower != Double.NEGATIVE_INFINITY;
  }

  boolean hasUpperBound() {
    return upper != Double.POSITIVE_INFINITY;
  }

  boolean isUnbounded() {
    return !hasLowerBound() && !hasUpperBound();
  }

  double computeLogProbability() {
    return SpecialFunctions.computeLogIntervalProbability(lower, upper, width);
  }

  /** Returns the interval of −x if {@code sign} is negative, and this one otherwise. */
  StandardInterval multiplyBySign(double sign) {
    return sign < 0 ? new StandardInterval(-upper, -lower, width) : this;
  }

  StandardInterval subtract(double shift) {
    return new StandardInterval(lower - shift, upper - shift, width);
  }

  StandardInterval intersect(StandardInterval other) {
    if (lower >= other.lower && upper <= other.upper) {
      return this;
    }
    if (other.lower >= lower && other.upper <= upper) {
      return other;
    }
    double maxLower = Math.max(lower, other.lower);
    double minUpper = Math.min(upper, other.upper);
    return new StandardInterval(
        maxLower, Math.max(maxLower, minUpper), Math.max(0, minUpper - maxLower));
  }
}
