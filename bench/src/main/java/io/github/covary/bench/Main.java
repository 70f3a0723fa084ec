package io.github.covary.bench;

import io.github.covary.bench.report.PerformancePage;
import io.github.covary.bench.report.Report;
import io.github.covary.bench.suite.ScoreboardSuite;
import io.github.covary.bench.suite.Suite;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Environment;
import io.github.covary.bench.timing.Settings;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line. Exits with 1 if a case failed or a peer disagreed, and with 2 on bad usage. */
@Command(
    name = "bench/run",
    sortOptions = false,
    usageHelpWidth = 100,
    description = "Times Covary and its peers. docs/benchmarking.md describes the suites.")
public final class Main implements Callable<Integer> {
  /** These locate problems, so their results are published only on request. */
  private static final List<String> DIAGNOSTIC_SUITES =
      List.of("kernels", "untuned", "scaling", "flags", "survey");

  /** The name of the suite that the command line's own cases form. */
  private static final String CUSTOM_SUITE = "cases";

  @Parameters(
      paramLabel = "SUITE|CASE",
      description =
          "A suite of docs/benchmarking.md (default: scoreboard), or all. Cases: [structure.]operation:n[:m], such as logProb:37:1000.")
  List<String> names = List.of();

  @Mixin Settings settings = new Settings();

  @Option(
      names = "--publish",
      description =
          "Also write each suite to docs/performance.md (default: every suite but the diagnostic ones).")
  boolean publishes;

  @Option(
      names = "--out",
      paramLabel = "DIRECTORY",
      description = "The output directory (default: bench/results).")
  Path outputDirectory = Settings.getHomeDirectory().resolve("results");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean showsHelp;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<String, Suite> suites = selectSuites();
    validateOptions(suites);
    String command =
        ("bench/run " + String.join(" ", spec.commandLine().getParseResult().originalArgs()))
            .strip();
    Environment environment = Environment.detect();
    boolean hasBaseline = settings.getBaseline().isPresent();
    boolean hasFailures = false;
    for (var entry : suites.entrySet()) {
      Suite suite = hasBaseline ? entry.getValue().createBuildComparison() : entry.getValue();
      String name = entry.getKey() + (hasBaseline ? "-baseline" : "");
      System.err.println("Running " + name);
      BenchmarkRunner runner = new BenchmarkRunner(settings);
      Report report = new Report(suite.getTitle(), command, environment, runner.getLog());
      suite.run(runner, report);
      IO.println(report.write(outputDirectory, name));
      System.err.println(
          "Wrote " + outputDirectory.resolve(name + ".md") + " and " + name + ".json");
      if (publishes) {
        PerformancePage.publish(Settings.getHomeDirectory().resolve("../docs"), name, report);
      }
      hasFailures |= !runner.getLog().getFailures().isEmpty();
    }
    return hasFailures ? 1 : 0;
  }

  private void validateOptions(Map<String, Suite> suites) throws IOException {
    if (!settings.hasPositiveCountsAndDurations()) {
      throw createUsageError(
          "--forks, --other-forks, --rounds, --warmup and --measure must be positive.");
    }
    if (publishes && (settings.getBaseline().isPresent() || suites.containsKey(CUSTOM_SUITE))) {
      throw createUsageError("--publish takes only suites, and no --baseline.");
    }
    if (settings.getBaseline().isPresent()) {
      requireCovaryBuild(settings.getBaseline().get());
    }
  }

  /** Without this check, a wrong path would compare the checkout with itself. */
  private void requireCovaryBuild(Path baseline) throws IOException {
    try (var loader = new URLClassLoader(new URL[] {baseline.toUri().toURL()})) {
      if (loader.findResource("io/github/covary/Gaussian.class") == null) {
        throw createUsageError(
            "--baseline " + baseline + " does not contain io.github.covary.Gaussian.");
      }
    }
  }

  private Map<String, Suite> selectSuites() {
    Map<String, Suite> allSuites = Suite.createAll();
    Map<String, Suite> selectedSuites = new LinkedHashMap<>();
    List<BenchmarkCase> cases = new ArrayList<>();
    List<String> defaultNames =
        publishes
            ? allSuites.keySet().stream().filter(name -> !DIAGNOSTIC_SUITES.contains(name)).toList()
            : List.of("scoreboard");
    for (String name : names.isEmpty() ? defaultNames : names) {
      if (name.equals("all")) {
        selectedSuites.putAll(allSuites);
      } else if (allSuites.containsKey(name)) {
        selectedSuites.put(name, allSuites.get(name));
      } else {
        cases.add(parseCase(name));
      }
    }
    if (!cases.isEmpty()) {
      selectedSuites.put(CUSTOM_SUITE, new ScoreboardSuite(cases));
    }
    return selectedSuites;
  }

  private BenchmarkCase parseCase(String name) {
    try {
      return BenchmarkCase.parse(name);
    } catch (IllegalArgumentException cause) {
      throw new ParameterException(
          spec.commandLine(), "Neither a suite nor a case: " + cause.getMessage(), cause);
    }
  }

  private ParameterException createUsageError(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
