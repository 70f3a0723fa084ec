package io.github.covary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("backend")
class StandardNormalTest {
  @Test
  void matchesTabulatedValues() {
    assertThat(StandardNormal.computeCdf(-10))
        .isCloseTo(7.619853024160525e-24, withinPercentage(1e-12));
    assertThat(StandardNormal.computeLogCdf(-40))
        .isCloseTo(-804.6084420137538, withinPercentage(1e-12));
    assertThat(StandardNormal.computeQuantile(0.975))
        .isCloseTo(1.959963984540054, withinPercentage(1e-12));
  }

  @Test
  void arrayThatForksGivesTheBitsOfSingleValues() {
    double[] x = new Random(1).doubles(50_001, -9, 9).toArray();
    double[] probabilities = StandardNormal.computeCdf(x);
    assertThat(probabilities).isEqualTo(Arrays.stream(x).map(StandardNormal::computeCdf).toArray());
    assertThat(StandardNormal.computeLogCdf(x))
        .isEqualTo(Arrays.stream(x).map(StandardNormal::computeLogCdf).toArray());
    assertThat(StandardNormal.computeQuantile(probabilities))
        .isEqualTo(Arrays.stream(probabilities).map(StandardNormal::computeQuantile).toArray());
  }

  @Test
  void emptyArrayAndNanPassThrough() {
    assertThat(StandardNormal.computeCdf(new double[0])).isEmpty();
    assertThat(StandardNormal.computeQuantile(new double[] {Double.NaN})[0]).isNaN();
  }

  @Test
  void probabilityOutOfRangeIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StandardNormal.computeQuantile(95))
        .withMessage("probability must be from 0 to 1, but is 95.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StandardNormal.computeQuantile(new double[] {0.5, -0.1}))
        .withMessage("probabilities[1] must be from 0 to 1, but is -0.1");
  }

  @Test
  void nullArrayIsRefusedByName() {
    assertThatNullPointerException()
        .isThrownBy(() -> StandardNormal.computeCdf(null))
        .withMessage("x must not be null");
    assertThatNullPointerException()
        .isThrownBy(() -> StandardNormal.computeLogCdf(null))
        .withMessage("x must not be null");
    assertThatNullPointerException()
        .isThrownBy(() -> StandardNormal.computeQuantile(null))
        .withMessage("probabilities must not be null");
  }
}
