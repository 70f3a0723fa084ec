package io.github.covary;

import java.io.Serial;
import java.io.Serializable;

/**
 * The result of EM.
 *
 * @param mixture the fitted mixture
 * @param logLikelihood the sum over the rows of weight times log-density, under {@code mixture}
 * @param iterationCount the number of iterations that ran
 * @param isConverged false if EM stopped at the iteration limit before it reached the tolerance
 */
public record MixtureFit(
    GaussianMixture mixture, double logLikelihood, int iterationCount, boolean isConverged)
    implements Serializable {
  /**
   * Creates a result.
   *
   * @param mixture the fitted mixture
   * @param logLikelihood its log-likelihood
   * @param iterationCount not negative
   * @param isConverged whether EM reached the tolerance
   */
  public MixtureFit {
    Arguments.requireNonNull(mixture, "mixture");
    Arguments.requireAtLeast(0, iterationCount, "iterationCount");
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromMixtureFit(this);
  }
}
