package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.C_MKL;
import static io.github.covary.bench.timing.Implementation.C_OPENBLAS;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Batches on a factor that exceeds the caches, and chains that could lose their structure. */
final class LargeCallSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> BATCH_CASES =
      BenchmarkCase.parseAll(
          """
          logProb:825:4096 logProb:3300:1024 logProb:6000:512
          whiten:825:4096 whiten:3300:1024 solve:825:4096 solve:3300:1024
          """);
  private static final List<BenchmarkCase> CHAIN_CASES =
      BenchmarkCase.parseAll(
          """
          adaptiveChain:20:1000 isotropic.adaptiveChain:20:1000
          adaptiveChain:300:1000 isotropic.adaptiveChain:300:1000
          factorModelByFactory:10000:20 factorModelByTransform:10000:20
          smoothObserve:2000 smoothObserveAndDraw:2000 smoothLaterDraw:2000
          """);

  @Override
  public String getTitle() {
    return "Large batches and chains";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return Stream.concat(BATCH_CASES.stream(), CHAIN_CASES.stream()).toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    try (WorkerPool pool = runner.startWorkers(List.of(COVARY, C_OPENBLAS, C_MKL), 1)) {
      Results batches = pool.measure(BATCH_CASES, Timing.DEFAULT);
      report.addTable(
          "Batches on a large factor",
          Tables.summarizeSpeedups(batches),
          Tables.createPeerTable(batches)
              .addNumberColumn("GFLOP/s", row -> batches.getGflops(row, COVARY)));
      Results chains = pool.measure(CHAIN_CASES, List.of(COVARY), Timing.DEFAULT);
      report.addTable(
          "Chains of calls",
          "`adaptiveChain` is m steps of `times`, `plusOuter` and `sample`. `factorModel…` builds and factors a model of m factors, by `lowRankPlusDiagonal` or by `transform` and `plus`. `smooth…` observes one value under a kernel of rank about 250, and draws from the posterior.",
          Tables.addAllocationColumn(Tables.createTimeTable(chains), chains));
    }
  }
}
