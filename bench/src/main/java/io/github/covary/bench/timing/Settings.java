package io.github.covary.bench.timing;

import io.github.covary.bench.workload.BenchmarkCase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line options that select what is timed, and for how long. */
public final class Settings {
  private static final Path INSTALL_DIRECTORY =
      Path.of(System.getProperty("user.home"), ".cache", "covary");

  /** The fraction of the default durations that a quick run uses. */
  private static final double QUICK_FRACTION = 0.5;

  /** Above this dimension, a quick run times EJML as the only pure-Java peer. */
  private static final int MAX_QUICK_JAVA_DIMENSION = 16;

  @Option(names = "--quick", description = "Half the durations, one fork, and fewer columns.")
  boolean isQuick;

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "COLUMN",
      description = "Only these of: ${COMPLETION-CANDIDATES}.")
  List<Implementation> selectedImplementations = List.of(Implementation.values());

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "Only cases whose name contains a match.")
  Pattern casePattern = Pattern.compile("");

  @Option(
      names = "--baseline",
      paramLabel = "PATH",
      description =
          "Time this jar or classes directory of Covary beside the checkout, without peers.")
  @Nullable Path baseline;

  @Option(
      names = "--forks",
      paramLabel = "N",
      description = "JVMs of the covary and baseline columns (default: 1 to 3, by suite).")
  @Nullable Integer forkCount;

  @Option(
      names = "--other-forks",
      paramLabel = "N",
      description = "Processes of every other column (default: 1).")
  int otherForkCount = 1;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description = "Steady state required before measurement, per case and JVM.")
  @Nullable Double warmupSeconds;

  @Option(
      names = "--measure",
      paramLabel = "SECONDS",
      description = "Measurement per case and fork, over all rounds.")
  @Nullable Double measurementSeconds;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Interleaved rounds per case (default: by suite).")
  @Nullable Integer roundCount;

  @Option(
      names = "--jvm-flag",
      paramLabel = "FLAG",
      description = "A flag for every timed JVM. Repeatable.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--python",
      paramLabel = "FILE",
      description = "The Python peers' interpreter (default: ~/.cache/covary/peers/bin/python).")
  Path pythonExecutable = INSTALL_DIRECTORY.resolve("peers/bin/python");

  @Option(
      names = "--torch-python",
      paramLabel = "FILE",
      description = "The PyTorch peer's interpreter (default: ~/.cache/covary/torch/bin/python).")
  Path torchExecutable = INSTALL_DIRECTORY.resolve("torch/bin/python");

  @Option(
      names = "--rscript",
      paramLabel = "FILE",
      description = "The R peer's interpreter (default: ~/.cache/covary/r/bin/Rscript).")
  Path rscriptExecutable = INSTALL_DIRECTORY.resolve("r/bin/Rscript");

  @Option(
      names = "--openblas",
      paramLabel = "FILE",
      description =
          "OpenBLAS for the C peer (default: ~/.cache/covary/peers/lib/libopenblas.so.0).")
  Path openblasLibrary = INSTALL_DIRECTORY.resolve("peers/lib/libopenblas.so.0");

  @Option(
      names = "--mkl",
      paramLabel = "FILE",
      description = "MKL's runtime library (default: ~/.cache/covary/mkl/lib/libmkl_rt.so).")
  Path mklLibrary = INSTALL_DIRECTORY.resolve("mkl/lib/libmkl_rt.so");

  /** The bench directory, which the launcher script passes as a system property. */
  public static Path getHomeDirectory() {
    return Path.of(System.getProperty("bench.home", "bench"));
  }

  public boolean hasPositiveCountsAndDurations() {
    return Stream.of(forkCount, otherForkCount, roundCount, warmupSeconds, measurementSeconds)
        .allMatch(value -> value == null || value.doubleValue() > 0);
  }

  public boolean isQuick() {
    return isQuick;
  }

  public Optional<Path> getBaseline() {
    return Optional.ofNullable(baseline);
  }

  public List<String> getJvmFlags() {
    return List.copyOf(jvmFlags);
  }

  public int getRoundCount(int defaultCount) {
    return Objects.requireNonNullElse(roundCount, defaultCount);
  }

  public boolean isSelected(String caseName) {
    return casePattern.matcher(caseName).find();
  }

  public boolean isSelected(Implementation implementation) {
    return selectedImplementations.contains(implementation);
  }

  List<BenchmarkCase> selectCases(List<BenchmarkCase> cases) {
    return cases.stream().filter(benchmarkCase -> isSelected(benchmarkCase.toString())).toList();
  }

  boolean isSkipped(BenchmarkCase benchmarkCase, Implementation implementation) {
    boolean isQuickCase =
        implementation == Implementation.EJML
            ? !benchmarkCase.isExpensive()
            : benchmarkCase.dimension() <= MAX_QUICK_JAVA_DIMENSION;
    return isQuick && PeerGroup.PURE_JAVA.contains(implementation) && !isQuickCase;
  }

  int getForkCount(Implementation implementation, int defaultCount) {
    return implementation == Implementation.COVARY || implementation == Implementation.BASELINE
        ? Objects.requireNonNullElse(forkCount, isQuick ? 1 : defaultCount)
        : otherForkCount;
  }

  Timing adjustTiming(Timing defaults) {
    double fraction = isQuick ? QUICK_FRACTION : 1;
    return new Timing(
        Objects.requireNonNullElse(warmupSeconds, fraction * defaults.warmupSeconds()),
        Objects.requireNonNullElse(measurementSeconds, fraction * defaults.measurementSeconds()),
        getRoundCount(defaults.roundCount()));
  }
}
