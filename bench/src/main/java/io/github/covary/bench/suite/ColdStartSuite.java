package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatSpeedup;
import static io.github.covary.bench.report.Format.formatTime;
import static io.github.covary.bench.timing.Implementation.EJML;

import io.github.covary.bench.coldstart.CommonsMathProgram;
import io.github.covary.bench.coldstart.EjmlProgram;
import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Jvm;
import io.github.covary.bench.timing.Versions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.linear.RealMatrix;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The wall-clock time of new processes, against the same program on Commons Math and EJML. */
final class ColdStartSuite implements Suite {
  private static final int ROUND_COUNT = 11;

  @Override
  public String getTitle() {
    return "Cold start";
  }

  @Override
  public Suite createBuildComparison() {
    return new ColdStartComparisonSuite();
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    List<ColdStartProgram> programs =
        listPrograms().stream()
            .filter(program -> runner.getSettings().isSelected(program.implementation()))
            .toList();
    var measurements = ColdStartProgram.measureAll(runner, programs, ROUND_COUNT);
    BiFunction<String, ColdStartProgram, Double> nanos =
        (caseName, program) ->
            Optional.ofNullable(measurements.get(caseName))
                .map(row -> row.get(program))
                .orElseThrow()
                .getMedianNanos();
    ToDoubleFunction<String> fastestPeerNanos =
        caseName ->
            programs.stream()
                .filter(program -> program.implementation().isPeer() && !program.hasVectorModule())
                .mapToDouble(program -> nanos.apply(caseName, program))
                .min()
                .orElse(Double.NaN);

    Table<String> table =
        new Table<>(List.copyOf(measurements.keySet())).addColumn("case", caseName -> caseName);
    for (ColdStartProgram program : programs) {
      table.addColumn(program.getTitle(), caseName -> formatTime(nanos.apply(caseName, program)));
    }
    for (ColdStartProgram program : programs) {
      Implementation implementation = program.implementation();
      if (implementation.isPeer()) {
        runner
            .getLog()
            .addNote(implementation.getTitle() + ": " + Versions.describeJavaPeer(implementation));
      } else if (!program.hasAotCache()) {
        table.addColumn(
            program.hasVectorModule() ? "ratio with the flag" : "ratio",
            caseName ->
                formatSpeedup(
                    fastestPeerNanos.applyAsDouble(caseName) / nanos.apply(caseName, program)));
      }
    }
    report.addTable(
        "Process start to exit",
        "A new JVM constructs a Gaussian of dimension n, evaluates one point and generates 100 samples. The flag is `"
            + Jvm.VECTOR_MODULE_FLAG
            + "`. EJML does not need it, and runs with it only to show its cost to any JVM. Both ratios are over the faster peer without the flag.",
        table);
    RampUpTable.addTo(report, runner.getSettings());
  }

  private static List<ColdStartProgram> listPrograms() {
    List<Path> ejmlJars =
        List.of(Jvm.getCodeSource(DMatrixRMaj.class), Jvm.getCodeSource(CommonOps_DDRM.class));
    List<Path> commonsMathJars = List.of(Jvm.getCodeSource(RealMatrix.class));
    return List.of(
        ColdStartProgram.createCovary(false),
        ColdStartProgram.createCovary(true),
        ColdStartProgram.createCovary(true).withAotCache(),
        new ColdStartProgram(
            Implementation.COMMONS_MATH, CommonsMathProgram.class, commonsMathJars, false),
        new ColdStartProgram(EJML, EjmlProgram.class, ejmlJars, false),
        new ColdStartProgram(EJML, EjmlProgram.class, ejmlJars, true));
  }
}
