package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatBytes;
import static io.github.covary.bench.report.Format.formatNumber;
import static io.github.covary.bench.report.Format.formatSpeedup;
import static io.github.covary.bench.report.Format.formatTime;
import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Format;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.workload.BenchmarkCase;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/** The tables that suites share. */
final class Tables {
  private Tables() {}

  static Table<BenchmarkCase> createCaseTable(List<BenchmarkCase> cases) {
    return new Table<>(cases).addColumn("case", BenchmarkCase::toString);
  }

  /** Every measured case, with each implementation's time per call. */
  static Table<BenchmarkCase> createTimeTable(Results results) {
    Table<BenchmarkCase> table = createCaseTable(results.listCases());
    for (Implementation implementation : results.listImplementations()) {
      table.addColumn(
          implementation.getTitle(),
          row ->
              results
                  .findMeasurement(row, implementation)
                  .map(Tables::formatMeasurement)
                  .orElse(Format.MISSING));
    }
    return table;
  }

  /** The times, with Covary's speedup over the fastest peer and its allocation. */
  static Table<BenchmarkCase> createPeerTable(Results results) {
    return addAllocationColumn(
        addSpeedupColumn(createTimeTable(results), "ratio", results, PeerGroup.ALL), results);
  }

  static Table<BenchmarkCase> addSpeedupColumn(
      Table<BenchmarkCase> table, String title, Results results, PeerGroup group) {
    return table.addColumn(title, row -> formatSpeedup(results.getSpeedup(row, COVARY, group)));
  }

  static Table<BenchmarkCase> addAllocationColumn(Table<BenchmarkCase> table, Results results) {
    return table.addColumn("allocated", row -> formatBytes(results.getAllocatedBytes(row, COVARY)));
  }

  /** Covary's speedups over group, for the cases in which both were measured. */
  static double[] listSpeedups(Results results, PeerGroup group) {
    return results.listCases().stream()
        .mapToDouble(benchmarkCase -> results.getSpeedup(benchmarkCase, COVARY, group))
        .filter(Double::isFinite)
        .toArray();
  }

  static String summarizeSpeedups(Results results) {
    double[] speedups = listSpeedups(results, PeerGroup.ALL);
    if (speedups.length == 0) {
      return "No case has both Covary's time and a peer's.";
    }
    return "Over %d cases, the ratio's geometric mean is %s, and its minimum is %s."
        .formatted(
            speedups.length,
            formatNumber(StatUtils.geometricMean(speedups)),
            formatNumber(StatUtils.min(speedups)));
  }

  static String formatMeasurement(Measurement measurement) {
    String time =
        formatTime(measurement.getMedianNanos()) + (measurement.hasWarmupTimedOut() ? " †" : "");
    return measurement.isScreenedOut() ? "(" + time + ")" : time;
  }
}
