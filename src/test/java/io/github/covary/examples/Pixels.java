package io.github.covary.examples;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.util.Arrays;

/** Inspects the examples' plots. */
final class Pixels {
  private Pixels() {}

  static long countPixels(BufferedImage image, Color color) {
    int width = image.getWidth();
    return Arrays.stream(image.getRGB(0, 0, width, image.getHeight(), null, 0, width))
        .filter(pixel -> pixel == color.getRGB())
        .count();
  }
}
