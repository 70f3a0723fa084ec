package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.C_MKL;
import static io.github.covary.bench.timing.Implementation.EJML;
import static io.github.covary.bench.timing.Implementation.JAX;
import static io.github.covary.bench.timing.Implementation.SCALAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.PeerGroup;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.workload.BenchmarkCase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TablesTest {
  @Test
  void speedupsUseFastestMemberOfEachGroupAndSkipCasesWithoutPeers() {
    Results results = new Results();
    putNanos(results, "kl:2", Map.of(COVARY, 10.0, EJML, 80.0, JAX, 500.0));
    putNanos(results, "kl:3", Map.of(COVARY, 10.0, EJML, 90.0, JAX, 20.0, C_MKL, 5.0));
    putNanos(results, "kl:4", Map.of(COVARY, 10.0, SCALAR, 1.0));
    assertThat(Tables.listSpeedups(results, PeerGroup.ALL)).containsExactly(8, 0.5);
    assertThat(Tables.listSpeedups(results, PeerGroup.SCIPY_AND_JAX)).containsExactly(50, 2);
    assertThat(Tables.listSpeedups(results, PeerGroup.PURE_JAVA)).containsExactly(8, 9);
    assertThat(Tables.summarizeSpeedups(results))
        .containsPattern(
            "Over 2 cases, the ratio's geometric mean is 2(\\.00)?, and its minimum is 0\\.5");
  }

  private static void putNanos(
      Results results, String caseName, Map<Implementation, Double> nanos) {
    nanos.forEach((implementation, value) ->
        results.put(
            BenchmarkCase.parse(caseName), implementation, Measurement.fromNanos(List.of(value))));
  }
}
