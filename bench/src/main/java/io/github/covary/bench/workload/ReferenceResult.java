package io.github.covary.bench.workload;

import io.github.covary.Points;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Covary's result for a case, which a peer must match before its time is reported. */
public final class ReferenceResult {
  /** Relative to the result's largest entry. The inputs are well conditioned. */
  private static final double TOLERANCE = 1e-9;

  /** Twice the 99% half-width of the difference between two estimates. */
  private static final double ESTIMATE_TOLERANCE = 3e-3;

  private static final int MIN_NORMAL_COUNT = 200_000;
  private static final double MAX_STANDARD_ERRORS = 5;

  private final Problem problem;
  private final double[] expected;

  public ReferenceResult(BenchmarkCase benchmarkCase) {
    problem = new Problem(benchmarkCase);
    expected = benchmarkCase.operation().callFactory().apply(problem).computeResult();
  }

  /** Holds exactly the inputs that Covary's call read. */
  public Problem getProblem() {
    return problem;
  }

  /**
   * Throws unless a peer's results agree with Covary's.
   *
   * @param resultsByCallCount returns the concatenated results of the given number of calls
   */
  public void check(IntFunction<double[]> resultsByCallCount) {
    boolean isRandom = problem.getCase().operation().isRandom();
    int callCount = isRandom ? Math.ceilDiv(MIN_NORMAL_COUNT, expected.length) : 1;
    double[] actual = resultsByCallCount.apply(callCount);
    if (actual.length != callCount * expected.length) {
      throw new IllegalStateException(
          "the result has length " + actual.length + ", expected " + callCount * expected.length);
    }
    if (isRandom) {
      checkSamples(removeRepeatedResults(actual));
    } else {
      checkEntries(actual);
    }
  }

  private void checkEntries(double[] actual) {
    double tolerance = problem.getCase().operation().isEstimate() ? ESTIMATE_TOLERANCE : TOLERANCE;
    double maxError = tolerance * Arrays.stream(expected).map(Math::abs).max().orElseThrow();
    for (int i = 0; i < expected.length; i++) {
      if (!(Math.abs(actual[i] - expected[i]) <= maxError)) {
        throw new IllegalStateException(
            "entry " + i + " is " + actual[i] + ", but Covary's is " + expected[i]);
      }
    }
  }

  /** A peer with a fixed key returns the same samples from every call, which count only once. */
  private double[] removeRepeatedResults(double[] samples) {
    int length = expected.length;
    boolean isRepeated =
        samples.length > length && Arrays.equals(samples, 0, length, samples, length, 2 * length);
    return isRepeated ? Arrays.copyOf(samples, length) : samples;
  }

  /** The squared Mahalanobis distances of correct samples sum to a chi-squared variable. */
  private void checkSamples(double[] samples) {
    Points points = Points.wrap(samples, problem.getDimension());
    double variance =
        Arrays.stream(problem.createGaussian("p").mahalanobisSquared(points)).sum()
            / samples.length;
    if (!(Math.abs(variance - 1) <= MAX_STANDARD_ERRORS * Math.sqrt(2.0 / samples.length))) {
      throw new IllegalStateException(
          "whitened samples have variance " + variance + ", expected 1");
    }
  }
}
