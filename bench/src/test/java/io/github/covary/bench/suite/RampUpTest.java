package io.github.covary.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RampUpTest {
  @Test
  void fullSpeedStartsWithTheFirstWindowNearTheLastCalls() {
    double[] nanos = {7, 9e8, 3e8, 4e8, 1.1e8, 1e8, 1e8, 1e8, 1e8, 1e8, 1e8};
    assertThat(RampUp.fromNanos(nanos)).isEqualTo(new RampUp(7, 9e8, 4e8, 1e8, 1.6e9));
  }
}
