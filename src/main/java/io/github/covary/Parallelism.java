package io.github.covary;

import io.github.covary.internal.runtime.PoolScope;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where large calls on the current thread split their work. By default that is the caller's own
 * {@link ForkJoinPool}, or else the common pool. The choice never changes a result's bits.
 */
public final class Parallelism {
  private static final Parallelism SEQUENTIAL = new Parallelism(null);

  private final @Nullable ForkJoinPool pool;

  private Parallelism(@Nullable ForkJoinPool pool) {
    this.pool = pool;
  }

  /** {@return a scope that keeps all work on the calling thread} */
  public static Parallelism sequential() {
    return SEQUENTIAL;
  }

  /**
   * Returns a scope that shares work with a pool. The calling thread counts as one of the pool's
   * threads.
   *
   * @param pool the pool
   * @return the scope
   */
  public static Parallelism of(ForkJoinPool pool) {
    return new Parallelism(Arguments.requireNonNull(pool, "pool"));
  }

  /**
   * Runs work on the calling thread, within this scope.
   *
   * @param <T> the type of the result
   * @param work the work
   * @return its result
   * @throws java.util.concurrent.RejectedExecutionException if the pool is shut down
   */
  public <T extends @Nullable Object> T call(Supplier<T> work) {
    return PoolScope.call(pool, Arguments.requireNonNull(work, "work"));
  }

  /**
   * Runs work on the calling thread, within this scope.
   *
   * @param work the work
   * @throws java.util.concurrent.RejectedExecutionException if the pool is shut down
   */
  public void run(Runnable work) {
    Arguments.requireNonNull(work, "work");
    PoolScope.call(
        pool,
        () -> {
          work.run();
          return work;
        });
  }
}
