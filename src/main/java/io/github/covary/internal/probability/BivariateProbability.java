package io.github.covary.internal.probability;

import org.jspecify.annotations.Nullable;

/** Box probabilities of two standard normals with one correlation. It is not thread-safe. */
final class BivariateProbability {
  private final double correlation;
  private final int maxCount;
  private @Nullable BivariateCdf cdf;

  /** Takes the largest number of points in a call of {@link #computeLogCdfs}. */
  BivariateProbability(double correlation, int maxCount) {
    this.maxCount = maxCount;
    this.correlation = correlation;
  }

  double getCorrelation() {
    return correlation;
  }

  double computeLogProbability(StandardInterval first, StandardInterval second) {
    if (first.hasLowerBound() || second.hasLowerBound()) {
      return integrateBox(first, second);
    }
    double[] result = new double[1];
    computeLogCdfs(new double[] {first.upper()}, new double[] {second.upper()}, result, 0, 1);
    return result[0];
  }

  /** Sets out to log P(X ≤ first, Y ≤ second) for each point. */
  void computeLogCdfs(double[] first, double[] second, double[] out, int outOffset, int count) {
    if (cdf == null) {
      cdf = new BivariateCdf(correlation, maxCount);
    }
    cdf.computeLogCdfs(first, second, out, outOffset, count);
    for (int i = 0; i < count; i++) {
      if (Double.isNaN(out[outOffset + i])) {
        out[outOffset + i] =
            integrateBox(
                StandardInterval.createBelow(first[i]), StandardInterval.createBelow(second[i]));
      }
    }
  }

  /** Returns the log-probability of any box, by adaptive quadrature unless one interval decides. */
  double integrateBox(StandardInterval first, StandardInterval second) {
    if (Math.abs(correlation) == 1) {
      return first.intersect(second.multiplyBySign(correlation)).computeLogProbability();
    }
    double firstLog = first.computeLogProbability();
    double secondLog = second.computeLogProbability();
    double logProduct = firstLog + secondLog;
    if (correlation == 0
        || !Double.isFinite(logProduct)
        || first.isUnbounded()
        || second.isUnbounded()) {
      return logProduct;
    }
    // The less probable interval confines the integrand more.
    StandardInterval outer = firstLog <= secondLog ? first : second;
    StandardInterval[] inner = {firstLog <= secondLog ? second : first};
    return new ConditionalIntegral(outer, inner, new double[] {correlation}, null)
        .computeLogProbability();
  }
}
