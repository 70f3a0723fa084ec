package io.github.covary.internal.probability;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/** The probability, given the factors, that a factor model's independent noise meets its bounds. */
final class NoisyRows {
  /** One log-probability, in the units of the cost model. */
  private static final double FLOPS_PER_ROW = 200;

  private NoisyRows() {}

  static double estimateFlops(Constraints noisy) {
    return noisy.getRowCount() * (FLOPS_PER_ROW + 2 * noisy.matrix().getColumnCount());
  }

  /** Adds the log-probability of all rows to each log-weight of a block. */
  static void addLogProbabilities(Constraints noisy, PointBlock block) {
    int laneCount = block.getLaneCount();
    IntervalSampler intervals = block.intervals;
    double[] terms = block.offsets;
    for (int i = 0; i < noisy.getRowCount(); i++) {
      block.rowProducts.multiplyRow(noisy.matrix(), i, noisy.matrix().getColumnCount(), 0, terms);
      intervals.setIntervals(noisy.lower()[i], noisy.upper()[i], terms, laneCount);
      if (noisy.lower()[i] == Double.NEGATIVE_INFINITY) {
        SpecialFunctions.computeLogCdf(intervals.upper, 0, terms, 0, laneCount);
      } else {
        Arrays.fill(terms, noisy.widths()[i]);
        SpecialFunctions.computeLogIntervalProbability(
            intervals.lower, 0, intervals.upper, 0, terms, 0, terms, 0, laneCount);
      }
      Kernels.getVector().axpy(1, terms, 0, block.logWeights, 0, block.logWeights, 0, laneCount);
    }
  }
}
