package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.BASELINE;
import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The checkout against another build of Covary, in steady state. */
record BuildComparisonSuite(List<BenchmarkCase> cases) implements SteadyStateSuite {
  private static final int FORK_COUNT = 3;
  private static final Timing TIMING = new Timing(0.3, 0.6, 10);

  @Override
  public String getTitle() {
    return "Comparison with the baseline";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return cases;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    Results results = runner.measure(cases, List.of(COVARY, BASELINE), FORK_COUNT, TIMING);
    List<BuildComparison> comparisons = new ArrayList<>();
    for (BenchmarkCase benchmarkCase : results.listCases()) {
      Optional<Measurement> current = results.findMeasurement(benchmarkCase, COVARY);
      Optional<Measurement> baseline = results.findMeasurement(benchmarkCase, BASELINE);
      if (current.isPresent() && baseline.isPresent()) {
        comparisons.add(
            new BuildComparison(benchmarkCase.toString(), current.get(), baseline.get()));
      }
    }
    BuildComparison.addTable(report, comparisons);
  }
}
