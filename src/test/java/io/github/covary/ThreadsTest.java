package io.github.covary;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.sun.management.ThreadMXBean;
import io.github.covary.testkit.BlockedWorkers;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.Matrices;
import io.github.covary.testkit.NumericAssertions;
import io.github.covary.testkit.OperationSuite;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {
  private static final int THREAD_COUNT = 64;
  private static final int DIMENSION = 500;
  private static final RandomKey KEY = RandomKey.of(9);
  private static final CovarianceFixture LARGE = new CovarianceFixtures(60).createDense(DIMENSION);
  private static final int EXPECTED_HASH =
      Parallelism.sequential().call(() -> computeResultHash(LARGE.createGaussian()));
  private static final ThreadMXBean THREAD_BEAN =
      (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final ForkJoinPool pool = new ForkJoinPool(3);

  @AfterEach
  void shutDownPool() {
    pool.shutdownNow();
  }

  @Test
  void concurrentThreadsFactorOnce() throws Exception {
    Gaussian shared = LARGE.createGaussian();
    // Sequential, so that the factorization allocates on the measured thread only.
    Runnable factorize =
        () -> Parallelism.sequential().run(() -> shared.covariance().requirePositiveDefinite());
    List<Long> allocatedBytes = runConcurrently(() -> measureAllocation(factorize));
    long factorBytes = Double.BYTES * DIMENSION * DIMENSION / 2;
    assertThat(allocatedBytes).filteredOn(bytes -> bytes >= factorBytes).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void concurrentThreadsGetIdenticalBits(CovarianceFixture fixture) throws Exception {
    Gaussian shared = fixture.createGaussian();
    Gaussian other = Gaussian.standard(12);
    int expected =
        Arrays.hashCode(OperationSuite.computeResults(fixture.createGaussian(), other, 20));
    assertThat(
            runConcurrently(
                () -> Arrays.hashCode(OperationSuite.computeResults(shared, other, 20))))
        .containsOnly(expected);
  }

  /** The two calls fill the same caches, starting from opposite ends of the nesting. */
  @Test
  void factoringConcurrentlyWithReadingEntriesDoesNotDeadlock() throws Exception {
    double[][] precision = Matrices.scale(2, Matrices.createIdentity(100));
    // Daemon threads, and no close(), which would wait for ever after a deadlock.
    var executor = Executors.newFixedThreadPool(2, Thread.ofPlatform().daemon().factory());
    try {
      for (int trial = 0; trial < 500; trial++) {
        Covariance grid =
            Covariance.kronecker(Covariance.fromPrecision(precision), Covariance.isotropic(2, 1))
                .plusDiagonal(0.1);
        var barrier = new CyclicBarrier(2);
        var logDeterminant =
            executor.submit(() -> {
              barrier.await();
              return grid.logDeterminant();
            });
        var matrix =
            executor.submit(() -> {
              barrier.await();
              return grid.toMatrix();
            });
        NumericAssertions.assertClose(
            logDeterminant.get(60, TimeUnit.SECONDS), 200 * Math.log(0.6));
        NumericAssertions.assertClose(matrix.get(60, TimeUnit.SECONDS)[0][0], 0.6);
      }
    } finally {
      executor.shutdownNow();
    }
  }

  @Test
  void parallelStreamSharesUnfactoredGaussian() {
    Gaussian shared = LARGE.createGaussian();
    assertThat(IntStream.range(0, 16).parallel().map(i -> computeResultHash(shared)).toArray())
        .containsOnly(EXPECTED_HASH);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void tasksThatSaturatePoolNeitherDeadlockNorAddThreads(int threadCount) throws Exception {
    try (var smallPool = new ForkJoinPool(threadCount)) {
      Gaussian shared = LARGE.createGaussian();
      assertThat(runAll(smallPool, 8, () -> computeResultHash(shared))).containsOnly(EXPECTED_HASH);
      assertThat(smallPool.getPoolSize()).isLessThanOrEqualTo(threadCount);
    }
  }

  @Test
  void callsOnSaturatedPoolFinishAndLeaveNoQueuedTask() throws Exception {
    try (var _ = new BlockedWorkers(pool)) {
      for (int i = 0; i < 3; i++) {
        assertThat(Parallelism.of(pool).call(() -> computeResultHash(LARGE.createGaussian())))
            .isEqualTo(EXPECTED_HASH);
      }
      assertThat(pool.getQueuedSubmissionCount()).isZero();
    }
  }

  @Test
  void virtualThreadsShareUnfactoredGaussian() throws Exception {
    Gaussian shared = LARGE.createGaussian();
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(runAll(executor, THREAD_COUNT, () -> computeResultHash(shared)))
          .containsOnly(EXPECTED_HASH);
    }
  }

  @Test
  void virtualThreadsFactorSeparateGaussians() throws Exception {
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(runAll(executor, 16, () -> computeResultHash(LARGE.createGaussian())))
          .containsOnly(EXPECTED_HASH);
    }
  }

  @Test
  void interruptedCallerGetsResultAndKeepsInterruptStatus() {
    Thread.currentThread().interrupt();
    int result = Parallelism.of(pool).call(() -> computeResultHash(LARGE.createGaussian()));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(result).isEqualTo(EXPECTED_HASH);
  }

  @Test
  void shutDownPoolThrowsRejectedExecutionAndLeavesGaussianUsable() {
    Gaussian gaussian = LARGE.createGaussian();
    Runnable shutDownThenCompute =
        () -> {
          pool.shutdown();
          computeResultHash(gaussian);
        };
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatExceptionOfType(RejectedExecutionException.class)
          .isThrownBy(() -> Parallelism.of(pool).run(shutDownThenCompute))
          .withMessageContaining("shut down");
    }
    assertThat(computeResultHash(gaussian)).isEqualTo(EXPECTED_HASH);
  }

  static Stream<Consumer<Gaussian>> createLargeCalls() {
    return Stream.of(
        g -> LARGE.createGaussian().entropy(),
        g -> g.sample(KEY, 500),
        g -> g.logProb(Points.allocate(500, DIMENSION)),
        g -> g.logProb(new double[500][DIMENSION]),
        g ->
            g.klDivergence(
                Parallelism.sequential().call(() -> createFactoredGaussian(LARGE.times(2)))));
  }

  @ParameterizedTest
  @MethodSource("createLargeCalls")
  void largeCallRunsOnWorkerOfSelectedPool(Consumer<Gaussian> call) {
    Gaussian gaussian = createFactoredGaussian(LARGE);
    // Class loading allocates too, so the first run is not measured.
    measureWorkerAllocation(() -> call.accept(gaussian));
    // A new worker that runs a range allocates a work array or a row panel of the factor.
    assertThat(measureWorkerAllocation(() -> call.accept(gaussian)))
        .isGreaterThan(8L * DIMENSION * Double.BYTES);
  }

  /** Each worker runs before the caller resumes, so the result does not depend on scheduling. */
  private static long measureWorkerAllocation(Runnable call) {
    AtomicLong workerBytes = new AtomicLong();
    try (var synchronousPool =
        new ForkJoinPool(2) {
          @Override
          public ForkJoinTask<?> submit(Runnable task) {
            ForkJoinTask<?> submission =
                super.submit(() -> workerBytes.addAndGet(measureAllocation(task)));
            while (!ForkJoinTask.inForkJoinPool() && !submission.isDone()) {
              LockSupport.parkNanos(100_000);
            }
            return submission;
          }
        }) {
      Parallelism.of(synchronousPool).run(call);
    }
    return workerBytes.get();
  }

  private static long measureAllocation(Runnable task) {
    long initialBytes = THREAD_BEAN.getCurrentThreadAllocatedBytes();
    task.run();
    return THREAD_BEAN.getCurrentThreadAllocatedBytes() - initialBytes;
  }

  @Test
  void smallCallsStartNoWorker() {
    for (CovarianceFixture fixture : CovarianceFixtures.createSmallFixtures()) {
      Parallelism.of(pool)
          .run(() ->
              OperationSuite.computeResults(fixture.createGaussian(), Gaussian.standard(12), 100));
    }
    assertThat(pool.getPoolSize()).isZero();
  }

  @Test
  void scopeAppliesOnlyToItsThreadAndEndsOnException() {
    Gaussian gaussian = createFactoredGaussian(LARGE);
    Parallelism.of(pool)
        .run(() -> {
          Parallelism.sequential().run(() -> computeResultHash(gaussian));
          CompletableFuture.runAsync(
                  () -> computeResultHash(gaussian), task -> new Thread(task).start())
              .orTimeout(60, SECONDS)
              .join();
        });
    assertThatIllegalStateException()
        .isThrownBy(() ->
            Parallelism.of(pool)
                .run(() -> {
                  throw new IllegalStateException();
                }));
    computeResultHash(gaussian);
    assertThat(pool.getPoolSize()).isZero();
  }

  private static Gaussian createFactoredGaussian(CovarianceFixture fixture) {
    return new Gaussian(fixture.createMean(), fixture.createCovariance().requirePositiveDefinite());
  }

  /** Large enough that the factorization, sample and logProb all fork. */
  private static int computeResultHash(Gaussian gaussian) {
    return Arrays.hashCode(gaussian.logProb(gaussian.sample(KEY, 100)));
  }

  private static <T> List<T> runConcurrently(Callable<T> work) throws Exception {
    CyclicBarrier startBarrier = new CyclicBarrier(THREAD_COUNT);
    try (var executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      return runAll(
          executor,
          THREAD_COUNT,
          () -> {
            startBarrier.await();
            return work.call();
          });
    }
  }

  private static <T> List<T> runAll(ExecutorService executor, int taskCount, Callable<T> work)
      throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> future : executor.invokeAll(Collections.nCopies(taskCount, work))) {
      results.add(future.get());
    }
    return results;
  }
}
