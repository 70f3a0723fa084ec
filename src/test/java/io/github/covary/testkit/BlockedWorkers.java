package io.github.covary.testkit;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;

/** Occupies every worker of a pool until it is closed. */
public final class BlockedWorkers implements AutoCloseable {
  private final Semaphore exitPermits = new Semaphore(0);
  private final int workerCount;

  public BlockedWorkers(ForkJoinPool pool) throws InterruptedException {
    workerCount = pool.getParallelism();
    CountDownLatch allBlocked = new CountDownLatch(workerCount);
    for (int i = 0; i < workerCount; i++) {
      pool.execute(() -> {
        allBlocked.countDown();
        // The pool does not compensate for a worker that is blocked on a semaphore.
        exitPermits.acquireUninterruptibly();
      });
    }
    allBlocked.await();
  }

  @Override
  public void close() {
    exitPermits.release(workerCount);
  }
}
