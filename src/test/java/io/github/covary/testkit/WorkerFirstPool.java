package io.github.covary.testkit;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.locks.LockSupport;

/**
 * A pool that blocks an external submitter until a worker has completed its task. A parallel loop
 * therefore runs on the workers, whereas in an ordinary pool the caller may claim every range.
 */
public final class WorkerFirstPool extends ForkJoinPool {
  private static final long POLL_INTERVAL_NANOS = 50_000;

  private final Runnable completionListener;

  /**
   * {@code completionListener} runs on the submitting thread after each task, before it resumes.
   */
  public WorkerFirstPool(int parallelism, Runnable completionListener) {
    super(parallelism);
    this.completionListener = completionListener;
  }

  @Override
  public ForkJoinTask<?> submit(Runnable runnable) {
    ForkJoinTask<?> task = super.submit(runnable);
    awaitCompletion(task);
    return task;
  }

  private void awaitCompletion(ForkJoinTask<?> task) {
    if (ForkJoinTask.inForkJoinPool()) {
      return;
    }
    // join() may run the task on the calling thread.
    while (!task.isDone()) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    completionListener.run();
  }
}
