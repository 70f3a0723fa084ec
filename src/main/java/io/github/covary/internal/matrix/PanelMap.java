package io.github.covary.internal.matrix;

/**
 * A linear map, applied in place to a panel of {@code width} interleaved vectors: entry k of vector
 * l is {@code x[offset + k * width + l]}. The width is 1 or TILE, and does not change a vector's
 * bits. Only a map that says so takes a {@link PanelGroup}.
 */
@FunctionalInterface
public interface PanelMap {
  void apply(double[] x, int offset, int width);
}
