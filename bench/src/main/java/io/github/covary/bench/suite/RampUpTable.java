package io.github.covary.bench.suite;

import static io.github.covary.bench.report.Format.formatTime;

import com.google.gson.Gson;
import io.github.covary.Gaussian;
import io.github.covary.bench.coldstart.RampUpProgram;
import io.github.covary.bench.report.Report;
import io.github.covary.bench.report.Table;
import io.github.covary.bench.timing.Commands;
import io.github.covary.bench.timing.Jvm;
import io.github.covary.bench.timing.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The slowest call of a fresh JVM, and its time to full speed. */
final class RampUpTable {
  private static final List<String> CASES =
      List.of("factor:1700", "sample:50:90000", "logProb:150:180", "tracks:4:10000");
  private static final int ROUND_COUNT = 3;

  /** Only the default needs the time to reach its steady state. */
  private enum Mode {
    SCALAR("scalar", 2),
    DEFAULT("default", 4),
    WARMED_UP("after `warmUp()`", 2);

    final String title;
    final int seconds;

    Mode(String title, int seconds) {
      this.title = title;
      this.seconds = seconds;
    }
  }

  private record Row(String caseName, Mode mode, List<RampUp> rounds) {
    String formatMedian(ToDoubleFunction<RampUp> field) {
      double[] values = rounds.stream().mapToDouble(field).toArray();
      return formatTime(RampUp.computeMedian(values, 0, values.length));
    }
  }

  private RampUpTable() {}

  static void addTo(Report report, Settings settings) throws IOException, InterruptedException {
    List<Row> rows = new ArrayList<>();
    for (String caseName : CASES.stream().filter(settings::isSelected).toList()) {
      for (Mode mode : Mode.values()) {
        rows.add(new Row(caseName, mode, new ArrayList<>()));
      }
    }
    for (int round = settings.getRoundCount(settings.isQuick() ? 1 : ROUND_COUNT);
        round > 0;
        round--) {
      for (Row row : rows) {
        row.rounds().add(measure(row, settings));
      }
    }
    report.addTable(
        "From the first call to full speed",
        "A new JVM repeats one call. `tracks` is one Kalman step of 10,000 `Gaussian` tracks. Full speed is the first 0.1 s whose median call is within 20% of the last calls.",
        new Table<>(rows)
            .addColumn("case", Row::caseName)
            .addColumn("back end", row -> row.mode().title)
            .addColumn("first call", row -> row.formatMedian(RampUp::first))
            .addColumn("slowest later call", row -> row.formatMedian(RampUp::slowestLater))
            .addColumn("last calls", row -> row.formatMedian(RampUp::steady))
            .addColumn("time to full speed", row -> row.formatMedian(RampUp::fullSpeed))
            .addColumn(
                "`warmUp()`",
                row -> row.mode() == Mode.WARMED_UP ? row.formatMedian(RampUp::warmUp) : ""));
  }

  private static RampUp measure(Row row, Settings settings)
      throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(settings.getJvmFlags());
    flags.add(Jvm.VECTOR_MODULE_FLAG);
    if (row.mode() == Mode.SCALAR) {
      flags.add("-Dcovary.backend=scalar");
    }
    List<Path> classPath =
        List.of(Jvm.getCodeSource(RampUpProgram.class), Jvm.getCodeSource(Gaussian.class));
    String output =
        Commands.run(
            Jvm.createCommand(
                flags,
                classPath,
                RampUpProgram.class,
                row.caseName(),
                Integer.toString(row.mode().seconds),
                Boolean.toString(row.mode() == Mode.WARMED_UP)));
    return RampUp.fromNanos(new Gson().fromJson(output.lines().toList().getLast(), double[].class));
  }
}
