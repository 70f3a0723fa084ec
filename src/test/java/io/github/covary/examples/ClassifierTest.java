package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ClassifierTest {
  @Test
  void outputMatchesReferenceValues() throws Exception {
    var output = CapturedOutput.capture(Classifier::main);

    assertThat(output.getNumbers("entropies (malignant, benign)"))
        .containsExactly(new double[] {-31.728761, -44.677613}, within(2e-6));
    assertThat(output.getNumber("KL from malignant to benign")).isCloseTo(625.636263, within(2e-6));
    assertThat(output.getText("correctly classified rows")).isEqualTo("555 of 569");
  }
}
