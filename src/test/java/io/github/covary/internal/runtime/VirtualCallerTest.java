package io.github.covary.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Parallelism;
import io.github.covary.testkit.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** With one carrier thread, a second virtual thread runs if and only if the caller unmounts. */
class VirtualCallerTest {
  private static final List<String> SINGLE_CARRIER_FLAGS =
      List.of(
          "-Djdk.virtualThreadScheduler.parallelism=1",
          "-Djdk.virtualThreadScheduler.maxPoolSize=1");

  /** Longer than every spin phase of {@link Backoff}. */
  private static final Duration WORKER_DELAY = Duration.ofMillis(300);

  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  @Test
  void callerUnmountsOnlyOutsideTaskAfterSpinTimeout() throws Exception {
    assertThat(ChildJvm.run(SINGLE_CARRIER_FLAGS, VirtualCallerTest.class).requireSuccessOutput())
        .contains(
            "unmounted inside a task: false",
            "unmounted before the spin timeout: false",
            "unmounted for a blocked worker: true",
            "unmounted for a blocked worker when interrupted: true");
  }

  public static void main(String[] arguments) throws Exception {
    printResult("unmounted inside a task", VirtualCallerTest::unmountsInsideTask);
    printResult("unmounted before the spin timeout", VirtualCallerTest::unmountsBeforeSpinTimeout);
    printResult("unmounted for a blocked worker", VirtualCallerTest::unmountsForBlockedWorker);
    printResult(
        "unmounted for a blocked worker when interrupted",
        () -> {
          Thread.currentThread().interrupt();
          return unmountsForBlockedWorker();
        });
  }

  private static void printResult(String label, BooleanSupplier scenario) throws Exception {
    try (var pool = new ForkJoinPool(2);
        var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      boolean result =
          executor.submit(() -> Parallelism.of(pool).call(scenario::getAsBoolean)).get();
      System.out.println(label + ": " + result);
    }
  }

  private static boolean unmountsInsideTask() {
    ProgressCounters progress = new ProgressCounters(1);
    AtomicBoolean hasUnmounted = startUnmountDetector();
    AtomicBoolean hasUnmountedInsideTask = new AtomicBoolean();
    runOnCallerAndWorker(
        () -> {
          progress.awaitCount(0, 1);
          hasUnmountedInsideTask.set(hasUnmounted.get());
        },
        () -> {
          waitUntil(hasUnmounted::get, WORKER_DELAY);
          progress.setCount(0, 1);
        });
    return hasUnmountedInsideTask.get();
  }

  private static boolean unmountsBeforeSpinTimeout() {
    AtomicBoolean hasUnmounted = startUnmountDetector();
    long futureStartNanos = System.nanoTime() + TIMEOUT.toNanos();
    for (long attempt = 0; attempt < 10_000; attempt++) {
      Backoff.pauseOutsideTask(attempt, futureStartNanos);
    }
    return hasUnmounted.get();
  }

  /** The worker depends on another virtual thread, as it does when that thread owns a lock. */
  private static boolean unmountsForBlockedWorker() {
    AtomicBoolean hasUnmounted = startUnmountDetector();
    runOnCallerAndWorker(() -> {}, () -> waitUntil(hasUnmounted::get, TIMEOUT));
    return hasUnmounted.get();
  }

  private static AtomicBoolean startUnmountDetector() {
    AtomicBoolean hasRun = new AtomicBoolean();
    Thread.startVirtualThread(() -> hasRun.set(true));
    return hasRun;
  }

  private static void runOnCallerAndWorker(Runnable callerTask, Runnable workerTask) {
    AtomicInteger startedCount = new AtomicInteger();
    Parallel.runEach(
        2,
        (_, _) -> {
          startedCount.incrementAndGet();
          while (startedCount.get() < 2) {
            Thread.onSpinWait();
          }
          (Thread.currentThread().isVirtual() ? callerTask : workerTask).run();
        });
  }

  private static void waitUntil(BooleanSupplier condition, Duration timeout) {
    long startNanos = System.nanoTime();
    while (!condition.getAsBoolean() && System.nanoTime() - startNanos < timeout.toNanos()) {
      LockSupport.parkNanos(1_000_000);
    }
  }
}
