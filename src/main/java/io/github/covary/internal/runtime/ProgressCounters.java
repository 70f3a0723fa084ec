package io.github.covary.internal.runtime;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Counters through which a task waits for earlier tasks of the same loop. Such tasks must not lock,
 * park or yield: each can unmount a virtual caller while pool workers wait for its task.
 */
public final class ProgressCounters {
  private final AtomicIntegerArray counts;
  private volatile boolean isCancelled;

  public ProgressCounters(int counterCount) {
    counts = new AtomicIntegerArray(counterCount);
  }

  /** Sets the counter at {@code index} to {@code count}. */
  public void setCount(int index, int count) {
    counts.set(index, count);
  }

  /** Cancels every current and future wait. A task that fails must call this. */
  public void cancel() {
    isCancelled = true;
  }

  /** Waits until the counter at {@code index} is at least {@code minCount}. */
  public void awaitCount(int index, int minCount) {
    for (long attempt = 0; counts.get(index) < minCount; attempt++) {
      if (isCancelled) {
        throw new CancellationException("an earlier task of this loop failed");
      }
      Backoff.pauseInsideTask(attempt);
    }
  }
}
