package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class StressedRiskTest {
  /** The expected values are from alternating projections in mpmath. */
  @Test
  void outputMatchesReferenceValues() throws Exception {
    var output = CapturedOutput.capture(StressedRisk::main);

    assertThat(output.getNumber("value at risk")).isCloseTo(1.661954, within(2e-6));
    assertThat(output.getText("stressed matrix refused"))
        .contains("-0.21", "computeNearestCorrelation");
    assertThat(output.getNumber("largest change by the repair")).isCloseTo(0.096752, within(2e-6));
    assertThat(output.getNumber("share of the first component")).isCloseTo(0.635315, within(2e-6));
    assertThat(output.getNumber("stressed value at risk")).isCloseTo(1.823354, within(2e-6));
  }
}
