package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class KalmanFilterTest {
  @Test
  void covarianceStaysPositiveDefiniteAndConvergesToRiccatiSolution() throws Exception {
    var output = CapturedOutput.capture(KalmanFilter::main);

    assertThat(output.getText("positive definite steps")).isEqualTo("100000 of 100000");
    // From SciPy's solve_discrete_are, followed by one measurement update.
    double[] expected = {0.46732804, 0.14596876, 0.10806248};
    assertThat(output.getNumbers("final covariance (xx, xv, vv)"))
        .containsExactly(expected, within(1e-6));
    assertThat(output.getNumbers("steady state (xx, xv, vv)"))
        .containsExactly(expected, within(1e-6));
    assertThat(output.getNumber("mean squared Mahalanobis error")).isCloseTo(2, within(0.05));
  }
}
