package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Calls on one point, the allocation of the …Into methods, and the overhead of double[][] input.
 */
final class SinglePointSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> SINGLE_POINT_CASES =
      BenchmarkCase.parseAll(
          """
          logProbOne:2 logProbOne:4 logProbOne:16 logProbOne:64
          sampleOne:2 sampleOne:4 sampleOne:16 sampleOne:64
          """);
  private static final List<BenchmarkCase> OUTPUT_BUFFER_CASES =
      BenchmarkCase.parseAll(
          """
          logProbInto:64:1000 logProbInto:64:10000 logProbInto:64:100000
          sampleInto:64:1000 sampleInto:64:10000 sampleInto:64:100000
          diagonal.sampleInto:300:1000 diagonal.sampleInto:300:10000
          """);
  private static final List<BenchmarkCase> ROW_ARRAY_CASES =
      BenchmarkCase.parseAll(
          """
          logProb:16:20000 logProbRows:16:20000 logProb:64:5000 logProbRows:64:5000
          logProb:256:2000 logProbRows:256:2000
          """);

  @Override
  public String getTitle() {
    return "Single points and buffers";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return Stream.of(SINGLE_POINT_CASES, OUTPUT_BUFFER_CASES, ROW_ARRAY_CASES)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    List<Implementation> implementations = new ArrayList<>(PeerGroup.PURE_JAVA.getMembers());
    implementations.addFirst(COVARY);
    try (WorkerPool pool = runner.startWorkers(implementations, 1)) {
      Results pointResults = pool.measure(SINGLE_POINT_CASES, Timing.DEFAULT);
      report.addTable(
          "One point",
          Tables.summarizeSpeedups(pointResults),
          Tables.createPeerTable(pointResults));

      Results bufferResults = pool.measure(OUTPUT_BUFFER_CASES, List.of(COVARY), Timing.DEFAULT);
      report.addTable(
          "Into the caller's buffer",
          "Allocation is per call, on all threads.",
          Tables.addAllocationColumn(Tables.createTimeTable(bufferResults), bufferResults));

      Results rowResults = pool.measure(ROW_ARRAY_CASES, List.of(COVARY), Timing.DEFAULT);
      report.addTable(
          "Rows against Points",
          "`logProbRows` takes a `double[][]`, and `logProb` takes `Points`.",
          Tables.createTimeTable(rowResults)
              .addNumberColumn("time over Points", row -> computeSlowdown(rowResults, row)));
    }
  }

  private static double computeSlowdown(Results results, BenchmarkCase rowsCase) {
    BenchmarkCase pointsCase =
        BenchmarkCase.createDense("logProb", rowsCase.dimension(), rowsCase.pointCount());
    return rowsCase.equals(pointsCase)
        ? Double.NaN
        : results.getNanos(rowsCase, COVARY) / results.getNanos(pointsCase, COVARY);
  }
}
