package io.github.covary.bench.suite;

import java.util.Arrays;

/**
 * The times of one call that a fresh JVM repeats, in nanoseconds.
 *
 * @param warmUp the time of {@code Backend.warmUp()}, if it was called
 * @param steady the median of the last quarter of the run
 * @param fullSpeed when the first window starts whose median is near {@code steady}
 */
record RampUp(double warmUp, double first, double slowestLater, double steady, double fullSpeed) {
  private static final double WINDOW_NANOS = 1e8;
  private static final double MAX_FULL_SPEED_RATIO = 1.2;

  /** Takes the warm-up's time, followed by those of at least two calls. */
  static RampUp fromNanos(double[] nanos) {
    double quarterNanos = Arrays.stream(nanos).skip(1).sum() / 4;
    int tailStart = nanos.length;
    for (double sum = 0; sum < quarterNanos; ) {
      sum += nanos[--tailStart];
    }
    double steady = computeMedian(nanos, tailStart, nanos.length);
    double elapsed = 0;
    for (int from = 1, to = 1; from < tailStart; from = to) {
      double window = 0;
      while (window < WINDOW_NANOS && to < nanos.length) {
        window += nanos[to++];
      }
      if (computeMedian(nanos, from, to) <= MAX_FULL_SPEED_RATIO * steady) {
        break;
      }
      elapsed += window;
    }
    double slowestLater = Arrays.stream(nanos).skip(2).max().orElseThrow();
    return new RampUp(nanos[0], nanos[1], slowestLater, steady, elapsed);
  }

  static double computeMedian(double[] values, int from, int to) {
    return Arrays.stream(values, from, to).sorted().toArray()[(to - from) / 2];
  }
}
