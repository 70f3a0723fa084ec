package io.github.covary;

import io.github.covary.internal.probability.BoxEstimate;
import java.io.Serial;
import java.io.Serializable;

/**
 * The probability p of a box, with its error.
 *
 * @param logProbability log p: −∞ for an empty box, and NaN for an invalid Gaussian
 * @param relativeError the half-width of a 99% interval for p, divided by p. It exceeds the
 *     tolerance if {@code maxSampleCount} stopped the work, and is 0 for a deterministic result
 * @param sampleCount the number of points behind the estimate; 0 for a deterministic result
 */
public record ProbabilityEstimate(double logProbability, double relativeError, long sampleCount)
    implements Serializable {
  static ProbabilityEstimate fromEstimate(BoxEstimate estimate) {
    return new ProbabilityEstimate(
        estimate.logProbability(), estimate.relativeError(), estimate.sampleCount());
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    double[] numbers = {logProbability, relativeError};
    return SerialForm.createForm("ProbabilityEstimate", new long[] {sampleCount}, numbers, null);
  }
}
