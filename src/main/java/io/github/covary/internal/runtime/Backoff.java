package io.github.covary.internal.runtime;

import java.util.concurrent.locks.LockSupport;

/**
 * The pause between two polls of a condition. A platform thread spins, then yields, then parks.
 * Yielding or parking unmounts a virtual thread, and its scheduler does not preempt: the thread can
 * then be queued until every other runnable virtual thread has finished.
 */
final class Backoff {
  /** Tens of microseconds: the duration of one task, and so of a typical wait. */
  private static final int SPIN_COUNT = 2_000;

  private static final int YIELD_COUNT = 200;
  private static final long PARK_NANOS = 50_000;

  /** Many scheduler time slices, so that a preempted worker does not cause an unmount. */
  private static final long VIRTUAL_SPIN_NANOS = 100_000_000;

  private Backoff() {}

  /**
   * Pauses a thread that has claimed a range. A virtual thread only spins, because pool workers may
   * be waiting for that range. The awaited range is on a platform thread and takes no lock, so it
   * completes without a carrier thread.
   */
  static void pauseInsideTask(long attempt) {
    if (Thread.currentThread().isVirtual()) {
      Thread.onSpinWait();
    } else {
      pause(attempt);
    }
  }

  /**
   * Pauses a thread that has no range, in a wait that began at {@code startNanos}. A virtual thread
   * spins only until a timeout, because the awaited worker may be blocked on a lock whose owner
   * needs this carrier thread.
   */
  static void pauseOutsideTask(long attempt, long startNanos) {
    if (Thread.currentThread().isVirtual() && System.nanoTime() - startNanos < VIRTUAL_SPIN_NANOS) {
      Thread.onSpinWait();
    } else {
      pause(attempt);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The awaited thread may need this processor.
  private static void pause(long attempt) {
    if (attempt < SPIN_COUNT) {
      Thread.onSpinWait();
    } else if (attempt < SPIN_COUNT + YIELD_COUNT || Thread.currentThread().isInterrupted()) {
      // parkNanos returns immediately on an interrupted thread.
      Thread.yield();
    } else {
      LockSupport.parkNanos(PARK_NANOS);
    }
  }
}
