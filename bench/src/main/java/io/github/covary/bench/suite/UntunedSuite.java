package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatTime;
import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Sizes that no kernel was tuned to, against the trend of the adjacent powers of two. */
final class UntunedSuite implements SteadyStateSuite {
  /** A case and its adjacent powers of two. weight is its relative position on a log scale. */
  record Interpolation(
      BenchmarkCase measuredCase, BenchmarkCase lowerCase, BenchmarkCase upperCase, double weight) {
    /** The straight line through the adjacent cases' times, on logarithmic axes. */
    double computeTrendNanos(Results results) {
      double lowerNanos = results.getNanos(lowerCase, COVARY);
      return lowerNanos * Math.pow(results.getNanos(upperCase, COVARY) / lowerNanos, weight);
    }
  }

  private static final int[] DIMENSIONS = {
    5, 7, 9, 15, 17, 23, 31, 33, 37, 63, 65, 101, 127, 129, 255, 257, 383, 511, 513, 777, 1023, 1025
  };
  private static final int[] POINT_COUNTS = {1, 7, 100};
  private static final int DEFAULT_POINT_COUNT = 512;
  private static final Timing TIMING = new Timing(0.15, 0.25, 5);

  @Override
  public String getTitle() {
    return "Untuned sizes";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return listInterpolations().stream()
        .flatMap(row -> Stream.of(row.lowerCase(), row.measuredCase(), row.upperCase()))
        .distinct()
        .toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    Results results = runner.measure(listCases(), List.of(COVARY), 1, TIMING);
    report.addTable(
        "Speed against the trend",
        "The trend is the line through the two nearest powers of two, on logarithmic axes.",
        new Table<>(
                listInterpolations().stream()
                    .filter(row -> results.listCases().contains(row.measuredCase()))
                    .toList())
            .addColumn("case", row -> row.measuredCase().toString())
            .addColumn("time", row -> formatTime(results.getNanos(row.measuredCase(), COVARY)))
            .addColumn("trend", row -> formatTime(row.computeTrendNanos(results)))
            .addNumberColumn(
                "speed over trend",
                row ->
                    row.computeTrendNanos(results) / results.getNanos(row.measuredCase(), COVARY)));
  }

  private static List<Interpolation> listInterpolations() {
    List<Interpolation> interpolations = new ArrayList<>();
    for (String operation : List.of("sample", "logProb", "factor", "kl")) {
      boolean isBatched = operation.equals("sample") || operation.equals("logProb");
      for (int dimension : DIMENSIONS) {
        interpolations.add(
            createInterpolation(
                dimension,
                n -> BenchmarkCase.createDense(operation, n, isBatched ? DEFAULT_POINT_COUNT : 1)));
      }
      for (int n : isBatched ? List.of(16, 64, 256) : List.<Integer>of()) {
        for (int pointCount : POINT_COUNTS) {
          interpolations.add(
              createInterpolation(pointCount, m -> BenchmarkCase.createDense(operation, n, m)));
        }
      }
    }
    return interpolations;
  }

  /** For size 1, the trend is extrapolated from sizes 2 and 4. */
  static Interpolation createInterpolation(int size, IntFunction<BenchmarkCase> caseFactory) {
    int lowerSize = Math.max(2, Integer.highestOneBit(size));
    double weight = Math.log((double) size / lowerSize) / Math.log(2);
    return new Interpolation(
        caseFactory.apply(size),
        caseFactory.apply(lowerSize),
        caseFactory.apply(2 * lowerSize),
        weight);
  }
}
