package io.github.covary.bench.timing;

/**
 * The schedule of one case in one worker.
 *
 * @param warmupSeconds how long a JVM must be in steady state before it is measured
 * @param measurementSeconds the total over all rounds
 */
public record Timing(double warmupSeconds, double measurementSeconds, int roundCount) {
  /** The schedule of the suites that compare Covary with peers. */
  public static final Timing DEFAULT = new Timing(0.21, 0.25, 5);

  double getRoundSeconds() {
    return measurementSeconds / roundCount;
  }
}
