package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatTime;
import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.PeakThroughput;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.timing.WorkerPool;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Cost;
import io.github.covary.bench.workload.Operation;
import io.github.covary.bench.workload.Operations;
import io.github.covary.bench.workload.Structure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Every operation on every structure, against the roofline time of its flops and bytes. */
final class SurveySuite implements SteadyStateSuite {
  // Odd products of two primes: no kernel was tuned to them, and each has Kronecker factors.
  private static final int SMALL_DIMENSION = 3 * 7;
  private static final int LARGE_DENSE_DIMENSION = 13 * 23;
  private static final int LARGE_STRUCTURED_DIMENSION = 97 * 101;

  /** Added to every roofline time, or the shortest calls would all rank as the slowest. */
  private static final double CALL_OVERHEAD_NANOS = 50;

  private static final Set<String> BATCH_OPERATIONS =
      Set.of(
          "logProb",
          "logProbRows",
          "logProbInto",
          "mahalanobisSquared",
          "sample",
          "sampleInto",
          "whiten",
          "unwhiten",
          "solve",
          "multiply",
          "gradLogProb",
          "predictMarginals",
          "predictJoint",
          "backpropagateSample",
          "gradientMultiply");

  private static final int REMEASURED_CASE_COUNT = 30;

  /** Remeasuring lowers the rank of some cases, which moves others into the slowest group. */
  private static final int REMEASUREMENT_PASS_COUNT = 6;

  private static final Timing SCREENING_TIMING = new Timing(0.01, 0.015, 5);
  private static final Timing REMEASUREMENT_TIMING = new Timing(0.1, 0.1, 5);

  @Override
  public String getTitle() {
    return "Survey";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    List<BenchmarkCase> cases = new ArrayList<>();
    for (Structure structure : Structure.listDistinctKinds()) {
      for (Operation operation : Operations.STRUCTURED) {
        if (structure != Structure.SEMIDEFINITE || !needsFullRank(operation)) {
          int pointCount = BATCH_OPERATIONS.contains(operation.name()) ? 45 : 1;
          boolean isDense =
              structure.isFull()
                  || operation.hasSquareOperand()
                  || (structure == Structure.BANDED_PRECISION
                      && operation.name().equals("plusDiagonal"));
          int largeDimension = isDense ? LARGE_DENSE_DIMENSION : LARGE_STRUCTURED_DIMENSION;
          cases.add(new BenchmarkCase(structure, operation, SMALL_DIMENSION, pointCount));
          cases.add(new BenchmarkCase(structure, operation, largeDimension, pointCount));
        }
      }
    }
    for (Operation operation : Operations.UNSTRUCTURED) {
      cases.add(new BenchmarkCase(Structure.DENSE, operation, SMALL_DIMENSION, 45));
      cases.add(new BenchmarkCase(Structure.DENSE, operation, LARGE_DENSE_DIMENSION, 701));
    }
    for (Operation operation : Operations.BATCHED) {
      cases.add(new BenchmarkCase(Structure.DENSE, operation, SMALL_DIMENSION, 701));
    }
    return cases;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    PeakThroughput peak = runner.measurePeakThroughput();
    Results results = new Results();
    ToDoubleFunction<BenchmarkCase> slowdown =
        row -> results.getNanos(row, COVARY) / computeRooflineNanos(row, peak);
    Comparator<BenchmarkCase> slowestFirst = Comparator.comparingDouble(slowdown).reversed();
    Set<BenchmarkCase> remeasuredCases = new HashSet<>();
    try (WorkerPool pool = runner.startWorkers(List.of(COVARY), 1)) {
      results.putAll(pool.measure(listCases(), SCREENING_TIMING));
      for (int pass = 0; pass < REMEASUREMENT_PASS_COUNT; pass++) {
        List<BenchmarkCase> slowestCases =
            results.listCases().stream()
                .sorted(slowestFirst)
                .limit(REMEASURED_CASE_COUNT)
                .filter(row -> !remeasuredCases.contains(row))
                .toList();
        remeasuredCases.addAll(slowestCases);
        results.putAll(pool.measure(slowestCases, REMEASUREMENT_TIMING));
      }
    }
    report.addTable(
        "Slowest first",
        "The roofline time is the flops at one core's peak, plus the bytes at the copy rate, plus "
            + formatTime(CALL_OVERHEAD_NANOS)
            + ". The first measurement is short and can precede C2's compilation, so the slowest cases are measured again for longer.",
        Tables.addAllocationColumn(
            Tables.createCaseTable(results.listCases().stream().sorted(slowestFirst).toList())
                .addNumberColumn("time over roofline", slowdown)
                .addColumn("time", row -> formatTime(results.getNanos(row, COVARY)))
                .addColumn("remeasured", row -> remeasuredCases.contains(row) ? "yes" : "no")
                .addColumn("roofline", row -> formatTime(computeRooflineNanos(row, peak))),
            results));
  }

  private static boolean needsFullRank(Operation operation) {
    return operation.name().toLowerCase(Locale.ROOT).contains("grad")
        || Set.of(
                "predictLeaveOneOut",
                "backpropagateSample",
                "computeDirectionalDerivative",
                "cholesky",
                "minusOuter")
            .contains(operation.name());
  }

  private static double computeRooflineNanos(BenchmarkCase benchmarkCase, PeakThroughput peak) {
    double normalCount =
        benchmarkCase.operation().isRandom()
            ? (double) benchmarkCase.dimension() * benchmarkCase.pointCount()
            : 0;
    Cost cost = benchmarkCase.estimateCost();
    double flops = cost.flops() + Cost.RANDOM_VALUE_FLOPS * normalCount;
    return flops / peak.oneCoreGflops()
        + cost.getByteCount() / peak.copyBytesPerNano()
        + CALL_OVERHEAD_NANOS;
  }
}
