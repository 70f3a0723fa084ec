package io.github.covary.internal.probability;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.internal.random.stream.Keys;
import java.util.Arrays;

/** Independent scrambles of one Sobol sequence, whose spread gives an estimate's error. */
final class Scrambles {
  /** Fewer would converge faster, but their spread would be unreliable. */
  static final int COUNT = 16;

  /** The points of a scramble are counted in an int. */
  static final long MAX_SAMPLE_COUNT = (long) COUNT << 30;

  /**
   * Student's t with COUNT − 1 degrees of freedom, for a 99.5% interval. Stopping at the first
   * round that looks accurate about doubles the misses, which leaves 99%.
   */
  private static final double STUDENT_QUANTILE = 3.286;

  private Scrambles() {}

  static SobolPoints[] createPoints(IntegrationSettings settings, int dimension) {
    SobolPoints[] points = new SobolPoints[COUNT];
    Arrays.setAll(points, s -> createScramble(settings, s, dimension));
    return points;
  }

  static SobolPoints createScramble(IntegrationSettings settings, int index, int dimension) {
    return new SobolPoints(settings.key(), Keys.QUASI_RANDOM_INTEGRAL_DOMAIN, index, dimension);
  }

  /** Returns the points per scramble of a first round. Only a power of two is evenly spread. */
  static int getFirstPointCount(IntegrationSettings settings, int preferredCount) {
    return Integer.highestOneBit(Math.clamp(settings.maxSampleCount() / COUNT, 0, preferredCount));
  }

  static double computeMean(double[] estimates) {
    return Norms.sumElements(estimates, COUNT) / COUNT;
  }

  /** Returns the half-width of the 99% interval for the mean of one estimate per scramble. */
  static double computeHalfWidth(double[] estimates) {
    double mean = computeMean(estimates);
    double sumOfSquares = 0;
    for (double estimate : estimates) {
      sumOfSquares += (estimate - mean) * (estimate - mean);
    }
    return STUDENT_QUANTILE * Math.sqrt(sumOfSquares / (COUNT * (COUNT - 1)));
  }
}
