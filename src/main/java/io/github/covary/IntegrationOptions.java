package io.github.covary;

import io.github.covary.internal.probability.IntegrationSettings;
import java.io.Serial;
import java.io.Serializable;

/**
 * When an integration over a box stops, and which random points it uses.
 *
 * @param relativeTolerance the half-width of the 99% interval at which to stop: relative to the
 *     probability, or for moments to the truncated standard deviation
 * @param maxSampleCount the most points to use. The count that is used is a power of two
 * @param key selects the points; different keys give independent estimates
 */
public record IntegrationOptions(double relativeTolerance, long maxSampleCount, RandomKey key)
    implements Serializable {
  /**
   * Checks the options.
   *
   * @param relativeTolerance finite and not negative; 0 uses all the points
   * @param maxSampleCount at least 256
   * @param key any key
   */
  public IntegrationOptions {
    if (!(relativeTolerance >= 0 && Double.isFinite(relativeTolerance))) {
      throw new IllegalArgumentException(
          "relativeTolerance must be finite and at least 0, but is " + relativeTolerance);
    }
    Arguments.requireAtLeast(
        IntegrationSettings.MIN_SAMPLE_COUNT, maxSampleCount, "maxSampleCount");
    Arguments.requireNonNull(key, "key");
  }

  static IntegrationSettings toSettings(IntegrationOptions options) {
    Arguments.requireNonNull(options, "options");
    return new IntegrationSettings(
        options.relativeTolerance, options.maxSampleCount, options.key.bits, false);
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    long[] integers = {maxSampleCount, key.bits.first(), key.bits.second()};
    return SerialForm.createForm(
        "IntegrationOptions", integers, new double[] {relativeTolerance}, null);
  }
}
