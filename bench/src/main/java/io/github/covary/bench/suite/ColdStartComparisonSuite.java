package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.BASELINE;

import io.github.covary.bench.coldstart.CovaryProgram;
import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Measurement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** The checkout against another build of Covary, in new processes. */
final class ColdStartComparisonSuite implements Suite {
  private static final int ROUND_COUNT = 21;

  @Override
  public String getTitle() {
    return "Cold start against the baseline";
  }

  @Override
  public Suite createBuildComparison() {
    return this;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    List<Path> baselineJars = List.of(packAsJar(runner.getSettings().getBaseline().orElseThrow()));
    List<BuildComparison> comparisons = new ArrayList<>();
    for (boolean hasVectorModule : List.of(false, true)) {
      List<ColdStartProgram> programs =
          List.of(
              ColdStartProgram.createCovary(hasVectorModule),
              new ColdStartProgram(BASELINE, CovaryProgram.class, baselineJars, hasVectorModule));
      ColdStartProgram.measureAll(runner, programs, ROUND_COUNT)
          .forEach((caseName, measurements) -> {
            List<Measurement> pair = programs.stream().map(measurements::get).toList();
            String label = caseName + (hasVectorModule ? " with the flag" : "");
            comparisons.add(new BuildComparison(label, pair.getFirst(), pair.getLast()));
          });
    }
    BuildComparison.addTable(report, comparisons);
  }

  /** The checkout runs from a jar, and loading classes from a directory takes a different time. */
  private static Path packAsJar(Path build) throws IOException {
    if (!Files.isDirectory(build)) {
      return build;
    }
    Path jar = Files.createTempFile("covary-baseline", ".jar");
    jar.toFile().deleteOnExit();
    int exitCode =
        ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(
                System.err,
                System.err,
                "--create",
                "--file",
                jar.toString(),
                "-C",
                build.toString(),
                "io");
    if (exitCode != 0) {
      throw new IOException("jar exited with code " + exitCode + " for " + build);
    }
    return jar;
  }
}
