package io.github.covary.internal.probability;

import static java.lang.Double.NEGATIVE_INFINITY;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Splits a box into independent blocks, and gives each the best method for its structure. */
public final class BoxProbability {
  /** A larger box is parallel enough on its own, and one at a time needs less memory. */
  private static final int MAX_CONCURRENT_DIMENSION = 64;

  private BoxProbability() {}

  public static BoxEstimate estimateProbability(GaussianBox box, IntegrationSettings settings) {
    if (!box.isValid()) {
      return new BoxEstimate(Double.NaN, Double.NaN, 0);
    }
    if (box.findEmptyCoordinate() >= 0) {
      return BoxEstimate.createExact(NEGATIVE_INFINITY);
    }
    BoxEstimate product = BoxEstimate.createExact(0);
    List<GaussianBox> sampledBlocks = new ArrayList<>();
    for (GaussianBox block : box.removeRedundantBounds().splitBoundedBlocks()) {
      if (block.isDiagonal() || block.getDimension() <= LowDimensionalProbability.MAX_DIMENSION) {
        product = product.multiplyIndependent(BoxEstimate.createExact(computeExactly(block)));
      } else {
        sampledBlocks.add(block);
      }
    }
    double tolerance = settings.tolerance();
    for (int b = 0; b < sampledBlocks.size() && !product.isEmpty(); b++) {
      // Squared errors add, and each block may use what the earlier ones have left.
      double remainder = tolerance * tolerance - product.relativeError() * product.relativeError();
      double share =
          Math.max(
              remainder / (sampledBlocks.size() - b), tolerance * tolerance / sampledBlocks.size());
      BoxEstimate estimate =
          integrateBlock(sampledBlocks.get(b), settings.deriveForBlock(b, Math.sqrt(share)));
      product = estimate.isEmpty() ? estimate : product.multiplyIndependent(estimate);
    }
    return product;
  }

  /** Returns the log-probability under the default settings, or throws if they do not suffice. */
  public static double computeLogProbability(GaussianBox box) {
    IntegrationSettings settings = IntegrationSettings.PROBABILITY_DEFAULTS.requireTolerance();
    return estimateProbability(box, settings).requireTolerance(settings.tolerance());
  }

  /** Returns {@link #computeLogProbability} of x ≤ upper. */
  public static double computeLogCdf(Moments gaussian, double[] upper) {
    return computeLogProbability(createBoxBelow(gaussian, upper));
  }

  /** Sets {@code out} to {@link #computeLogCdf} of each point. */
  public static void computeLogCdfs(Moments gaussian, PointReader uppers, double[] out) {
    int n = uppers.getRowLength();
    GaussianBox space = createBoxBelow(gaussian, Vectors.createFilled(n, Double.POSITIVE_INFINITY));
    RangeTask task =
        (from, to) -> {
          double[] upper = new double[n];
          for (int i = from; i < to; i++) {
            uppers.packPanel(i, 1, null, upper, 1);
            out[i] = computeLogCdf(gaussian, upper);
          }
        };
    if (!space.isValid()) {
      Arrays.fill(out, Double.NaN);
    } else if (n <= LowDimensionalProbability.MAX_DIMENSION) {
      double[] stddev = space.computeStddev();
      LowDimensionalCdfs.computeLogCdfs(
          uppers, gaussian.mean(), stddev, space.computeCorrelation(stddev), out);
    } else if (space.isDiagonal() || n <= MAX_CONCURRENT_DIMENSION) {
      double pointCount = space.isDiagonal() ? 1 : Scrambles.COUNT * PointBlock.MAX_LANE_COUNT;
      double flops = CostModel.SPECIAL_FUNCTION * n * pointCount * out.length;
      uppers.runWithAccess(() -> Parallel.run(out.length, flops, task));
    } else {
      task.run(0, out.length);
    }
  }

  private static GaussianBox createBoxBelow(Moments gaussian, double[] upper) {
    return new GaussianBox(gaussian, Vectors.createFilled(upper.length, NEGATIVE_INFINITY), upper);
  }

  private static double computeExactly(GaussianBox block) {
    double[] stddev = Vectors.sqrtElements(block.getCovariance().computeVariance());
    double[] lower = divideInPlace(block.centerLower(), stddev);
    double[] upper = divideInPlace(block.centerUpper(), stddev);
    double[] widths = divideInPlace(block.computeWidths(), stddev);
    if (!block.isDiagonal()) {
      return LowDimensionalProbability.computeLogProbability(
          lower, upper, widths, block.computeCorrelation(stddev));
    }
    double[] terms = new double[stddev.length];
    SpecialFunctions.computeLogIntervalProbability(
        lower, 0, upper, 0, widths, 0, terms, 0, terms.length);
    return Norms.sumElements(terms, terms.length);
  }

  private static double[] divideInPlace(double[] x, double[] divisors) {
    Arrays.setAll(x, i -> x[i] / divisors[i]);
    return x;
  }

  private static BoxEstimate integrateBlock(GaussianBox block, IntegrationSettings settings) {
    return new BoxIntegrator(SeparatedBox.fromStructure(block), settings).estimateProbability();
  }
}
