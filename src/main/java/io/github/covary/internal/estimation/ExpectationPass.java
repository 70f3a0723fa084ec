package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.List;

/**
 * One pass of EM over the data. Each block of rows is scored, and then added to the components'
 * sums while it is in cache, so responsibilities exist for one block at a time.
 */
final class ExpectationPass {
  /** Times the component's weight: smaller responsibilities together add less than rounding. */
  private static final double NEGLIGIBLE_RESPONSIBILITY = 0x1p-70;

  /** Fewer rows do not amortize a group's buffers and partial sums. */
  private static final int MIN_GROUP_ROW_COUNT = 512;

  /** The sums of each component; none if only the likelihood was requested. */
  final List<ComponentSums> sums;

  /** The weighted mean of the rows' log-densities. */
  double meanLogProb;

  /** The first row whose log-density is not finite, or −1. */
  private int invalidRow = -1;

  private final WeightedRows rows;
  private final PreparedMixture prepared;

  private ExpectationPass(
      WeightedRows rows, PreparedMixture prepared, List<double[]> centers, boolean isDiagonal) {
    this.rows = rows;
    this.prepared = prepared;
    sums = centers.stream().map(center -> new ComponentSums(center, isDiagonal)).toList();
  }

  /**
   * Scores the rows under a positive definite mixture.
   *
   * @param centers the point that each component's sums are about, or none for the likelihood alone
   */
  static ExpectationPass run(
      WeightedRows rows, Mixture mixture, List<double[]> centers, boolean isDiagonal) {
    int n = rows.getDimension();
    int groupCount = countGroups(rows, mixture.getComponentCount(), isDiagonal);
    double sumFlops =
        centers.size() * (double) n * (CostModel.CENTERED_ENTRY + (isDiagonal ? 0 : n));
    PreparedMixture prepared = new PreparedMixture(mixture, rows.getRowCount());
    ExpectationPass total =
        Parallel.reduce(
            groupCount,
            rows.getRowCount() * (MixtureDensity.estimateFlopsPerRow(mixture) + sumFlops),
            group ->
                new ExpectationPass(rows, prepared, centers, isDiagonal)
                    .addRows(
                        rows.getGroupStart(group, groupCount),
                        rows.getGroupStart(group + 1, groupCount)),
            ExpectationPass::addPass);
    if (total.invalidRow >= 0) {
      throw new IllegalArgumentException(
          "row "
              + total.invalidRow
              + " of data is so far from every component that its log-density overflows;"
              + " start from a mixture that is closer to the data");
    }
    return total;
  }

  /** The groups' partial sums together take about half as much memory as the data, or less. */
  static int countGroups(WeightedRows rows, int componentCount, boolean isDiagonal) {
    long rowsPerComponent = isDiagonal ? TILE : Math.max(2 * TILE, rows.getDimension());
    long groupRowCount = Math.max(MIN_GROUP_ROW_COUNT, componentCount * rowsPerComponent);
    return Integer.highestOneBit(
        Math.clamp(rows.getRowCount() / groupRowCount, 1, MaximumLikelihood.MAX_GROUP_COUNT));
  }

  private ExpectationPass addRows(int from, int to) {
    MixtureDensity density = new MixtureDensity(prepared, to - from);
    WeightedBlock block =
        new WeightedBlock(rows.getDimension(), sums.isEmpty() ? 0 : density.getRowCount());
    for (int first = from; first < to; first += density.getRowCount()) {
      density = density.limitRowCount(to - first);
      density.evaluateBlock(rows.points, first);
      addLogProbs(density.logProbs, first);
      if (!sums.isEmpty()) {
        block.loadRows(rows, first, density.getRowCount());
      }
      for (int k = 0; k < sums.size(); k++) {
        sums.get(k)
            .addRows(
                block,
                density.responsibilities[k],
                NEGLIGIBLE_RESPONSIBILITY * prepared.mixture.weights()[k]);
      }
    }
    return this;
  }

  private void addLogProbs(double[] logProbs, int first) {
    double blockSum = 0;
    for (int i = 0; i < logProbs.length; i++) {
      double weight = rows.getWeight(first + i);
      if (weight > 0) {
        blockSum += weight * logProbs[i];
        if (invalidRow < 0 && !Double.isFinite(logProbs[i])) {
          invalidRow = first + i;
        }
      }
    }
    meanLogProb += blockSum;
  }

  private ExpectationPass addPass(ExpectationPass next) {
    meanLogProb += next.meanLogProb;
    invalidRow = invalidRow >= 0 ? invalidRow : next.invalidRow;
    for (int k = 0; k < sums.size(); k++) {
      sums.get(k).addSums(next.sums.get(k));
    }
    return this;
  }
}
