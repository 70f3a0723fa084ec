package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.JAX;
import static io.github.covary.bench.timing.Implementation.SCIPY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Gaussian-process prediction, appending an observation, and a variational step. */
final class PredictionSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> PREDICTION_CASES =
      BenchmarkCase.parseAll(
          """
          predictMarginals:100:10000 predictMarginals:500:4000 predictMarginals:3000:1000
          predictJoint:1000:500 predictLeaveOneOut:1000
          """);
  private static final BenchmarkCase VARIATIONAL_CASE =
      BenchmarkCase.parse("variationalStep:200:256");
  private static final BenchmarkCase APPEND_CASE = BenchmarkCase.parse("appendObservation:3000");
  private static final BenchmarkCase REFACTOR_CASE = BenchmarkCase.parse("factor:3001");

  @Override
  public String getTitle() {
    return "Prediction";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return Stream.concat(PREDICTION_CASES.stream(), Stream.of(VARIATIONAL_CASE, APPEND_CASE))
        .toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    try (WorkerPool pool = runner.startWorkers(List.of(COVARY, SCIPY, JAX), 1)) {
      Results predictions = pool.measure(PREDICTION_CASES, List.of(COVARY, SCIPY), Timing.DEFAULT);
      report.addTable(
          "Against SciPy",
          "n training values, already factored, and m test values. SciPy may also multiply by a cached inverse factor. "
              + Tables.summarizeSpeedups(predictions),
          Tables.createPeerTable(predictions));
      Results updates =
          pool.measure(List.of(APPEND_CASE, REFACTOR_CASE), List.of(COVARY), Timing.DEFAULT);
      report.addTable(
          "Appending an observation",
          "Against factoring the extended matrix.",
          Tables.createTimeTable(updates)
              .addNumberColumn(
                  "ratio",
                  row -> updates.getNanos(REFACTOR_CASE, COVARY) / updates.getNanos(row, COVARY)));
      report.addTable(
          "A sparse variational step",
          "The evidence lower bound of n inducing values and m targets from 16 draws, and its gradients in the mean and the Cholesky factor. Each step factors the prior. Covary's time includes the likelihood, in plain Java loops, and generating the normals, which JAX receives.",
          Tables.createPeerTable(
              pool.measure(List.of(VARIATIONAL_CASE), List.of(COVARY, JAX), Timing.DEFAULT)));
    }
  }
}
