package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatPercent;
import static io.github.covary.bench.timing.Implementation.ONE_CORE;
import static io.github.covary.bench.timing.Implementation.SCALAR_ONE_CORE;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.PeakThroughput;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;

/** The linear-algebra kernels, SIMD against scalar, on one core. */
final class KernelSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> CASES =
      BenchmarkCase.parseAll(
          """
          factor:64 factor:256 factor:1024
          whitenOne:64 whitenOne:256 whitenOne:1024
          whiten:64:256 whiten:256:256 whiten:1024:256
          frobenius:64 frobenius:256 frobenius:1024
          """);

  @Override
  public String getTitle() {
    return "Kernels";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return CASES;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    PeakThroughput peak = runner.measurePeakThroughput();
    Results results = runner.measure(CASES, List.of(ONE_CORE, SCALAR_ONE_CORE), 1, Timing.DEFAULT);
    report.addTable(
        "SIMD against scalar",
        "`factor` is the Cholesky factorization, `whitenOne` and `whiten` are forward substitution"
            + " on one and on many right-hand sides, and `frobenius` is the squared norm.",
        Tables.createTimeTable(results)
            .addNumberColumn(
                "SIMD over scalar", row -> results.getSpeedup(row, ONE_CORE, SCALAR_ONE_CORE))
            .addNumberColumn("SIMD GFLOP/s", row -> results.getGflops(row, ONE_CORE))
            .addColumn(
                "of one-core peak",
                row -> formatPercent(results.getGflops(row, ONE_CORE) / peak.oneCoreGflops())));
  }
}
