package io.github.covary.bench.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import io.github.covary.bench.workload.ReferenceResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchPeerTest {
  @ParameterizedTest
  @CsvSource({
    "EJML,batchKalman:1:3 batchKalman:7:19",
    "PLAIN_JAVA,batchKalman:1:3 batchKalman:7:19",
    "GAUSSIAN_LOOP,batchKalman:7:19 batchLogProbFresh:7:19 batchLogProb:7:19 batchKl:7:19 batchPairwise:7:19"
  })
  void peerAgreesWithTheBatch(Implementation peer, String cases) {
    for (BenchmarkCase benchmarkCase : BenchmarkCase.parseAll(cases)) {
      assertThat(peer.listVariants(benchmarkCase)).hasSize(1);
      Call call = peer.listVariants(benchmarkCase).getFirst().apply(new Problem(benchmarkCase));
      assertThatNoException()
          .as(peer + " on " + benchmarkCase)
          .isThrownBy(() -> new ReferenceResult(benchmarkCase).check(call::computeResults));
    }
  }
}
