package io.github.covary;

import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The result of observing the members of a batch.
 *
 * @param posterior each member's distribution, given its observation
 * @param logEvidence per member, the observation's log-density under the prior and the noise; 0 for
 *     a member that was not observed
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out, and compared by content.
public record BatchUpdate(GaussianBatch posterior, double[] logEvidence) implements Serializable {
  /**
   * Creates the result.
   *
   * @param posterior the members
   * @param logEvidence one entry per member
   */
  public BatchUpdate {
    int count = Arguments.requireNonNull(posterior, "posterior").count();
    logEvidence = Arguments.requireLength(logEvidence, count, "logEvidence").clone();
  }

  /** {@return a copy of each member's log-evidence} */
  @Override
  public double[] logEvidence() {
    return logEvidence.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BatchUpdate that
        && Arrays.equals(logEvidence, that.logEvidence)
        && posterior.equals(that.posterior);
  }

  @Override
  public int hashCode() {
    return 31 * posterior.hashCode() + Arrays.hashCode(logEvidence);
  }

  @Override
  public String toString() {
    return "BatchUpdate[posterior=" + posterior + "]";
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return BatchForms.fromUpdate(this);
  }
}
