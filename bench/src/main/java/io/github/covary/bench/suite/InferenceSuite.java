package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.EJML;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Fitting, conditioning, gradients and filtering. */
final class InferenceSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> PEER_CASES =
      BenchmarkCase.parseAll(
          """
          fit:256:4000 fit:1024:4000 condition:256 condition:1024
          parameterGradient:256 parameterGradient:1024 klGradient:256 klGradient:1024
          gradLogProb:256:1000
          """);
  private static final List<BenchmarkCase> KALMAN_CASES =
      BenchmarkCase.parseAll("kalman:4 kalman:5 kalman:6 kalman:8 kalman:12");
  private static final List<BenchmarkCase> OPERATION_CASES =
      BenchmarkCase.parseAll(
          """
          marginal:8 marginal:512 condition:8 condition:512 transform:8 transform:512 plus:8 plus:512
          observe:8 observe:512 observeIndices:8 observeIndices:512
          plusOuter:8 plusOuter:512 minusOuter:8 minusOuter:512
          gradLogProbOne:8 gradLogProbOne:512 parameterGradient:8 parameterGradient:512
          gradientVariance:8 gradientVariance:512 gradientCholesky:8 gradientCholesky:512
          klGradient:8 klGradient:512 fit:8:32 fit:512:2048 fitWeighted:8:32 fitWeighted:512:2048
          fitDiagonal:8:32 fitDiagonal:512:2048 gradLogProb:8:32 gradLogProb:512:2048
          gradientMultiply:8:32 gradientMultiply:512:2048
          """);
  private static final Timing OPERATION_TIMING = new Timing(0.15, 0.15, 5);

  @Override
  public String getTitle() {
    return "Inference";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return Stream.of(KALMAN_CASES, PEER_CASES, OPERATION_CASES).flatMap(List::stream).toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    try (WorkerPool pool =
        runner.startWorkers(List.of(COVARY, EJML, Implementation.SCIPY, Implementation.JAX), 1)) {
      Results kalmanResults = pool.measure(KALMAN_CASES, List.of(COVARY, EJML), Timing.DEFAULT);
      report.addTable(
          "A Kalman step",
          "One predict and one update with n/2 observations, against an in-place covariance filter on EJML.",
          Tables.createPeerTable(kalmanResults));

      Results peerResults = pool.measure(PEER_CASES, Timing.DEFAULT);
      report.addTable(
          "Against SciPy, JAX and EJML",
          Tables.summarizeSpeedups(peerResults),
          Tables.addSpeedupColumn(
              Tables.createPeerTable(peerResults), "over EJML", peerResults, PeerGroup.PURE_JAVA));

      Results operationResults = pool.measure(OPERATION_CASES, List.of(COVARY), OPERATION_TIMING);
      report.addTable(
          "Each operation, small and large",
          "On a dense covariance.",
          Tables.addAllocationColumn(Tables.createTimeTable(operationResults), operationResults));
    }
  }
}
