package io.github.covary.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchmarkCaseTest {
  @ParameterizedTest
  @ValueSource(strings = {"factor:16", "logProb:37:1000", "lowRank.sample:100:7"})
  void toStringInvertsParse(String text) {
    assertThat(BenchmarkCase.parse(text)).hasToString(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"factor", "factor:0", "factor:-3", "factor:99999999999", "cube:3", "round.kl:3"})
  void rejectsInvalidSyntaxAndUnknownNames(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> BenchmarkCase.parse(text));
  }

  @Test
  void warmupCaseReducesPointCountBeforeDimension() {
    assertThat(BenchmarkCase.parse("logProb:1024:4000").createWarmupCase())
        .hasToString("logProb:1024:250");
    assertThat(BenchmarkCase.parse("factor:4096").createWarmupCase()).hasToString("factor:1024");
    assertThat(BenchmarkCase.parse("fit:1024:4000").createWarmupCase()).hasToString("fit:256:1000");
  }
}
