package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatNumber;
import static io.github.covary.bench.report.Format.formatPercent;
import static io.github.covary.bench.report.Format.formatSpeedup;
import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.ONE_CORE;
import static io.github.covary.bench.timing.Implementation.SCALAR;

import io.github.covary.bench.report.RatioChart;
import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.PeakThroughput;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Structure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/** Cases against every peer, with Covary's fraction of the peak throughput. */
public record ScoreboardSuite(List<BenchmarkCase> cases) implements SteadyStateSuite {
  static final List<BenchmarkCase> STANDARD_CASES =
      BenchmarkCase.parseAll(
          """
          sample:4:1000000 sample:16:250000 sample:64:60000 sample:256:15000 sample:1024:4000
          logProb:4:1000000 logProb:16:250000 logProb:64:60000 logProb:256:15000 logProb:1024:4000
          factor:16 factor:64 factor:256 factor:1024 factor:4096
          kl:16 kl:64 kl:256 kl:1024 kl:2048
          """);

  /** Two JVMs can differ on one case through their compiled code and their arrays' alignment. */
  private static final int FORK_COUNT = 3;

  @Override
  public String getTitle() {
    return "Scoreboard";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return cases;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    PeakThroughput peak = runner.measurePeakThroughput();
    Results results =
        runner.measure(
            cases, listImplementations(runner.getSettings().isQuick()), FORK_COUNT, Timing.DEFAULT);
    report.addTable(
        "Geometric means",
        "Each case's ratio uses the group's fastest member in that case.",
        createSummaryTable(results));
    report.addTable(
        "Time per call",
        "The ratio is over the fastest peer of any kind.",
        Tables.addSpeedupColumn(Tables.createTimeTable(results), "ratio", results, PeerGroup.ALL));
    report.addTable(
        "Throughput and allocation",
        "GFLOP/s counts only the operation's linear algebra, against the FMA peak of all cores."
            + " Spread is Covary's slowest round over its fastest.",
        Tables.addAllocationColumn(createThroughputTable(results, peak), results));
    report.setChart(
        results.listCases().stream()
            .filter(benchmarkCase ->
                Double.isFinite(results.getSpeedup(benchmarkCase, COVARY, PeerGroup.ALL)))
            .map(benchmarkCase -> createBar(results, benchmarkCase))
            .toList());
  }

  private List<Implementation> listImplementations(boolean isQuick) {
    List<Implementation> implementations =
        new ArrayList<>(
            List.of(
                COVARY,
                ONE_CORE,
                SCALAR,
                Implementation.C_OPENBLAS,
                Implementation.C_MKL,
                Implementation.SCIPY,
                Implementation.JAX,
                Implementation.MKL_SAMPLER,
                Implementation.NUMPYRO,
                Implementation.EJML,
                Implementation.OJALGO,
                Implementation.COMMONS_MATH,
                Implementation.NETLIB));
    if (isQuick) {
      implementations.removeAll(List.of(ONE_CORE, SCALAR, Implementation.COMMONS_MATH));
    }
    if (cases.stream()
        .noneMatch(benchmarkCase -> benchmarkCase.structure() == Structure.LOW_RANK)) {
      implementations.remove(Implementation.NUMPYRO);
    }
    return implementations;
  }

  private static Table<PeerGroup> createSummaryTable(Results results) {
    Function<PeerGroup, double[]> speedups = group -> Tables.listSpeedups(results, group);
    return new Table<>(
            Stream.of(PeerGroup.values())
                .filter(group -> speedups.apply(group).length > 0)
                .toList())
        .addColumn("Covary over the", PeerGroup::getTitle)
        .addColumn(
            "geometric mean",
            group -> formatSpeedup(StatUtils.geometricMean(speedups.apply(group))))
        .addColumn("minimum", group -> formatSpeedup(StatUtils.min(speedups.apply(group))))
        .addColumn("maximum", group -> formatSpeedup(StatUtils.max(speedups.apply(group))))
        .addColumn("cases", group -> Integer.toString(speedups.apply(group).length));
  }

  private static Table<BenchmarkCase> createThroughputTable(Results results, PeakThroughput peak) {
    return Tables.createCaseTable(results.listCases())
        .addNumberColumn("GFLOP/s", row -> results.getGflops(row, COVARY))
        .addColumn(
            "of peak", row -> formatPercent(results.getGflops(row, COVARY) / peak.allCoreGflops()))
        .addNumberColumn("all cores over one", row -> results.getSpeedup(row, COVARY, ONE_CORE))
        .addColumn(
            "scalar back end over pure Java",
            row -> formatSpeedup(results.getSpeedup(row, SCALAR, PeerGroup.PURE_JAVA)))
        .addNumberColumn(
            "spread",
            row ->
                results
                    .findMeasurement(row, COVARY)
                    .map(Measurement::getRoundSpread)
                    .orElse(Double.NaN));
  }

  private static RatioChart.Bar createBar(Results results, BenchmarkCase benchmarkCase) {
    double speedup = results.getSpeedup(benchmarkCase, COVARY, PeerGroup.ALL);
    String peerTitle =
        results.findFastestPeer(benchmarkCase, PeerGroup.ALL).orElseThrow().getTitle();
    return new RatioChart.Bar(
        benchmarkCase + "   " + formatNumber(speedup) + "× " + peerTitle, speedup);
  }
}
