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

class TrackingTest {
  private static CapturedOutput output;

  @BeforeAll
  static void runExample() throws Exception {
    Files.deleteIfExists(Tracking.PLOT_FILE);
    output = CapturedOutput.capture(Tracking::main);
  }

  @Test
  void tracksFollowTheirTargetsWithConsistentCovariances() {
    assertThat(output.getText("tracks")).isEqualTo("10000");
    assertThat(output.getNumber("lost tracks")).isLessThan(200);
    // The median of chi-square with 4 degrees of freedom. Its standard error here is 0.032.
    assertThat(output.getNumber("median squared Mahalanobis error")).isCloseTo(3.357, within(0.15));
  }

  @Test
  void gateAcceptsTheDetectionsOfNineStepsInTen() {
    assertThat(output.getNumber("fraction of steps with an update")).isCloseTo(0.9, within(0.01));
  }

  @Test
  void plotContainsDetectionsTracksAndMisses() throws IOException {
    BufferedImage plot = ImageIO.read(Tracking.PLOT_FILE.toFile());
    assertThat(countPixels(plot, TrackingPlot.DETECTION_COLOR)).isGreaterThan(500);
    assertThat(countPixels(plot, TrackingPlot.TRACK_COLOR)).isGreaterThan(500);
    assertThat(countPixels(plot, TrackingPlot.MISS_COLOR)).isGreaterThan(500);
  }
}
