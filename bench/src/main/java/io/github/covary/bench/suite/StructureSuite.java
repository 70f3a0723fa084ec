package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;

/** Each structure against a Python peer that exploits the same structure. */
final class StructureSuite implements SteadyStateSuite {
  /**
   * Batches hold four million doubles. No peer has a structured KL for banded or noisyKronecker.
   */
  private static final List<BenchmarkCase> CASES =
      BenchmarkCase.parseAll(
          """
          diagonal.logProbFresh:200000 diagonal.logProb:200000:20 diagonal.sample:200000:20
          diagonal.kl:200000
          banded.logProbFresh:50000 banded.logProb:50000:80 banded.sample:50000:80
          lowRank.logProbFresh:10000 lowRank.logProb:10000:400 lowRank.sample:10000:400
          lowRank.kl:10000
          blocks.logProbFresh:10000 blocks.logProb:10000:400 blocks.sample:10000:400
          blocks.kl:10000
          kronecker.logProbFresh:20000 kronecker.logProb:20000:200 kronecker.sample:20000:200
          kronecker.kl:20000
          noisyKronecker.logProbFresh:20000 noisyKronecker.logProb:20000:200
          noisyKronecker.sample:20000:200
          precision.logProbFresh:500 precision.logProb:500:8000 precision.sample:500:8000
          precision.kl:500
          """);

  @Override
  public String getTitle() {
    return "Structures";
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return CASES;
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    Results results =
        runner.measure(
            CASES,
            List.of(COVARY, Implementation.SCIPY, Implementation.NUMPYRO),
            1,
            Timing.DEFAULT);
    report.addTable(
        "Against peers that use the same structure",
        Tables.summarizeSpeedups(results),
        Tables.createPeerTable(results));
  }
}
