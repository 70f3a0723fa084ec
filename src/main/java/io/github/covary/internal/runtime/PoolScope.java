package io.github.covary.internal.runtime;

import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pool, if any, into which the current thread's loops fork. */
public final class PoolScope {
  /**
   * Unbound means the default pool, and empty means sequential. A thread caches the value, so it is
   * a JDK type, which does not retain this class loader.
   */
  private static final ScopedValue<Optional<ForkJoinPool>> SELECTED_POOL =
      ScopedValue.newInstance();

  private static final ScopedValue.Carrier SEQUENTIAL =
      ScopedValue.where(SELECTED_POOL, Optional.empty());

  private PoolScope() {}

  /** Runs {@code work} on this thread. Its loops fork into {@code pool}, or not at all if null. */
  public static <T extends @Nullable Object> T call(@Nullable ForkJoinPool pool, Supplier<T> work) {
    requireRunning(pool);
    return ScopedValue.where(SELECTED_POOL, Optional.ofNullable(pool))
        .call(
            // Not a method reference: see RangeTask.
            new ScopedValue.CallableOp<T, RuntimeException>() {
              @Override
              public T call() {
                return work.get();
              }
            });
  }

  public static void runSequentially(Runnable work) {
    SEQUENTIAL.run(work);
  }

  /** Returns the pool to fork into, or null to run sequentially. */
  static @Nullable ForkJoinPool getPool() {
    if (SELECTED_POOL.isBound()) {
      ForkJoinPool selectedPool = SELECTED_POOL.get().orElse(null);
      requireRunning(selectedPool);
      return selectedPool;
    }
    // A task that is still running in a shut-down pool did not select it, so it is not rejected.
    ForkJoinPool defaultPool = Pools.getDefaultPool();
    return defaultPool.isShutdown() ? null : defaultPool;
  }

  private static void requireRunning(@Nullable ForkJoinPool pool) {
    if (pool != null && pool.isShutdown()) {
      throw new RejectedExecutionException(
          "the pool passed to Parallelism.of is shut down; use a running pool, or"
              + " Parallelism.sequential()");
    }
  }
}
