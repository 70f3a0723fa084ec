package io.github.covary.bench.timing;

import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.ReferenceResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The measurement of one case in one worker. */
final class Trial {
  /** A peer or a variant whose screening time exceeds the fastest by this factor is dropped. */
  static final double SCREENING_FACTOR = 1.5;

  /**
   * Long calls get fewer rounds: their total is limited to this multiple of the measurement time.
   */
  private static final double TIME_LIMIT_FACTOR = 6;

  /** The untimed start of each round refills the caches and wakes the worker's threads. */
  private static final double UNTIMED_FRACTION = 0.2;

  /** Longer than the idle spinning that {@link WorkerCommands} allows BLAS threads. */
  private static final long NATIVE_COOLDOWN_NANOS = 10_000_000;

  private final Implementation implementation;
  private final Worker worker;
  private final Timing timing;
  private final List<Worker.Sample> samples = new ArrayList<>();
  private Worker.Sample screeningSample = new Worker.Sample(Double.NaN, Double.NaN);
  private int variantIndex;
  private boolean hasWarmupTimedOut;

  Trial(Implementation implementation, Worker worker, Timing timing) {
    this.implementation = implementation;
    this.worker = worker;
    this.timing = timing;
  }

  /**
   * Selects the fastest variant, checks a peer's result, warms up and takes the screening sample.
   *
   * @return false if the implementation does not support benchmarkCase
   */
  boolean prepare(
      BenchmarkCase benchmarkCase,
      Function<BenchmarkCase, ReferenceResult> referenceResults,
      ExchangeDirectory exchangeDirectory) {
    boolean usesWarmupCase = implementation.needsWarmupCase(benchmarkCase);
    BenchmarkCase warmupCase = usesWarmupCase ? benchmarkCase.createWarmupCase() : benchmarkCase;
    int variantCount = worker.prepare(warmupCase);
    if (variantCount == 0) {
      return false;
    }
    variantIndex = variantCount == 1 ? 0 : findFastestVariant(variantCount);
    worker.selectVariant(variantIndex);
    if (implementation.isPeer()) {
      referenceResults
          .apply(warmupCase)
          .check(callCount -> worker.computeResults(callCount, exchangeDirectory));
    }
    warmUp(timing.warmupSeconds());
    if (usesWarmupCase) {
      worker.prepare(benchmarkCase);
      worker.selectVariant(variantIndex);
    }
    screeningSample = measureFasterOfTwo(timing.getRoundSeconds() / 2);
    waitForIdleThreads();
    return true;
  }

  /** Whether a peer's single call is so long that its screening sample is its only one. */
  boolean exceedsTimeLimit() {
    return implementation.isPeer() && 2 * getScreeningNanos() > getTimeLimitNanos();
  }

  void runRound() {
    if (samples.stream().mapToDouble(Worker.Sample::nanosPerCall).sum() > getTimeLimitNanos()) {
      return;
    }
    if (getScreeningNanos() < timing.getRoundSeconds() * 1e9 / 2) {
      worker.measure(UNTIMED_FRACTION * timing.getRoundSeconds());
    }
    samples.add(worker.measure(timing.getRoundSeconds()));
    waitForIdleThreads();
  }

  Implementation getImplementation() {
    return implementation;
  }

  double getScreeningNanos() {
    return screeningSample.nanosPerCall();
  }

  /** The samples of the rounds, or the screening sample if the trial ran none. */
  List<Worker.Sample> getSamples() {
    return isScreenedOut() ? List.of(screeningSample) : List.copyOf(samples);
  }

  boolean isScreenedOut() {
    return samples.isEmpty();
  }

  boolean hasWarmupTimedOut() {
    return hasWarmupTimedOut;
  }

  int getVariantIndex() {
    return variantIndex;
  }

  /** A second pass over the close variants keeps one noisy sample from selecting a slow one. */
  private int findFastestVariant(int variantCount) {
    double[] nanos = IntStream.range(0, variantCount).mapToDouble(this::measureVariant).toArray();
    double threshold = SCREENING_FACTOR * Arrays.stream(nanos).min().orElseThrow();
    int[] candidates =
        IntStream.range(0, variantCount).filter(i -> nanos[i] <= threshold).toArray();
    if (candidates.length > 1) {
      for (int index : candidates) {
        nanos[index] = Math.min(nanos[index], measureVariant(index));
      }
    }
    return Arrays.stream(candidates)
        .boxed()
        .min(Comparator.comparingDouble(i -> nanos[i]))
        .orElseThrow();
  }

  private double measureVariant(int index) {
    worker.selectVariant(index);
    warmUp(timing.warmupSeconds() / 2);
    return measureFasterOfTwo(timing.getRoundSeconds() / 5).nanosPerCall();
  }

  /** Native code has no JIT to wait for. */
  private void warmUp(double seconds) {
    hasWarmupTimedOut = implementation.runsInJvm() && !worker.warmUp(seconds);
  }

  /** One slow sample, from a first call or a busy host, must not drop the fastest candidate. */
  private Worker.Sample measureFasterOfTwo(double seconds) {
    Worker.Sample first = worker.measure(seconds);
    // A JVM that grows its heap pauses for a second or more, to touch the new pages.
    if (first.nanosPerCall() > getTimeLimitNanos() * (implementation.runsInJvm() ? 2 : 0.5)) {
      return first;
    }
    Worker.Sample second = worker.measure(seconds);
    return first.nanosPerCall() < second.nanosPerCall() ? first : second;
  }

  private double getTimeLimitNanos() {
    return TIME_LIMIT_FACTOR * timing.measurementSeconds() * 1e9;
  }

  private void waitForIdleThreads() {
    if (!implementation.runsInJvm()) {
      LockSupport.parkNanos(NATIVE_COOLDOWN_NANOS);
    }
  }
}
