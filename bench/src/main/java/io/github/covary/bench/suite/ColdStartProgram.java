package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.coldstart.CovaryProgram;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Commands;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Jvm;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.RunLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A main class that constructs one Gaussian, evaluates one point and generates 100 samples. */
record ColdStartProgram(
    Implementation implementation,
    Class<?> mainClass,
    List<Path> libraryJars,
    boolean hasVectorModule,
    boolean hasAotCache) {
  ColdStartProgram(
      Implementation implementation,
      Class<?> mainClass,
      List<Path> libraryJars,
      boolean hasVectorModule) {
    this(implementation, mainClass, libraryJars, hasVectorModule, false);
  }

  private record Execution(double nanos, double logProb) {}

  private static final List<Integer> DIMENSIONS = List.of(3, 100, 1000);
  private static final double TOLERANCE = 1e-9;

  static ColdStartProgram createCovary(boolean hasVectorModule) {
    return new ColdStartProgram(
        COVARY, CovaryProgram.class, List.of(getHarnessJar("library")), hasVectorModule);
  }

  ColdStartProgram withAotCache() {
    return new ColdStartProgram(implementation, mainClass, libraryJars, hasVectorModule, true);
  }

  /** Times programs in interleaved rounds, and returns the measurements by case name. */
  static Map<String, Map<ColdStartProgram, Measurement>> measureAll(
      BenchmarkRunner runner, List<ColdStartProgram> programs, int defaultRoundCount)
      throws IOException, InterruptedException {
    int roundCount =
        runner.getSettings().getRoundCount(runner.getSettings().isQuick() ? 3 : defaultRoundCount);
    Map<String, Map<ColdStartProgram, Measurement>> measurementsByCase = new LinkedHashMap<>();
    for (int dimension : DIMENSIONS) {
      String caseName = "cold:" + dimension;
      if (runner.getSettings().isSelected(caseName)) {
        runner.getLog().setProgress(DIMENSIONS.indexOf(dimension), DIMENSIONS.size());
        var measurements = measureDimension(runner, programs, dimension, roundCount);
        measurements.forEach((program, measurement) ->
            runner.getLog().addEntry(new RunLog.Entry(caseName, program.getTitle(), measurement)));
        measurementsByCase.put(caseName, measurements);
      }
    }
    return measurementsByCase;
  }

  String getTitle() {
    return implementation.getTitle()
        + (hasVectorModule ? " with the flag" : "")
        + (hasAotCache ? " and an AOT cache" : "");
  }

  /** An untimed round checks the results, fills the file cache and trains the AOT cache. */
  private static Map<ColdStartProgram, Measurement> measureDimension(
      BenchmarkRunner runner, List<ColdStartProgram> programs, int dimension, int roundCount)
      throws IOException, InterruptedException {
    double expected = createCovary(false).execute(runner, dimension, false).logProb();
    for (ColdStartProgram program : programs) {
      if (program.hasAotCache) {
        program.execute(runner, dimension, true);
      }
      double actual = program.execute(runner, dimension, false).logProb();
      if (!(Math.abs(actual - expected) <= TOLERANCE * Math.abs(expected))) {
        throw new IllegalStateException(
            program.getTitle() + " printed logProb " + actual + ", expected " + expected);
      }
    }
    Map<ColdStartProgram, List<Double>> samples = new LinkedHashMap<>();
    for (int round = 0; round < roundCount; round++) {
      for (ColdStartProgram program : round % 2 == 0 ? programs : programs.reversed()) {
        samples
            .computeIfAbsent(program, _ -> new ArrayList<>())
            .add(program.execute(runner, dimension, false).nanos());
      }
    }
    Map<ColdStartProgram, Measurement> measurements = new LinkedHashMap<>();
    samples.forEach((program, nanos) -> measurements.put(program, Measurement.fromNanos(nanos)));
    return measurements;
  }

  private Execution execute(BenchmarkRunner runner, int dimension, boolean isTraining)
      throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(runner.getSettings().getJvmFlags());
    if (hasVectorModule) {
      flags.add(Jvm.VECTOR_MODULE_FLAG);
    }
    if (hasAotCache) {
      Path cache = getHarnessJar("coldstart").resolveSibling("coldstart.aot");
      flags.add((isTraining ? "-XX:AOTCacheOutput=" : "-XX:AOTCache=") + cache);
    }
    List<Path> classPath = new ArrayList<>(libraryJars);
    classPath.addFirst(getHarnessJar("coldstart"));
    ProcessBuilder command =
        Jvm.createCommand(flags, classPath, mainClass, Integer.toString(dimension));
    long startNanos = System.nanoTime();
    String output = Commands.run(command);
    return new Execution(
        System.nanoTime() - startNanos,
        isTraining ? Double.NaN : Double.parseDouble(output.lines().toList().getLast()));
  }

  private static Path getHarnessJar(String classifier) {
    return Jvm.getCodeSource(ColdStartProgram.class)
        .resolveSibling("covary-bench-" + classifier + ".jar");
  }
}
