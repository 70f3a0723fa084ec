package io.github.covary.bench.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.ReferenceResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Skipped for a peer that bench/install-peers has not installed. */
class NativePeerTest {
  /** Partial tiles, and dimensions on both sides of the C peer's threshold for threads. */
  private static final String DENSE_CASES =
      "factor:37 kl:5 kl:67 kl:203 logProb:7:601 sample:7:601";

  private static final String MAP_CASES = " whiten:7:601 solve:7:601";
  private static final String INFERENCE_CASES =
      " fit:5:40 condition:9 gradLogProb:5:7 parameterGradient:5 klGradient:5";
  private static final String STRUCTURE_CASES =
      " computeEigendecomposition:37 computeWassersteinDistance:37 precision.kl:21 kronecker.kl:35 lowRank.kl:40 blocks.kl:40 diagonal.kl:9 banded.logProb:40:3 banded100.solve:130:5 bandedPrecision100.factor:130 bandedPrecision.logProb:40:3 bandedPrecision.sample:40:601 toeplitz.logProbFresh:35 noisyKronecker.logProbFresh:35";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "SCIPY,predictMarginals:7:1500 predictJoint:9:5 predictLeaveOneOut:9",
    "JAX,variationalStep:7:5",
    "C_OPENBLAS," + DENSE_CASES + MAP_CASES,
    "C_MKL," + DENSE_CASES + MAP_CASES,
    "SCIPY,standardNormalQuantile:1:9 bivariateLogCdf:2:9 bivariateLogCdfByUfunc:2:9 "
        + DENSE_CASES
        + INFERENCE_CASES
        + STRUCTURE_CASES,
    "JAX,factor:37 kl:13 logProb:7:601 sample:7:601" + INFERENCE_CASES,
    "JAX,batchLogProbFresh:5:19",
    "TORCH,batchLogProbFresh:5:19",
    "MVTNORM,estimateProbability:6",
    "SCIPY,estimateProbability:6",
    "MKL_SAMPLER,sample:7:601",
    "NUMPYRO,lowRank.logProb:40:3 lowRank.logProbFresh:40 lowRank.sample:40:601"
  })
  void everyVariantAgreesWithCovary(Implementation peer, String cases)
      throws IOException, InterruptedException {
    WorkerCommands commands = new WorkerCommands(new Settings());
    assumeThat(commands.listMissingFiles(peer)).isEmpty();
    ExchangeDirectory exchangeDirectory = new ExchangeDirectory(directory);
    try (Worker worker = new Worker(commands.createCommand(peer, directory, List.of()))) {
      assertThat(worker.readReply()).containsPattern("\\d+\\.\\d+");
      for (BenchmarkCase benchmarkCase : BenchmarkCase.parseAll(cases)) {
        ReferenceResult reference = new ReferenceResult(benchmarkCase);
        exchangeDirectory.writeInputs(reference.getProblem().getInputs());
        int variantCount = worker.prepare(benchmarkCase);
        assertThat(variantCount).as("variants of %s", benchmarkCase).isPositive();
        for (int index = 0; index < variantCount; index++) {
          worker.selectVariant(index);
          assertThatNoException()
              .as("variant %d of %s", index, benchmarkCase)
              .isThrownBy(() ->
                  reference.check(
                      callCount -> worker.computeResults(callCount, exchangeDirectory)));
        }
      }
    }
  }
}
