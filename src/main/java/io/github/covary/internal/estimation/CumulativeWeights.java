package io.github.covary.internal.estimation;

import io.github.covary.internal.random.stream.Uniforms;

/** Selects an index with probability proportional to its weight, by inverting the distribution. */
final class CumulativeWeights {
  private final double[] partialSums;

  /** Overwrites {@code weights}, which must not be negative. */
  CumulativeWeights(double[] weights) {
    partialSums = weights;
    for (int i = 1; i < partialSums.length; i++) {
      partialSums[i] += partialSums[i - 1];
    }
  }

  /** Returns the index for a random word. It has positive weight, if any index has. */
  int selectIndex(long word) {
    double uniform = 0.5 + 0.5 * Uniforms.toSignedUniform(word);
    double target = Math.max(Double.MIN_VALUE, uniform * partialSums[partialSums.length - 1]);
    // Not Arrays.binarySearch, which may return any of several equal sums instead of the first.
    int low = 0;
    int high = partialSums.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (partialSums[middle] < target) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
