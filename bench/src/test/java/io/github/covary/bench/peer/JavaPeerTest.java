package io.github.covary.bench.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import io.github.covary.bench.workload.ReferenceResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JavaPeerTest {
  /** Sizes on both sides of each peer's threshold between routines. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "factor:5",
        "factor:131",
        "kl:1",
        "kl:5",
        "kl:37",
        "kl:131",
        "logProb:5:70",
        "logProb:131:70",
        "sample:5:70",
        "sample:131:70",
        "logProbOne:2",
        "logProbOne:67",
        "sampleOne:2",
        "sampleOne:67"
      })
  void everyPeerAgreesWithCovary(String caseName) {
    PeerGroup.PURE_JAVA
        .getMembers()
        .forEach(peer -> assertAgrees(peer, BenchmarkCase.parse(caseName)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fit:5:40", "fit:131:400", "condition:5", "condition:131", "parameterGradient:5",
        "parameterGradient:131", "klGradient:5", "klGradient:131", "kalman:4", "kalman:11"
      })
  void ejmlInferenceAgreesWithCovary(String caseName) {
    assertAgrees(Implementation.EJML, BenchmarkCase.parse(caseName));
  }

  @Test
  void netlibAgreesWithCovaryOnSplitBatch() {
    assertAgrees(Implementation.NETLIB, BenchmarkCase.parse("logProb:512:8200"));
  }

  @Test
  void kalmanFiltersAgreeAfter1000Steps() {
    BenchmarkCase benchmarkCase = BenchmarkCase.parse("kalman:8");
    Call covaryFilter = prepareCall(Implementation.COVARY, benchmarkCase);
    Call ejmlFilter = prepareCall(Implementation.EJML, benchmarkCase);
    for (int step = 0; step < 1000; step++) {
      covaryFilter.run();
      ejmlFilter.run();
    }
    assertThat(ejmlFilter.computeResult())
        .containsExactly(covaryFilter.computeResult(), within(1e-9));
  }

  /** Checks each variant twice, since a call that overwrites its inputs is correct only once. */
  private static void assertAgrees(Implementation peer, BenchmarkCase benchmarkCase) {
    ReferenceResult reference = new ReferenceResult(benchmarkCase);
    int checkCount = benchmarkCase.operation().name().equals("kalman") ? 1 : 2;
    assertThat(peer.listVariants(benchmarkCase)).isNotEmpty();
    for (var variant : peer.listVariants(benchmarkCase)) {
      Call call = variant.apply(new Problem(benchmarkCase));
      for (int i = 0; i < checkCount; i++) {
        assertThatNoException()
            .as(peer + " on " + benchmarkCase)
            .isThrownBy(() -> reference.check(call::computeResults));
      }
    }
  }

  private static Call prepareCall(Implementation implementation, BenchmarkCase benchmarkCase) {
    return implementation.listVariants(benchmarkCase).getFirst().apply(new Problem(benchmarkCase));
  }
}
