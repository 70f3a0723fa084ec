package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Backend;
import org.junit.jupiter.api.Test;

class GaussianProcessTest {
  @Test
  void outputMatchesGpjaxAndScipy() throws Exception {
    var output = CapturedOutput.capture(GaussianProcess::main);

    assertThat(output.getText("back end")).isEqualTo(Backend.current().toString());
    assertThat(output.getNumber("log-density")).isCloseTo(-121.951137, within(1e-5));
    assertThat(output.getNumber("entropy")).isCloseTo(134.180163, within(1e-5));
    assertThat(output.getNumber("KL to a noisier model")).isCloseTo(131.058077, within(1e-5));
    assertThat(output.getText("sampling 100,000 series")).matches("\\d+ ms");
    assertThat(output.getText("logProb of the draws")).matches("\\d+ ms");
    // A draw's log-density has variance n / 2.
    double standardError = Math.sqrt(468 / 2.0 / 100_000);
    assertThat(output.getNumber("mean log-density of the draws"))
        .isCloseTo(-134.180163, within(4 * standardError));
  }
}
