package io.github.covary.internal.probability;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Draws each variable from a normal, truncated to the interval that its rows leave given the
 * earlier variables. The standard normal gives Genz's integrand, and a shifted one Botev's.
 */
final class SequentialProposal implements Proposal {
  /** A uniform, two cdfs and a quantile, in the units of the cost model. */
  private static final double FLOPS_PER_VARIABLE = 350;

  /** Intersecting a lane's interval with that of one row. */
  private static final double FLOPS_PER_ROW = 30;

  private final SeparatedBox box;

  /** Variable j's mean is offsets[j] + Σₖ coefficients[j][k] z[k], for k below j. */
  private final @Nullable PackedMatrix coefficients;

  private final double[] offsets;
  private final double[] stddev;

  SequentialProposal(
      SeparatedBox box, @Nullable PackedMatrix coefficients, double[] offsets, double[] stddev) {
    this.box = box;
    this.coefficients = coefficients;
    this.offsets = offsets;
    this.stddev = stddev;
  }

  static SequentialProposal fromTilt(SeparatedBox box, double[] tilt) {
    return new SequentialProposal(box, null, tilt, Vectors.createFilled(tilt.length, 1));
  }

  @Override
  public int getVariableCount() {
    return offsets.length;
  }

  @Override
  public double estimateFlops() {
    int count = offsets.length;
    return count * (FLOPS_PER_VARIABLE + (coefficients == null ? 0 : count))
        + box.exact().getRowCount() * (FLOPS_PER_ROW + count)
        + NoisyRows.estimateFlops(box.noisy());
  }

  @Override
  public void generatePoints(UniformSource uniforms, PointBlock block) {
    int laneCount = block.getLaneCount();
    double[] products = block.products;
    Arrays.fill(products, 1);
    for (int j = 0; j < offsets.length; j++) {
      uniforms.fillVariable(j, block.intervals.uniforms);
      if (coefficients == null) {
        Arrays.fill(block.means, 0, laneCount, offsets[j]);
      } else {
        block.meanProducts.multiplyRow(coefficients, j, j, offsets[j], block.means);
      }
      computeQuantiles(j, block);
      unstandardizeQuantiles(stddev[j], block);
      block.setVariable(j, block.intervals.quantiles);
      if ((j + 1) % IntervalSampler.MAX_FACTOR_COUNT == 0 || j + 1 == offsets.length) {
        SpecialFunctions.log(products, 0, products, 0, laneCount);
        Kernels.getVector()
            .axpy(1, products, 0, block.logWeights, 0, block.logWeights, 0, laneCount);
        Arrays.fill(products, 1);
      }
    }
    NoisyRows.addLogProbabilities(box.noisy(), block);
  }

  private void computeQuantiles(int variable, PointBlock block) {
    Constraints exact = box.exact();
    IntervalSampler intervals = block.intervals;
    int laneCount = block.getLaneCount();
    int firstRow = box.rowStarts()[variable];
    int endRow = box.rowStarts()[variable + 1];
    if (firstRow == endRow) {
      Arrays.fill(intervals.lower, Double.NEGATIVE_INFINITY);
      Arrays.fill(intervals.upper, Double.POSITIVE_INFINITY);
    }
    boolean hasLowerBound = false;
    for (int i = firstRow; i < endRow; i++) {
      block.rowProducts.multiplyRow(exact.matrix(), i, variable, 0, block.offsets);
      hasLowerBound |= Double.isFinite(exact.lower()[i]);
      if (i == firstRow) {
        intervals.setIntervals(exact.lower()[i], exact.upper()[i], block.offsets, laneCount);
      } else {
        intervals.intersectIntervals(exact.lower()[i], exact.upper()[i], block.offsets, laneCount);
      }
    }
    double scale = 1 / stddev[variable];
    intervals.standardizeIntervals(block.means, scale, laneCount);
    double width = endRow - firstRow == 1 ? exact.widths()[firstRow] * scale : Double.NaN;
    intervals.computeQuantiles(width, hasLowerBound, block.logWeights, laneCount);
  }

  /** Turns each quantile t into z = mean + σ t, whose weight is its probability × σ φ(z) / φ(t). */
  private static void unstandardizeQuantiles(double stddev, PointBlock block) {
    double[] quantiles = block.intervals.quantiles;
    double[] probabilities = block.intervals.probabilities;
    double[] logWeights = block.logWeights;
    double[] means = block.means;
    double[] products = block.products;
    double logStddev = SpecialFunctions.log(stddev);
    int laneCount = block.getLaneCount();
    for (int l = 0; l < laneCount; l++) {
      double t = quantiles[l];
      double z = means[l] + stddev * t;
      logWeights[l] += 0.5 * (t - z) * (t + z) + logStddev;
      quantiles[l] = z;
    }
    Kernels.getVector().multiplyElements(probabilities, products, 0, laneCount);
  }
}
