package io.github.covary.examples;

import static io.github.covary.examples.Pixels.countPixels;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ForecastTest {
  private static CapturedOutput output;

  @BeforeAll
  static void runExample() throws Exception {
    Files.deleteIfExists(Forecast.PLOT_FILE);
    output = CapturedOutput.capture(Forecast::main);
  }

  @Test
  void unfittedForecastMatchesGpjaxAndScipy() {
    assertThat(output.getNumbers("unfitted 2000 ppm (mean, sd)"))
        .containsExactly(new double[] {368.446649, 0.820153}, within(1e-5));
  }

  /** The expected values come from SciPy's minimize_scalar, which uses no gradient. */
  @Test
  void fittedTimeScaleMaximizesLikelihood() {
    assertThat(output.getNumber("fitted time scale in years")).isCloseTo(0.675921, within(1e-4));
    assertThat(output.getNumber("log-density at the fit")).isCloseTo(-118.883226, within(1e-4));
  }

  @Test
  void plotContainsMeasurementsCredibleBandAndDraws() throws IOException {
    BufferedImage plot = ImageIO.read(Forecast.PLOT_FILE.toFile());
    assertThat(countPixels(plot, ForecastPlot.MEASUREMENT_COLOR)).isGreaterThan(500);
    assertThat(countPixels(plot, ForecastPlot.BAND_COLOR)).isGreaterThan(500);
    assertThat(countPixels(plot, ForecastPlot.DRAW_COLOR)).isGreaterThan(500);
  }
}
