package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.workload.StorageOperations.STORAGE_NAMES;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Floats and segments against a double[], all in one JVM. */
final class StorageSuite implements SteadyStateSuite {
  private static final List<BenchmarkCase> CASES =
      Stream.of(
              "logProb%s:3:300000",
              "logProb%s:16:100000",
              "logProb%s:384:2000",
              "diagonal.logProb%s:768:5000",
              "sample%s:3:300000",
              "sample%s:48:30000",
              "fit%s:24:50000")
          .flatMap(template -> STORAGE_NAMES.stream().map(template::formatted))
          .map(BenchmarkCase::parse)
          .toList();

  @Override
  public String getTitle() {
    return "Storage";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return CASES;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    Results results = runner.measure(CASES, List.of(COVARY), 1, Timing.DEFAULT);
    report.addTable(
        "Floats and segments against a double[]",
        "The samples go into an existing buffer.",
        Tables.addAllocationColumn(
            Tables.createTimeTable(results)
                .addNumberColumn(
                    "time over double[]",
                    row ->
                        results.getNanos(row, COVARY) / results.getNanos(getBaseline(row), COVARY)),
            results));
  }

  private static BenchmarkCase getBaseline(BenchmarkCase benchmarkCase) {
    int index = CASES.indexOf(benchmarkCase);
    return CASES.get(index - index % STORAGE_NAMES.size());
  }
}
