package io.github.covary.internal.runtime;

import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** The capacity of a pool, as seen from the current thread. */
final class Pools {
  /** Approximately the latency of unparking a worker. */
  private static final long IDLE_SPIN_NANOS = 50_000;

  /** Read once, as the common pool does, because the query is a system call. */
  private static final int PROCESSOR_COUNT = Runtime.getRuntime().availableProcessors();

  /** A holder, so that a call on the default pool does not initialize the queue's VarHandles. */
  private static final class SpinningWorkers {
    /** One element per spinning worker, which its pool counts as active although it is idle. */
    static final Queue<ForkJoinPool> POOLS = new ConcurrentLinkedQueue<>();
  }

  private Pools() {}

  /**
   * Returns the current worker's pool, or the common pool on any other thread. This is the only
   * pool from which {@link ForkJoinTask#tryUnfork} can remove a submission.
   */
  static ForkJoinPool getDefaultPool() {
    ForkJoinPool workerPool = ForkJoinTask.getPool();
    return workerPool == null ? ForkJoinPool.commonPool() : workerPool;
  }

  /** Returns the maximum number of threads in a loop on {@code pool}, including the caller. */
  static int countThreads(ForkJoinPool pool) {
    // Only the common pool is sized to leave one processor for an external caller.
    boolean addsCaller =
        pool.equals(ForkJoinPool.commonPool()) && !pool.equals(ForkJoinTask.getPool());
    return addsCaller
        ? Math.min(pool.getParallelism() + 1, PROCESSOR_COUNT)
        : pool.getParallelism();
  }

  /**
   * Returns how many tasks may be submitted to {@code pool} now, which can be negative. A task that
   * cannot be unforked needs an idle worker. Unforking fails under a later submission from another
   * thread, so the queue length is limited in both cases.
   */
  static int countSubmissionSlots(ForkJoinPool pool, boolean canUnfork) {
    int slotCount = pool.getParallelism() - pool.getQueuedSubmissionCount();
    if (canUnfork) {
      return slotCount;
    }
    int spinningCount = Collections.frequency(SpinningWorkers.POOLS, pool);
    return slotCount - pool.getActiveThreadCount() + spinningCount;
  }

  /**
   * Delays parking this worker until {@code pool} has a task or the spin times out, because loops
   * often run consecutively.
   *
   * @param countsAsIdle whether {@link #countSubmissionSlots} must count this worker meanwhile
   */
  static void spinUntilNextTask(ForkJoinPool pool, boolean countsAsIdle) {
    if (countsAsIdle) {
      SpinningWorkers.POOLS.add(pool);
    }
    long startNanos = System.nanoTime();
    while (!pool.hasQueuedSubmissions()
        && pool.getQueuedTaskCount() == 0
        && System.nanoTime() - startNanos < IDLE_SPIN_NANOS) {
      Thread.onSpinWait();
    }
    if (countsAsIdle) {
      SpinningWorkers.POOLS.remove(pool);
    }
  }
}
