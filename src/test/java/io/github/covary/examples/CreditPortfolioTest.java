package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

class CreditPortfolioTest {
  /** The expected values come from the trapezoidal rule over the three factors, in SciPy. */
  @Test
  void pricesAndStressScenariosMatchQuadrature() throws Exception {
    var output = CapturedOutput.capture(CreditPortfolio::main);

    assertThat(output.getNumber("no default in the portfolio"))
        .isCloseTo(0.185116, withinPercentage(0.2));
    assertThat(output.getNumber("its relative error")).isBetween(0.0, 1e-3);
    assertThat(output.getNumber("first-to-default premium (bp)")).isCloseTo(476.117, within(0.5));
    assertThat(output.getNumber("log10 P(whole basket defaults)"))
        .isCloseTo(-10.396544, within(1e-3));
    assertThat(output.getNumber("expected defaults in that event")).isCloseTo(489.94, within(8.0));
  }
}
