package io.github.covary.bench.timing;

import com.google.gson.Gson;
import io.github.covary.bench.report.Format;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;

/** Starts the workers of one suite, and holds its settings and its log. */
public final class BenchmarkRunner {
  private final Settings settings;
  private final RunLog log = new RunLog();

  public BenchmarkRunner(Settings settings) {
    this.settings = settings;
  }

  public Settings getSettings() {
    return settings;
  }

  public RunLog getLog() {
    return log;
  }

  /**
   * Starts those implementations that the settings select.
   *
   * @param forkCount the default number of JVMs for the covary and baseline implementations
   */
  public WorkerPool startWorkers(
      List<Implementation> implementations, int forkCount, String... extraJvmFlags)
      throws IOException, InterruptedException {
    WorkerPool pool = new WorkerPool(settings, log);
    pool.startWorkers(
        implementations.stream().filter(settings::isSelected).toList(),
        forkCount,
        List.of(extraJvmFlags));
    return pool;
  }

  /** Starts workers, times cases on them, and stops them. */
  public Results measure(
      List<BenchmarkCase> cases,
      List<Implementation> implementations,
      int forkCount,
      Timing timing,
      String... extraJvmFlags)
      throws IOException, InterruptedException {
    try (WorkerPool pool = startWorkers(implementations, forkCount, extraJvmFlags)) {
      return pool.measure(cases, timing);
    }
  }

  public PeakThroughput measurePeakThroughput() throws IOException {
    try (Worker worker = new Worker(new WorkerCommands(settings).createPeakCommand())) {
      PeakThroughput peak = new Gson().fromJson(worker.readReply(), PeakThroughput.class);
      log.addNote(
          "FMA peak: %s GFLOP/s on one core, %s on all; memory copy: %s GB/s"
              .formatted(
                  Format.formatNumber(peak.oneCoreGflops()),
                  Format.formatNumber(peak.allCoreGflops()),
                  Format.formatNumber(peak.copyBytesPerNano())));
      return peak;
    }
  }
}
