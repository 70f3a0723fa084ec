package io.github.covary.internal.estimation;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.special.SpecialFunctions;
import org.jspecify.annotations.Nullable;

/** What all blocks of rows share when a mixture scores them. Threads may read it concurrently. */
final class PreparedMixture {
  /** Inverting a factor costs as much as scoring n rows, and saves at least a tenth of each. */
  private static final int MIN_ROWS_PER_DIMENSION = 32;

  final Mixture mixture;
  final double[] logWeights;

  /** The mixture's mean, which is the centre of the whiteners. */
  final double[] center;

  final @Nullable AffineWhitener[] whiteners;

  PreparedMixture(Mixture mixture, int rowCount) {
    this.mixture = mixture;
    int n = mixture.getDimension();
    double[] weights = mixture.weights();
    logWeights = new double[weights.length];
    SpecialFunctions.log(weights, 0, logWeights, 0, weights.length);
    center = new double[n];
    whiteners = new AffineWhitener[weights.length];
    if (n >= PanelGroup.MIN_GROUPED_SIZE || rowCount < MIN_ROWS_PER_DIMENSION * n) {
      return;
    }
    for (int k = 0; k < weights.length; k++) {
      if (weights[k] > 0) {
        Kernels.getVector()
            .axpy(weights[k], mixture.components().get(k).mean(), 0, center, 0, center, 0, n);
      }
    }
    Parallel.run(
        weights.length,
        n * MixtureDensity.estimateFlopsPerRow(mixture),
        (from, to) -> {
          for (int k = from; k < to; k++) {
            whiteners[k] =
                weights[k] > 0 ? AffineWhitener.create(mixture.components().get(k), center) : null;
          }
        });
  }
}
