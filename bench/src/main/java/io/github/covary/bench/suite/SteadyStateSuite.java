package io.github.covary.bench.suite;

import io.github.covary.bench.workload.BenchmarkCase;
import java.util.List;

/** A suite whose cases run in warmed-up workers. */
interface SteadyStateSuite extends Suite {
  List<BenchmarkCase> listCases();

  @Override
  default Suite createBuildComparison() {
    return new BuildComparisonSuite(listCases());
  }
}
