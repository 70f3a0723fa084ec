package io.github.covary.bench.timing;

import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.ReferenceResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The workers of several implementations, timed in interleaved rounds so that noise affects all
 * alike.
 */
public final class WorkerPool implements AutoCloseable {
  private final Settings settings;
  private final RunLog log;
  private final ExchangeDirectory exchangeDirectory;
  private final Map<Implementation, List<Worker>> workers = new EnumMap<>(Implementation.class);
  private String backendDescription = "unknown";

  WorkerPool(Settings settings, RunLog log) throws IOException {
    this.settings = settings;
    this.log = log;
    exchangeDirectory = new ExchangeDirectory(Files.createTempDirectory("covary-bench"));
  }

  /** Starts all workers concurrently. An implementation that cannot start is logged and omitted. */
  void startWorkers(List<Implementation> implementations, int forkCount, List<String> extraJvmFlags)
      throws InterruptedException {
    WorkerCommands commands = new WorkerCommands(settings);
    for (Implementation implementation : implementations) {
      List<Path> missingFiles = commands.listMissingFiles(implementation);
      if (!missingFiles.isEmpty()) {
        log.addNote(
            implementation.getTitle()
                + ": absent ("
                + missingFiles.getFirst()
                + " does not exist)");
        continue;
      }
      try {
        for (int fork = settings.getForkCount(implementation, forkCount); fork > 0; fork--) {
          var worker =
              new Worker(
                  commands.createCommand(implementation, exchangeDirectory.path(), extraJvmFlags));
          workers.computeIfAbsent(implementation, _ -> new ArrayList<>()).add(worker);
        }
      } catch (IOException failure) {
        log.addFailure(implementation.toString(), failure);
      }
    }
    List.copyOf(workers.keySet()).forEach(this::readHandshakes);
    log.addNote(
        "JVM flags: `"
            + String.join(" ", commands.listJvmFlags(Implementation.COVARY, extraJvmFlags))
            + "`");
  }

  /** The back end that the covary implementation selected. */
  public String getBackendDescription() {
    return backendDescription;
  }

  /** Times every implementation of the pool. */
  public Results measure(List<BenchmarkCase> cases, Timing timing) {
    return measure(cases, List.copyOf(workers.keySet()), timing);
  }

  /** A failure is logged and omitted from the results, and the other measurements continue. */
  public Results measure(
      List<BenchmarkCase> cases, List<Implementation> implementations, Timing timing) {
    List<BenchmarkCase> selectedCases = settings.selectCases(cases);
    Results results = new Results();
    for (int i = 0; i < selectedCases.size(); i++) {
      log.setProgress(i, selectedCases.size());
      measureCase(selectedCases.get(i), implementations, settings.adjustTiming(timing), results);
    }
    return results;
  }

  private void measureCase(
      BenchmarkCase benchmarkCase,
      List<Implementation> implementations,
      Timing timing,
      Results results) {
    List<Trial> trials = prepareTrials(benchmarkCase, implementations, timing);
    List<Trial> activeTrials = new ArrayList<>(trials);
    activeTrials.removeIf(trial -> trial.exceedsTimeLimit() || isSlowPeer(trial, trials));
    for (int round = 0; round < timing.roundCount(); round++) {
      for (Trial trial : List.copyOf(activeTrials)) {
        try {
          trial.runRound();
        } catch (RuntimeException failure) {
          log.addFailure(benchmarkCase + ", " + trial.getImplementation(), failure);
          activeTrials.remove(trial);
          trials.remove(trial);
        }
      }
      // Alternating the order cancels a linear drift in the machine's speed.
      Collections.reverse(activeTrials);
    }
    trials.stream()
        .collect(Collectors.groupingBy(Trial::getImplementation, TreeMap::new, Collectors.toList()))
        .forEach((implementation, forks) -> {
          Measurement measurement = Measurement.fromTrials(forks);
          results.put(benchmarkCase, implementation, measurement);
          log.addEntry(
              new RunLog.Entry(benchmarkCase.toString(), implementation.toString(), measurement));
        });
  }

  private List<Trial> prepareTrials(
      BenchmarkCase benchmarkCase, List<Implementation> implementations, Timing timing) {
    Map<BenchmarkCase, ReferenceResult> cache = new HashMap<>();
    Function<BenchmarkCase, ReferenceResult> referenceResults =
        key -> cache.computeIfAbsent(key, ReferenceResult::new);
    List<Trial> trials = new ArrayList<>();
    boolean areInputsWritten = false;
    for (Implementation implementation : implementations) {
      if (!workers.containsKey(implementation)
          || settings.isSkipped(benchmarkCase, implementation)) {
        continue;
      }
      try {
        if (!implementation.runsInJvm() && !areInputsWritten) {
          exchangeDirectory.writeInputs(
              referenceResults.apply(benchmarkCase).getProblem().getInputs());
          areInputsWritten = true;
        }
        for (Worker worker : workers.get(implementation)) {
          Trial trial = new Trial(implementation, worker, timing);
          if (trial.prepare(benchmarkCase, referenceResults, exchangeDirectory)) {
            trials.add(trial);
          }
        }
      } catch (RuntimeException failure) {
        log.addFailure(benchmarkCase + ", " + implementation, failure);
      }
    }
    return trials;
  }

  private static boolean isSlowPeer(Trial trial, List<Trial> trials) {
    Map<Implementation, Double> screeningNanos =
        trials.stream()
            .collect(
                Collectors.toMap(Trial::getImplementation, Trial::getScreeningNanos, Math::min));
    return isSlowPeer(trial.getImplementation(), screeningNanos);
  }

  /**
   * Whether, in each of its groups, a peer is too far from the fastest member to decide a ratio.
   */
  static boolean isSlowPeer(
      Implementation implementation, Map<Implementation, Double> screeningNanos) {
    double threshold =
        screeningNanos.getOrDefault(implementation, Double.NaN) / Trial.SCREENING_FACTOR;
    return implementation.isPeer()
        && Stream.of(PeerGroup.values())
            .filter(group -> group.contains(implementation))
            .allMatch(group ->
                screeningNanos.entrySet().stream()
                    .anyMatch(
                        entry -> group.contains(entry.getKey()) && entry.getValue() < threshold));
  }

  private void readHandshakes(Implementation implementation) {
    List<Worker> forks = workers.getOrDefault(implementation, List.of());
    try {
      String version = forks.stream().map(Worker::readReply).toList().getFirst();
      if (implementation == Implementation.COVARY) {
        backendDescription = version;
      }
      log.addNote(implementation.getTitle() + ": " + version);
    } catch (RuntimeException failure) {
      log.addFailure(implementation.toString(), failure);
      forks.forEach(Worker::close);
      workers.remove(implementation);
    }
  }

  @Override
  public void close() throws IOException {
    workers.values().forEach(forks -> forks.forEach(Worker::close));
    exchangeDirectory.delete();
  }
}
