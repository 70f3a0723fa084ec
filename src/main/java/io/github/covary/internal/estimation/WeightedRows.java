package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A caller's rows with checked weights. A row of weight 0 is left out, and may hold NaN. */
final class WeightedRows {
  final PointStorage points;

  /** Null for equal weights; otherwise they add up to one. */
  private final double @Nullable [] normalizedWeights;

  final int maxWeightIndex;

  /** The number of rows of positive weight. */
  final int includedRowCount;

  /** The sum of the weights as given, which may have overflowed. */
  final double totalWeight;

  /** Null {@code weights} give each row the weight 1. */
  WeightedRows(PointStorage points, double @Nullable [] weights) {
    this.points = points;
    int maxIndex = 0;
    int positiveCount = 0;
    for (int i = 0; weights != null && i < weights.length; i++) {
      if (!(weights[i] >= 0 && weights[i] < Double.POSITIVE_INFINITY)) {
        throw new IllegalArgumentException(
            "weights must be finite and not negative, but the weight of row "
                + i
                + " is "
                + weights[i]);
      }
      maxIndex = weights[i] > weights[maxIndex] ? i : maxIndex;
      positiveCount += weights[i] > 0 ? 1 : 0;
    }
    maxWeightIndex = maxIndex;
    includedRowCount = weights == null ? points.getRowCount() : positiveCount;
    totalWeight = weights == null ? includedRowCount : Norms.sumElements(weights, weights.length);
    normalizedWeights =
        weights == null || positiveCount == 0 ? weights : normalizeWeights(weights, maxIndex);
  }

  /** Returns the weights over their sum, which may itself overflow. */
  private static double[] normalizeWeights(double[] weights, int maxWeightIndex) {
    double[] ratios = new double[weights.length];
    Arrays.setAll(ratios, i -> weights[i] / weights[maxWeightIndex]);
    return Vectors.scale(1 / Norms.sumElements(ratios, ratios.length), ratios);
  }

  int getRowCount() {
    return points.getRowCount();
  }

  int getDimension() {
    return points.getRowLength();
  }

  /** Returns a row's fraction of the total weight. */
  double getWeight(int row) {
    return normalizedWeights == null ? 1.0 / includedRowCount : normalizedWeights[row];
  }

  double[] copyRow(int row) {
    double[] copy = new double[getDimension()];
    points.packPanel(row, 1, null, copy, 1);
    return copy;
  }

  /** Returns the first row of one of {@code groupCount} nearly equal ranges. */
  int getGroupStart(int group, int groupCount) {
    return (int) ((long) getRowCount() * group / groupCount);
  }

  /** Returns 1 − Σ w², the fraction of a variance that a fit retains, without cancellation. */
  double computeBiasFactor() {
    if (normalizedWeights == null) {
      return (includedRowCount - 1.0) / includedRowCount;
    }
    double weightSum = 0;
    double pairSum = 0;
    for (double weight : normalizedWeights) {
      pairSum += weight * weightSum;
      weightSum += weight;
    }
    return 2 * pairSum / (weightSum * weightSum);
  }

  void requirePositiveWeight() {
    if (includedRowCount == 0) {
      throw new IllegalArgumentException(
          "weights must hold a positive number, but rows 0 to "
              + (getRowCount() - 1)
              + " all have weight zero");
    }
  }

  void requireFiniteRows(String name) {
    double[] row = new double[getDimension()];
    for (int i = 0; i < getRowCount(); i++) {
      points.packPanel(i, 1, null, row, 1);
      int column = Vectors.findFirstNonFinite(row);
      if (column >= 0 && getWeight(i) > 0) {
        throw new IllegalArgumentException(
            name
                + " must be finite, but row "
                + i
                + " holds "
                + row[column]
                + " in column "
                + column);
      }
    }
  }

  /** Returns the number of distinct rows of positive weight, counting up to {@code limit}. */
  int countDistinctRows(int limit) {
    Set<List<Double>> distinctRows = new HashSet<>();
    for (int i = 0; i < getRowCount() && distinctRows.size() < limit; i++) {
      if (getWeight(i) > 0) {
        // Adding zero turns −0 into 0, which Double.equals would distinguish.
        distinctRows.add(Arrays.stream(copyRow(i)).mapToObj(entry -> entry + 0.0).toList());
      }
    }
    return distinctRows.size();
  }
}
