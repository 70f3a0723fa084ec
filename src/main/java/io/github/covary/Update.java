package io.github.covary;

import java.io.Serial;
import java.io.Serializable;

/**
 * The result of an observation.
 *
 * @param posterior the distribution of all coordinates, given the observation
 * @param logEvidence the observation's log-density under the prior and the noise
 */
public record Update(Gaussian posterior, double logEvidence) implements Serializable {
  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromUpdate(this);
  }
}
