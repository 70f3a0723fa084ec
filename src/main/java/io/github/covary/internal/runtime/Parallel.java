package io.github.covary.internal.runtime;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/** Runs a loop, on a pool if its cost is high enough. Costs are in flops, or equivalent time. */
public final class Parallel {

  /** With fewer tasks, a short loop is unevenly divided between threads. */
  private static final double MIN_TASK_COUNT = 16;

  private Parallel() {}

  public static boolean shouldFork(double flops) {
    return flops >= CostModel.MIN_FLOPS_TO_FORK;
  }

  /** Returns a loop's maximum thread count. It may determine task sizes, but never a result. */
  public static int getThreadCount() {
    ForkJoinPool pool = PoolScope.getPool();
    return pool == null ? 1 : Pools.countThreads(pool);
  }

  /** Returns once every item has run, or throws once every task has stopped after a failure. */
  public static void run(int itemCount, double flops, RangeTask task) {
    run(itemCount, flops, 0, task);
  }

  /** Runs a loop on at most as many threads as fit {@code bytesPerThread} in 1/4 of the heap. */
  public static void run(int itemCount, double flops, long bytesPerThread, RangeTask task) {
    CostModel.recordFlops(flops);
    if (itemCount < 2 || !shouldFork(flops)) {
      task.run(0, itemCount);
      return;
    }
    long heapThreadLimit = Runtime.getRuntime().maxMemory() / 4 / Math.max(1, bytesPerThread);
    int maxThreadCount = (int) Math.min(itemCount, heapThreadLimit);
    double taskCount = Math.max(MIN_TASK_COUNT, flops / CostModel.FLOPS_PER_TASK);
    int itemsPerTask = Math.max(1, (int) Math.ceil(itemCount / taskCount));
    ParallelLoop.run(itemCount, itemsPerTask, maxThreadCount, false, task);
  }

  /**
   * Computes at least one term, possibly in parallel, and adds them from first to last. The result
   * is independent of the thread count provided that the terms are.
   */
  public static <T> T reduce(
      int termCount, double flops, IntFunction<T> term, BinaryOperator<T> add) {
    AtomicReferenceArray<T> terms = new AtomicReferenceArray<>(termCount);
    run(
        termCount,
        flops,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            terms.set(i, term.apply(i));
          }
        });
    T sum = terms.get(0);
    for (int i = 1; i < termCount; i++) {
      sum = add.apply(sum, terms.get(i));
    }
    return sum;
  }

  /** Runs each item as a separate task, whose nested loops may fork. */
  public static void runEach(int itemCount, RangeTask task) {
    ParallelLoop.run(itemCount, 1, itemCount, true, task);
  }

  /**
   * Runs {@code callerJob} on this thread, and {@code sharedJob} on a worker or afterwards on this
   * thread. The nested loops of both may fork.
   */
  public static void runConcurrently(Runnable callerJob, Runnable sharedJob) {
    ParallelLoop.runConcurrently(callerJob, sharedJob);
  }
}
