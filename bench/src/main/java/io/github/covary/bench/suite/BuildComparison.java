package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatNumber;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.Measurement;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/** The interleaved measurements of one case on the checkout and on the baseline build. */
record BuildComparison(String caseName, Measurement current, Measurement baseline) {
  static void addTable(Report report, List<BuildComparison> comparisons) {
    double[] speedups = comparisons.stream().mapToDouble(BuildComparison::getSpeedup).toArray();
    report.addTable(
        "Time per call",
        "The ratio is the median of the baseline's time over the checkout's in the same round, so above 1 the checkout is faster."
            + " Fork spread is the slowest JVM's median over the fastest's within one build: a smaller difference is noise."
            + " Over %d cases, the ratio's geometric mean is %s, and it ranges from %s to %s."
                .formatted(
                    speedups.length,
                    formatNumber(StatUtils.geometricMean(speedups)),
                    formatNumber(StatUtils.min(speedups)),
                    formatNumber(StatUtils.max(speedups))),
        new Table<>(comparisons)
            .addColumn("case", BuildComparison::caseName)
            .addColumn("checkout", row -> Tables.formatMeasurement(row.current()))
            .addColumn("baseline", row -> Tables.formatMeasurement(row.baseline()))
            .addNumberColumn("ratio", BuildComparison::getSpeedup)
            .addColumn(
                "quartiles",
                row ->
                    formatNumber(row.getSpeedupPercentile(25))
                        + " to "
                        + formatNumber(row.getSpeedupPercentile(75)))
            .addNumberColumn(
                "fork spread",
                row -> Math.max(row.current().getForkSpread(), row.baseline().getForkSpread())));
  }

  double getSpeedup() {
    return getSpeedupPercentile(50);
  }

  /** Pairs the samples that have the same fork index and round index. */
  double getSpeedupPercentile(double percent) {
    int forkCount = Math.min(current.nanosByFork().size(), baseline.nanosByFork().size());
    double[] speedups =
        IntStream.range(0, forkCount)
            .boxed()
            .flatMapToDouble(fork -> {
              List<Double> currentNanos = current.nanosByFork().get(fork);
              List<Double> baselineNanos = baseline.nanosByFork().get(fork);
              return IntStream.range(0, Math.min(currentNanos.size(), baselineNanos.size()))
                  .mapToDouble(round -> baselineNanos.get(round) / currentNanos.get(round));
            })
            .toArray();
    return StatUtils.percentile(speedups, percent);
  }
}
