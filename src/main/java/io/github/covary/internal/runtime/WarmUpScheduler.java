package io.github.covary.internal.runtime;

import io.github.covary.internal.kernel.KernelFamily;
import io.github.covary.internal.kernel.KernelSelector;
import io.github.covary.internal.kernel.KernelWarmUp;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs the {@link KernelWarmUp} in short slices, on the threads that use a family which is still
 * scalar. So it needs no thread of its own, and advances even inside one long call. A step that
 * loads classes can be too long for a short call, so it is offered to the pool in use first.
 */
public final class WarmUpScheduler implements KernelWarmUp.UseListener, Runnable {
  /** Until then, C2 is busy with the scalar kernels, and the first call is not slowed. */
  private static final long START_DELAY_NANOS = 120_000_000;

  private static final long SLICE_NANOS = 1_000_000;

  /** Between slices, so that the warm-up takes at most half of one thread. */
  private static final long PAUSE_NANOS = 1_000_000;

  /** After this long, callers stop waiting for a pool that is saturated or absent. */
  private static final long POOL_TIMEOUT_NANOS = 20_000_000;

  private static final WarmUpScheduler INSTANCE = new WarmUpScheduler();

  private final KernelWarmUp warmUp = new KernelWarmUp();
  private final ReentrantLock stepLock = new ReentrantLock();
  private final AtomicBoolean isSubmitted = new AtomicBoolean();
  private volatile long nextSliceNanos = System.nanoTime() + START_DELAY_NANOS;

  /** When callers start to run load steps themselves. */
  private volatile long poolDeadlineNanos = nextSliceNanos + POOL_TIMEOUT_NANOS;

  static {
    if (KernelSelector.isAutomatic()) {
      KernelSelector.startWarmUp(INSTANCE);
    }
  }

  private WarmUpScheduler() {}

  /** Warms up every family on this thread. */
  public static void warmUpAllFamilies() {
    INSTANCE.stepLock.lock();
    try {
      for (KernelFamily family : KernelFamily.values()) {
        INSTANCE.warmUp.recordUse(family);
      }
      while (INSTANCE.warmUp.hasStep()) {
        INSTANCE.warmUp.runStep();
      }
    } finally {
      INSTANCE.stepLock.unlock();
    }
  }

  /**
   * Called before each loop, where the caller's pool is in scope. The first call initializes this
   * class, which starts the warm-up.
   */
  static void offerLoadSteps() {
    if (INSTANCE.warmUp.hasLoadStep()) {
      INSTANCE.submitToPool();
    }
  }

  /** Runs a slice if one is due. It never waits for another thread. */
  @Override
  public void onUse(KernelFamily family) {
    long now = System.nanoTime();
    if (now - nextSliceNanos < 0 || !stepLock.tryLock()) {
      return;
    }
    try {
      if (!warmUp.hasLoadStep()) {
        poolDeadlineNanos = now + POOL_TIMEOUT_NANOS;
      }
      warmUp.recordUse(family);
      // A virtual thread cannot measure its allocation.
      if (warmUp.hasLoadStep() || Thread.currentThread().isVirtual()) {
        submitToPool();
      }
      runSlice(now - poolDeadlineNanos >= 0, SLICE_NANOS);
    } finally {
      stepLock.unlock();
    }
  }

  /** The pool's task. */
  @Override
  public void run() {
    stepLock.lock();
    try {
      runSlice(true, warmUp.hasLoadStep() ? POOL_TIMEOUT_NANOS : SLICE_NANOS);
      poolDeadlineNanos = System.nanoTime() + POOL_TIMEOUT_NANOS;
    } finally {
      isSubmitted.set(false);
      stepLock.unlock();
    }
  }

  private void runSlice(boolean mayLoad, long durationNanos) {
    long endNanos = System.nanoTime() + durationNanos;
    while (warmUp.hasStep()
        && (mayLoad || !warmUp.hasLoadStep())
        && System.nanoTime() - endNanos < 0) {
      warmUp.runStep();
    }
    nextSliceNanos = System.nanoTime() + PAUSE_NANOS;
  }

  private void submitToPool() {
    try {
      ForkJoinPool pool = PoolScope.getPool();
      if (pool != null
          && !isSubmitted.get()
          && Pools.countSubmissionSlots(pool, pool.equals(Pools.getDefaultPool())) > 0
          && !isSubmitted.getAndSet(true)) {
        poolDeadlineNanos = System.nanoTime() + POOL_TIMEOUT_NANOS;
        pool.execute(this);
      }
    } catch (RejectedExecutionException _) {
      // The pool is shut down, which only the caller's own loops may report.
      isSubmitted.set(false);
    }
  }
}
