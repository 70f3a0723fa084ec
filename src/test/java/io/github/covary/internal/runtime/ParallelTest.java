package io.github.covary.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.covary.Parallelism;
import io.github.covary.testkit.BlockedWorkers;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No valid public call makes a task fail, so the loop is tested directly. */
class ParallelTest {
  private static final int THREAD_COUNT = 4;
  private static final double FORKING_FLOPS = 1e12;

  private final ForkJoinPool pool = new ForkJoinPool(THREAD_COUNT);

  @AfterEach
  void shutDownPool() {
    pool.shutdownNow();
  }

  @Test
  void failureCancelsWaitingTasks() {
    Error failure = new OutOfMemoryError("simulated");
    ProgressCounters progress = new ProgressCounters(1);
    CountDownLatch waiting = new CountDownLatch(1);
    RangeTask task =
        (from, _) -> {
          if (from > 0) {
            waiting.countDown();
            progress.awaitCount(0, 1);
          }
          waitUntilZero(waiting);
          progress.cancel();
          throw failure;
        };

    assertThatThrownBy(() -> Parallelism.of(pool).run(() -> Parallel.run(8, FORKING_FLOPS, task)))
        .isSameAs(failure);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failureIsThrownAfterAllTasksStop(boolean failsOnCaller) {
    Thread caller = Thread.currentThread();
    Error failure = new OutOfMemoryError("simulated");
    CountDownLatch allStarted = new CountDownLatch(THREAD_COUNT);
    AtomicInteger failureCount = new AtomicInteger();
    AtomicInteger runningCount = new AtomicInteger();
    RangeTask task =
        (_, _) -> {
          runningCount.incrementAndGet();
          allStarted.countDown();
          waitUntilZero(allStarted);
          boolean fails =
              caller.equals(Thread.currentThread()) == failsOnCaller
                  && failureCount.getAndIncrement() == 0;
          LockSupport.parkNanos(fails ? 0 : 50_000_000);
          runningCount.decrementAndGet();
          if (fails) {
            throw failure;
          }
        };

    assertThatThrownBy(
            () -> Parallelism.of(pool).run(() -> Parallel.run(1000, FORKING_FLOPS, task)))
        .isSameAs(failure);
    assertThat(runningCount).hasValue(0);
  }

  @Test
  void callerJobRunsOnCallerAndSharedJobRunsOnce() {
    Thread caller = Thread.currentThread();
    for (Parallelism scope : List.of(Parallelism.sequential(), Parallelism.of(pool))) {
      AtomicInteger sharedRunCount = new AtomicInteger();
      List<Thread> callerJobThreads = new ArrayList<>();
      for (int callCount = 1; callCount <= 200; callCount++) {
        scope.run(() ->
            Parallel.runConcurrently(
                () -> callerJobThreads.add(Thread.currentThread()),
                sharedRunCount::incrementAndGet));
        assertThat(sharedRunCount).hasValue(callCount);
      }
      assertThat(callerJobThreads).hasSize(200).containsOnly(caller);
    }
  }

  @Test
  void callerJobFailureIsThrownAfterSharedJobStops() {
    Error failure = new OutOfMemoryError("simulated");
    CountDownLatch started = new CountDownLatch(1);
    AtomicInteger finishedCount = new AtomicInteger();
    Runnable callerJob =
        () -> {
          waitUntilZero(started);
          throw failure;
        };
    Runnable sharedJob =
        () -> {
          started.countDown();
          LockSupport.parkNanos(50_000_000);
          finishedCount.incrementAndGet();
        };

    assertThatThrownBy(
            () -> Parallelism.of(pool).run(() -> Parallel.runConcurrently(callerJob, sharedJob)))
        .isSameAs(failure);
    assertThat(finishedCount).hasValue(1);
  }

  @Test
  void poolThatBecomesIdleDuringLoopRunsRemainingRanges() throws Exception {
    Thread caller = Thread.currentThread();
    CountDownLatch workerStarted = new CountDownLatch(1);
    try (var blockedWorkers = new BlockedWorkers(pool)) {
      RangeTask task =
          (from, _) -> {
            if (!caller.equals(Thread.currentThread())) {
              workerStarted.countDown();
            } else if (from == 0) {
              assertThat(pool.getQueuedSubmissionCount()).isZero();
              blockedWorkers.close();
              while (pool.getActiveThreadCount() > 0) {
                LockSupport.parkNanos(100_000);
              }
            } else {
              waitUntilZero(workerStarted);
            }
          };
      Parallelism.of(pool).run(() -> Parallel.runEach(3, task));
    }
    assertThat(workerStarted.getCount()).isZero();
  }

  @Test
  void queuedSubmissionsReduceSlotsEvenIfUnforkIsPossible() throws Exception {
    try (var _ = new BlockedWorkers(pool)) {
      for (int expectedSlots = THREAD_COUNT; expectedSlots >= 0; expectedSlots--) {
        assertThat(Pools.countSubmissionSlots(pool, true)).isEqualTo(expectedSlots);
        pool.execute(() -> {});
      }
    }
  }

  @Test
  void reportedThreadCountEqualsThreadsInLoop() {
    int reportedCount = Parallelism.of(pool).call(Parallel::getThreadCount);
    assertThat(reportedCount).isEqualTo(THREAD_COUNT);
    CountDownLatch allStarted = new CountDownLatch(reportedCount);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    RangeTask task =
        (_, _) -> {
          threads.add(Thread.currentThread());
          allStarted.countDown();
          waitUntilZero(allStarted);
        };
    Parallelism.of(pool).run(() -> Parallel.runEach(100, task));
    assertThat(threads).hasSize(reportedCount);
    assertThat(Parallelism.sequential().call(Parallel::getThreadCount)).isOne();
  }

  private static void waitUntilZero(CountDownLatch latch) {
    try {
      assertThat(latch.await(1, TimeUnit.MINUTES)).as("latch reaches 0").isTrue();
    } catch (InterruptedException exception) {
      throw new AssertionError(exception);
    }
  }
}
