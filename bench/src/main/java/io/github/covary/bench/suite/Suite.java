package io.github.covary.bench.suite;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Measures a set of cases and adds its tables to a report. */
public interface Suite {
  String getTitle();

  void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException;

  /** The suite that times this suite's cases on the checkout and on the baseline build. */
  Suite createBuildComparison();

  /** The suites by name, in the order in which "all" runs them. */
  static Map<String, Suite> createAll() {
    Map<String, Suite> suites = new LinkedHashMap<>();
    suites.put("scoreboard", new ScoreboardSuite(ScoreboardSuite.STANDARD_CASES));
    suites.put("single", new SinglePointSuite());
    suites.put("large", new LargeCallSuite());
    suites.put("structures", new StructureSuite());
    suites.put("series", PeerSuite.SERIES);
    suites.put("inference", new InferenceSuite());
    suites.put("prediction", new PredictionSuite());
    suites.put("box", PeerSuite.BOX);
    suites.put("box-large", PeerSuite.LARGE_BOX);
    suites.put("cdf", PeerSuite.CDF);
    suites.put("sobol", PeerSuite.SOBOL);
    suites.put("estimation", PeerSuite.ESTIMATION);
    suites.put("spectral", PeerSuite.SPECTRAL);
    suites.put("batches", new BatchSuite());
    suites.put("storage", new StorageSuite());
    suites.put("cold", new ColdStartSuite());
    suites.put("kernels", new KernelSuite());
    suites.put("untuned", new UntunedSuite());
    suites.put("scaling", new ScalingSuite());
    suites.put("flags", new FlagSuite());
    suites.put("survey", new SurveySuite());
    return suites;
  }
}
