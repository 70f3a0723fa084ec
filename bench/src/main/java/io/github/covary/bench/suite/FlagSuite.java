package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.SCALAR;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The default back end against the scalar one, under flags that change the code that C2 emits. */
final class FlagSuite implements SteadyStateSuite {
  private static final List<String> PORTABLE_FLAGS =
      List.of(
          "-XX:-UseFMA", "-XX:MaxVectorSize=16", "-XX:MaxVectorSize=8", "-XX:-TieredCompilation");
  private static final List<String> X86_FLAGS =
      List.of("-XX:UseAVX=0", "-XX:UseAVX=1", "-XX:UseAVX=2");
  private static final List<BenchmarkCase> CASES =
      BenchmarkCase.parseAll("factor:256 logProb:64:1000 sample:64:1000 kl:256");

  @Override
  public String getTitle() {
    return "C2 configurations";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return CASES;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(PORTABLE_FLAGS);
    if (Set.of("amd64", "x86_64").contains(System.getProperty("os.arch"))) {
      flags.addAll(0, X86_FLAGS);
    }
    for (String flag : flags) {
      try (WorkerPool pool = runner.startWorkers(List.of(COVARY, SCALAR), 1, flag)) {
        Results results = pool.measure(CASES, Timing.DEFAULT);
        report.addTable(
            "`" + flag + "`",
            "The default back end is " + pool.getBackendDescription() + ".",
            Tables.createTimeTable(results)
                .addNumberColumn(
                    "default over scalar", row -> results.getSpeedup(row, COVARY, SCALAR)));
      }
    }
  }
}
