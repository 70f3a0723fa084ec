package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatSpeedup;
import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.EJML;
import static io.github.covary.bench.timing.Implementation.GAUSSIAN_LOOP;
import static io.github.covary.bench.timing.Implementation.JAX;
import static io.github.covary.bench.timing.Implementation.PLAIN_JAVA;
import static io.github.covary.bench.timing.Implementation.TORCH;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Many small Gaussians in a {@code GaussianBatch}. */
final class BatchSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> SCORING_CASES =
      BenchmarkCase.parseAll(
          "batchLogProbFresh:3:100000 batchLogProbFresh:6:100000 batchLogProbFresh:12:100000");
  private static final List<BenchmarkCase> KALMAN_CASES =
      BenchmarkCase.parseAll("batchKalman:3:100000 batchKalman:6:100000 batchKalman:12:100000");
  private static final List<BenchmarkCase> METHOD_CASES =
      Stream.of(
              "LogProb Mahalanobis Entropy Kl Sample Pairwise Transform Plus ObserveMasked FromGaussians GetMoments GetGaussian"
                  .split(" "))
          .map(method -> BenchmarkCase.createDense("batch" + method, 4, 10_000))
          .toList();
  private static final Timing METHOD_TIMING = new Timing(0.1, 0.1, 3);

  @Override
  public String getTitle() {
    return "Batches";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return Stream.of(SCORING_CASES, KALMAN_CASES, METHOD_CASES).flatMap(List::stream).toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    try (WorkerPool pool =
        runner.startWorkers(List.of(COVARY, TORCH, JAX, GAUSSIAN_LOOP, EJML, PLAIN_JAVA), 1)) {
      report.addTable(
          "Build, factor and score",
          "From arrays of means and covariances to one log-density per member. The loop uses one thread.",
          createSpeedupTable(pool.measure(SCORING_CASES, Timing.DEFAULT)));
      report.addTable(
          "A Kalman step of every member",
          "One predict and one update with n/2 observations, against in-place covariance filters on one thread.",
          createSpeedupTable(
              pool.measure(KALMAN_CASES, List.of(COVARY, EJML, PLAIN_JAVA), Timing.DEFAULT)));
      report.addTable(
          "Each method",
          "On dense members. A pairwise call takes 100 points.",
          createSpeedupTable(
              pool.measure(METHOD_CASES, List.of(COVARY, GAUSSIAN_LOOP), METHOD_TIMING)));
    }
  }

  private static Table<BenchmarkCase> createSpeedupTable(Results results) {
    Table<BenchmarkCase> table = Tables.createTimeTable(results);
    for (Implementation peer : results.listImplementations()) {
      if (peer.isPeer()) {
        table.addColumn(
            "over " + peer.getTitle(), row -> formatSpeedup(results.getSpeedup(row, COVARY, peer)));
      }
    }
    return Tables.addAllocationColumn(table, results);
  }
}
