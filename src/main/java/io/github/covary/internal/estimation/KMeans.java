package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The start of EM: greedy k-means++ (Arthur and Vassilvitskii, 2007) and Lloyd's iterations, on
 * columns in units of their standard deviations.
 */
final class KMeans {
  /** EM continues from here, so Lloyd's slow final convergence is not worth its passes. */
  private static final int MAX_ITERATION_COUNT = 30;

  /** Lloyd's iterations stop when no centre moves by this fraction of the mean squared distance. */
  private static final double MIN_SQUARED_SHIFT = 1e-4;

  /**
   * Costs that differ by less than this fraction are ties, and the lower index wins. Rounding must
   * not decide, since it depends on the units.
   */
  private static final double TIE_FRACTION = 1e-6;

  private final WeightedRows rows;

  private final CovarianceMatrix metric;

  /** Each row's weight times its squared distance to the nearest seed. */
  private final double[] costs;

  KMeans(WeightedRows rows, double[] columnVariance) {
    this.rows = rows;

    metric = DiagonalCovariance.of(columnVariance);
    costs = Vectors.createFilled(rows.getRowCount(), Double.POSITIVE_INFINITY);
  }

  /** Returns narrow components at the centres, whose responsibilities are the cluster labels. */
  Mixture findClusters(int clusterCount, Bits128 key) {
    List<double[]> centers = selectSeeds(clusterCount, key);
    double meanCost = Norms.sumElements(costs, costs.length);
    List<CovarianceMatrix> narrow =
        IntStream.range(0, clusterCount)
            .mapToObj(k ->
                metric.scaleCopy(
                    Tolerances.EPSILON
                        * Tolerances.EPSILON
                        * (1 + TIE_FRACTION * (clusterCount - k))))
            .toList();
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
      List<ComponentSums> sums =
          ExpectationPass.run(rows, createMixture(centers, narrow), centers, true).sums;
      centers = sums.stream().map(ComponentSums::computeMean).toList();
      if (sums.stream().allMatch(sum -> computeSquaredShift(sum) <= MIN_SQUARED_SHIFT * meanCost)) {
        break;
      }
    }
    return createMixture(centers, narrow);
  }

  private double computeSquaredShift(ComponentSums sums) {
    double[] shift = metric.getFactorization().whitenCopy(sums.computeMeanShift());
    return Norms.dot(shift, shift);
  }

  private static Mixture createMixture(List<double[]> centers, List<CovarianceMatrix> covariances) {
    return new Mixture(
        Vectors.createFilled(centers.size(), 1.0 / centers.size()),
        IntStream.range(0, centers.size())
            .mapToObj(k -> new Moments(centers.get(k), covariances.get(k)))
            .toList());
  }

  /** Draws several candidates for each seed, in proportion to their costs, and keeps the best. */
  private List<double[]> selectSeeds(int seedCount, Bits128 key) {
    int candidateCount = 2 + (int) StrictMath.log(seedCount);
    List<double[]> seeds = new ArrayList<>();
    double[] probabilities = new double[costs.length];
    while (seeds.size() < seedCount) {
      boolean usesCosts = !seeds.isEmpty() && Vectors.findMax(costs) > 0;
      Arrays.setAll(probabilities, i -> usesCosts ? costs[i] : rows.getWeight(i));
      CumulativeWeights distribution = new CumulativeWeights(probabilities);
      List<double[]> candidates =
          IntStream.range(0, usesCosts ? candidateCount : 1)
              .mapToLong(candidate -> Keys.computeSeedingWord(key, seeds.size(), candidate))
              .mapToObj(word -> rows.copyRow(distribution.selectIndex(word)))
              .toList();
      double[] totals = usesCosts ? computeTotalCosts(candidates, false) : new double[1];
      int best = 0;
      for (int candidate = 1; candidate < totals.length; candidate++) {
        best = totals[candidate] < (1 - TIE_FRACTION) * totals[best] ? candidate : best;
      }
      seeds.add(candidates.get(best));
      computeTotalCosts(List.of(seeds.getLast()), true);
    }
    return seeds;
  }

  /** Returns the total cost with each candidate as one more seed, and may store the rows' costs. */
  private double[] computeTotalCosts(List<double[]> candidates, boolean updatesCosts) {
    return Parallel.reduce(
        Math.ceilDiv(costs.length, MixtureDensity.MAX_BLOCK_ROW_COUNT),
        CostModel.COPIED_ENTRY * candidates.size() * costs.length * rows.getDimension(),
        block -> {
          int first = block * MixtureDensity.MAX_BLOCK_ROW_COUNT;
          int count = Math.min(MixtureDensity.MAX_BLOCK_ROW_COUNT, costs.length - first);
          double[] totals = new double[candidates.size()];
          double[] newCosts = new double[count];
          try (PackedRows packed = new PackedRows(rows.points, first, count)) {
            for (int c = 0; c < totals.length; c++) {
              packed.computeSquaredDistances(new Moments(candidates.get(c), metric), newCosts);
              totals[c] = convertToCosts(newCosts, first);
            }
          }
          if (updatesCosts) {
            System.arraycopy(newCosts, 0, costs, first, count);
          }

          return totals;
        },
        Vectors::add);
  }

  /** Replaces the distances to a candidate by the rows' costs with it, and returns their sum. */
  private double convertToCosts(double[] distances, int first) {
    double total = 0;
    for (int i = 0; i < distances.length; i++) {
      double weight = rows.getWeight(first + i);
      distances[i] = weight > 0 ? Math.min(costs[first + i], weight * distances[i]) : 0;
      total += distances[i];
    }
    return total;
  }
}
