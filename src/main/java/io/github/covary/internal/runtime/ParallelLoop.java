package io.github.covary.internal.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One loop, whose ranges the caller and pool workers claim in ascending order from a shared
 * counter. The caller waits only for workers that have started, and runs no unrelated task while it
 * waits, so neither a saturated pool nor a lock that it holds can deadlock the loop. Every claimed
 * range is running, so a range may wait for an earlier one.
 */
final class ParallelLoop implements Runnable {
  private final ForkJoinPool pool;
  private final int itemCount;
  private final int itemsPerTask;
  private final int maxWorkerCount;

  /** Whether a loop inside a task may fork. If false, this loop already saturates the pool. */
  private final boolean allowsNestedForks;

  private final boolean canUnfork;

  /** Accessed by the caller only. Most recent first, the order that {@code tryUnfork} requires. */
  private final Deque<ForkJoinTask<?>> submissions = new ArrayDeque<>();

  private final AtomicLong nextItem = new AtomicLong();
  private final AtomicInteger activeWorkerCount = new AtomicInteger();

  /** Null once the loop has ended or failed, so a late worker retains none of the caller's data. */
  private volatile @Nullable RangeTask task;

  private volatile @Nullable Throwable failure;

  private ParallelLoop(
      ForkJoinPool pool,
      int itemCount,
      int itemsPerTask,
      int maxThreadCount,
      boolean allowsNestedForks,
      RangeTask task) {
    this.pool = pool;
    this.itemCount = itemCount;
    this.itemsPerTask = itemsPerTask;
    this.allowsNestedForks = allowsNestedForks;
    this.task = task;
    maxWorkerCount = Math.min(Pools.countThreads(pool), maxThreadCount) - 1;
    canUnfork = pool.equals(Pools.getDefaultPool());
  }

  static void run(
      int itemCount,
      int itemsPerTask,
      int maxThreadCount,
      boolean allowsNestedForks,
      RangeTask task) {
    ForkJoinPool pool = PoolScope.getPool();
    if (pool == null) {
      task.run(0, itemCount);
      return;
    }
    int threadCount = Math.min(maxThreadCount, Math.ceilDiv(itemCount, itemsPerTask));
    new ParallelLoop(pool, itemCount, itemsPerTask, threadCount, allowsNestedForks, task)
        .runOnCaller(null);
  }

  /** Runs {@code callerJob}, and then {@code sharedJob} unless a worker has claimed it. */
  static void runConcurrently(Runnable callerJob, Runnable sharedJob) {
    ForkJoinPool pool = PoolScope.getPool();
    if (pool == null) {
      callerJob.run();
      sharedJob.run();
    } else {
      new ParallelLoop(pool, 1, 1, 2, true, (_, _) -> sharedJob.run()).runOnCaller(callerJob);
    }
  }

  private void runOnCaller(@Nullable Runnable callerJob) {
    try {
      submitToAvailableWorkers();
      if (callerJob != null) {
        callerJob.run();
      }
      runRanges(true);
    } finally {
      task = null;
      awaitActiveWorkers();
      for (ForkJoinTask<?> submission : submissions) {
        submission.tryUnfork();
      }
    }
    Throwable thrown = failure;
    if (thrown instanceof Error error) {
      throw error;
    }
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    }
  }

  /** The entry point of a worker. */
  @Override
  public void run() {
    activeWorkerCount.incrementAndGet();
    try {
      runRanges(false);
    } finally {
      activeWorkerCount.decrementAndGet();
    }
    Pools.spinUntilNextTask(pool, !canUnfork);
  }

  /**
   * A submission that no worker takes would outlive the call. So the caller submits only what the
   * pool can accept now, and retries after each of its ranges.
   */
  private void submitToAvailableWorkers() {
    int missingCount = maxWorkerCount - submissions.size();
    if (missingCount > 0 && nextItem.get() < itemCount) {
      int submissionCount = Math.min(missingCount, Pools.countSubmissionSlots(pool, canUnfork));
      for (int i = 0; i < submissionCount; i++) {
        submissions.push(pool.submit(this));
      }
    }
  }

  private void awaitActiveWorkers() {
    long startNanos = System.nanoTime();
    for (long attempt = 0; activeWorkerCount.get() > 0; attempt++) {
      Backoff.pauseOutsideTask(attempt, startNanos);
    }
  }

  private void runRanges(boolean isCaller) {
    try {
      if (allowsNestedForks) {
        claimRanges(isCaller);
      } else {
        PoolScope.runSequentially(
            // Not a lambda: see RangeTask.
            new Runnable() {
              @Override
              public void run() {
                claimRanges(isCaller);
              }
            });
      }
    } catch (RuntimeException | Error thrown) {
      recordFailure(thrown);
    }
  }

  private void claimRanges(boolean isCaller) {
    for (RangeTask currentTask = task; currentTask != null; currentTask = task) {
      long from = nextItem.getAndAdd(itemsPerTask);
      if (from >= itemCount) {
        return;
      }
      currentTask.run((int) from, (int) Math.min(itemCount, from + itemsPerTask));
      if (isCaller) {
        submitToAvailableWorkers();
      }
    }
  }

  /** Keeps the first failure, unless it is a cancellation, which another failure has caused. */
  private synchronized void recordFailure(Throwable thrown) {
    if (failure == null || failure instanceof CancellationException) {
      failure = thrown;
    }
    task = null;
  }
}
