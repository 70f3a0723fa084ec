package io.github.covary.examples;

import static io.github.covary.examples.Pixels.countPixels;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MixtureTest {
  private static CapturedOutput output;

  @BeforeAll
  static void runExample() throws Exception {
    Files.deleteIfExists(Mixture.PLOT_FILE);
    output = CapturedOutput.capture(Mixture::main);
  }

  /** Each tolerance is about four standard errors. */
  @Test
  void emRecoversBothClusters() {
    assertThat(output.getNumber("weight 0")).isCloseTo(0.6, within(0.02));
    assertThat(output.getNumbers("mean 0")).containsExactly(new double[] {0, 0}, within(0.06));
    assertThat(output.getNumbers("standard deviations 0"))
        .containsExactly(new double[] {1, 1}, within(0.04));

    assertThat(output.getNumber("weight 1")).isCloseTo(0.35, within(0.02));
    assertThat(output.getNumbers("mean 1")).containsExactly(new double[] {4, 3}, within(0.1));
    assertThat(output.getNumbers("standard deviations 1")[0]).isCloseTo(Math.sqrt(2), within(0.07));
    assertThat(output.getNumbers("standard deviations 1")[1]).isCloseTo(0.5, within(0.025));
  }

  @Test
  void collapsedComponentVarianceEqualsRegularization() {
    double[] expected =
        Arrays.stream(output.getNumbers("variances of the data"))
            .map(variance -> Math.sqrt(1e-6 * variance))
            .toArray();
    assertThat(output.getNumber("weight 2")).isCloseTo(0.05, within(0.009));
    assertThat(output.getNumbers("mean 2")).containsExactly(5, -3);
    assertThat(output.getNumbers("standard deviations 2")).containsExactly(expected, within(1e-6));
  }

  @Test
  void ellipseLiesAtTheChiSquareQuantile() {
    var gaussian = Gaussian.of(new double[] {1, 2}, new double[][] {{2, -1}, {-1, 3}});
    assertThat(MixturePlot.computeEllipse(gaussian)).isNotEmpty();
    for (double[] vertex : MixturePlot.computeEllipse(gaussian)) {
      assertThat(gaussian.mahalanobisSquared(vertex)).isCloseTo(5.991465, within(1e-6));
    }
  }

  @Test
  void plotContainsTheDataAndTheClustersEllipses() throws IOException {
    BufferedImage plot = ImageIO.read(Mixture.PLOT_FILE.toFile());
    assertThat(countPixels(plot, MixturePlot.DATA_COLOR)).isGreaterThan(5000);
    assertThat(countPixels(plot, MixturePlot.COMPONENT_COLORS.get(0))).isGreaterThan(500);
    assertThat(countPixels(plot, MixturePlot.COMPONENT_COLORS.get(1))).isGreaterThan(500);
  }
}
