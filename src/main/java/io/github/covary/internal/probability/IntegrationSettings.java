package io.github.covary.internal.probability;

import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;

/**
 * Checked options of an integration.
 *
 * @param isToleranceRequired whether the caller has no use for a result that misses the tolerance
 */
public record IntegrationSettings(
    double tolerance, long maxSampleCount, Bits128 key, boolean isToleranceRequired) {
  /** One panel for each scramble. */
  public static final int MIN_SAMPLE_COUNT = 256;

  /** Reaches 1e-3 for weights whose variance is up to twice their squared mean. */
  private static final long DEFAULT_MAX_SAMPLE_COUNT = 1L << 24;

  /** From here on, a slow error falls about as the square root of the sample count. */
  private static final long MIN_EXTRAPOLATED_COUNT = 1L << 16;

  /** Covers the noise in an extrapolated error, and what quasi-random points may still gain. */
  private static final double EXTRAPOLATION_MARGIN = 4;

  public static final IntegrationSettings PROBABILITY_DEFAULTS =
      new IntegrationSettings(1e-3, DEFAULT_MAX_SAMPLE_COUNT, Keys.deriveFromSeed(0), false);

  /** Moments depend on every variable, so they gain less from quasi-random points. */
  public static final IntegrationSettings MOMENT_DEFAULTS =
      new IntegrationSettings(1e-2, DEFAULT_MAX_SAMPLE_COUNT, PROBABILITY_DEFAULTS.key, true);

  IntegrationSettings requireTolerance() {
    return new IntegrationSettings(tolerance, maxSampleCount, key, true);
  }

  /** Returns whether a result that misses the tolerance is worth twice its points. */
  boolean shouldDouble(long sampleCount, double error) {
    boolean isOutOfReach =
        sampleCount >= MIN_EXTRAPOLATED_COUNT
            && error * Math.sqrt((double) sampleCount / maxSampleCount)
                > EXTRAPOLATION_MARGIN * tolerance;
    return sampleCount <= Math.min(maxSampleCount, Scrambles.MAX_SAMPLE_COUNT) / 2
        && !(isToleranceRequired && isOutOfReach);
  }

  /** Returns the settings of one of several independent blocks. */
  IntegrationSettings deriveForBlock(int block, double blockTolerance) {
    return new IntegrationSettings(
        blockTolerance,
        maxSampleCount,
        key.computeBlock(block, Keys.BOX_BLOCK_DOMAIN),
        isToleranceRequired);
  }
}
