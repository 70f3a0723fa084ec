package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatBytes;
import static io.github.covary.bench.report.Format.formatTime;
import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Large structured covariances in a small heap, at full dimension and at a tenth of it. */
final class ScalingSuite implements SteadyStateSuite {
  private static final List<String> CASE_TEMPLATES =
      List.of(
          "diagonal.%s:2000000",
          "banded.%s:500000",
          "lowRank.%s:100000",
          "blocks.%s:100000",
          "kronecker.%s:200000",
          "noisyKronecker.%s:200000");
  private static final List<String> OPERATION_NAMES =
      List.of("factor", "entropy", "logProbOne", "sampleOne", "variance", "kl");
  private static final String HEAP_SIZE = "512m";
  private static final double MIN_SIGNIFICANT_BYTES = 1000;
  private static final Timing TIMING = new Timing(0.15, 0.2, 5);

  @Override
  public String getTitle() {
    return "Scaling";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return CASE_TEMPLATES.stream()
        .flatMap(template ->
            OPERATION_NAMES.stream().map(name -> BenchmarkCase.parse(template.formatted(name))))
        .toList();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    List<BenchmarkCase> allCases =
        listCases().stream()
            .flatMap(fullCase -> Stream.of(scaleToTenth(fullCase), fullCase))
            .toList();
    Results results =
        runner.measure(
            allCases, List.of(COVARY), 1, TIMING, "-Xms" + HEAP_SIZE, "-Xmx" + HEAP_SIZE);
    ToDoubleFunction<BenchmarkCase> nanos = row -> results.getNanos(row, COVARY);
    ToDoubleFunction<BenchmarkCase> bytes = row -> results.getAllocatedBytes(row, COVARY);
    report.addTable(
        "Growth from a tenth of the dimension",
        "Under `-Xmx"
            + HEAP_SIZE
            + "`. `factor` constructs and factors the covariance, so its allocation bounds the retained memory; the other calls use the cached factor.",
        Tables.createCaseTable(listCases().stream().filter(results.listCases()::contains).toList())
            .addColumn("time", row -> formatTime(nanos.applyAsDouble(row)))
            .addColumn("at a tenth", row -> formatTime(nanos.applyAsDouble(scaleToTenth(row))))
            .addNumberColumn("time growth", toGrowthFactor(nanos))
            .addNumberColumn(
                "predicted growth",
                toGrowthFactor(
                    row -> row.estimateCost().flops() + row.estimateCost().doubleCount()))
            .addColumn("allocated", row -> formatBytes(bytes.applyAsDouble(row)))
            .addColumn("at a tenth", row -> formatBytes(bytes.applyAsDouble(scaleToTenth(row))))
            .addNumberColumn(
                "memory growth",
                toGrowthFactor(row ->
                    bytes.applyAsDouble(row) < MIN_SIGNIFICANT_BYTES
                        ? Double.NaN
                        : bytes.applyAsDouble(row))));
  }

  private static ToDoubleFunction<BenchmarkCase> toGrowthFactor(
      ToDoubleFunction<BenchmarkCase> metric) {
    return fullCase ->
        metric.applyAsDouble(fullCase) / metric.applyAsDouble(scaleToTenth(fullCase));
  }

  private static BenchmarkCase scaleToTenth(BenchmarkCase fullCase) {
    return new BenchmarkCase(
        fullCase.structure(),
        fullCase.operation(),
        fullCase.dimension() / 10,
        fullCase.pointCount());
  }
}
