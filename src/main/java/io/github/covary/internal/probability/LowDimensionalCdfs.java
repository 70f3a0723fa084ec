package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * The log-cdf of a batch of points in up to three dimensions. In one or two the points fill the
 * SIMD lanes, and in three the quadrature nodes of each point do.
 */
public final class LowDimensionalCdfs {
  /** Enough points that each of the bivariate rules gets whole blocks of vectors. */
  private static final int CHUNK_LENGTH = 1024;

  private final PointReader points;
  private final double[] mean;
  private final double[] stddev;
  private final double[][] correlation;
  private final double[] out;

  private LowDimensionalCdfs(
      PointReader points, double[] mean, double[] stddev, double[][] correlation, double[] out) {
    this.points = points;
    this.mean = mean;
    this.stddev = stddev;
    this.correlation = correlation;
    this.out = out;
  }

  /**
   * Sets out to log P(X ≤ point) for each point, or to NaN for one that holds NaN. A coordinate
   * whose stddev is 0 equals its mean, and its correlations are ignored.
   */
  public static void computeLogCdfs(
      PointReader points, double[] mean, double[] stddev, double[][] correlation, double[] out) {
    double pointCost =
        switch (mean.length) {
          case 1 -> CostModel.SPECIAL_FUNCTION;
          case 2 -> CostModel.BIVARIATE_CDF;
          default -> CostModel.BIVARIATE_CDF * 2 * LogConcaveIntegrator.NODE_COUNT;
        };
    int count = points.getRowCount();
    int pointsPerItem = mean.length < LowDimensionalProbability.MAX_DIMENSION ? CHUNK_LENGTH : 1;
    LowDimensionalCdfs batch = new LowDimensionalCdfs(points, mean, stddev, correlation, out);
    points.runWithAccess(() ->
        Parallel.run(
            Math.ceilDiv(count, pointsPerItem),
            pointCost * count,
            (from, to) ->
                batch.computeRange(
                    from * pointsPerItem, (int) Math.min((long) to * pointsPerItem, count))));
  }

  private void computeRange(int from, int to) {
    int dimension = mean.length;
    int maxCount = Math.min(to - from, CHUNK_LENGTH);
    double[][] bounds = new double[dimension][maxCount];
    double[] panel = new double[dimension * TILE];
    BivariateProbability pair =
        dimension == 2
            ? new BivariateProbability(
                LowDimensionalProbability.roundCorrelation(correlation[1][0], 1), maxCount)
            : null;
    for (int first = from, count; (count = Math.min(maxCount, to - first)) > 0; first += count) {
      standardizePoints(first, count, panel, bounds);
      if (pair != null) {
        pair.computeLogCdfs(bounds[0], bounds[1], out, first, count);
      } else if (dimension == 1) {
        SpecialFunctions.computeLogCdf(bounds[0], 0, out, first, count);
      } else {
        for (int i = 0; i < count; i++) {
          out[first + i] = computeLogCdf(bounds, i);
        }
      }
    }
  }

  private double computeLogCdf(double[][] bounds, int index) {
    StandardInterval[] intervals = new StandardInterval[bounds.length];
    Arrays.setAll(intervals, j -> StandardInterval.createBelow(bounds[j][index]));
    return LowDimensionalProbability.computeLogProbability(intervals, correlation);
  }

  private void standardizePoints(int first, int count, double[] panel, double[][] bounds) {
    for (int i = 0; i < count; i += TILE) {
      int laneCount = Math.min(TILE, count - i);
      points.packPanel(first + i, laneCount, mean, panel, TILE);
      for (int j = 0; j < bounds.length; j++) {
        for (int lane = 0; lane < laneCount; lane++) {
          double deviation = panel[j * TILE + lane];
          bounds[j][i + lane] =
              stddev[j] == 0 && deviation == 0 ? Double.POSITIVE_INFINITY : deviation / stddev[j];
        }
      }
    }
  }
}
