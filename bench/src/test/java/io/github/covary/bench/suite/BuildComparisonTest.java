package io.github.covary.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.bench.timing.Measurement;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuildComparisonTest {
  @Test
  void slowRoundCancelsInPairedRatio() {
    var comparison =
        new BuildComparison(
            "kl:2",
            Measurement.fromNanos(List.of(10.0, 50.0, 10.0, 10.0)),
            Measurement.fromNanos(List.of(20.0, 100.0, 20.0)));
    assertThat(comparison.getSpeedupPercentile(25)).isEqualTo(2);
    assertThat(comparison.getSpeedupPercentile(75)).isEqualTo(2);
  }
}
