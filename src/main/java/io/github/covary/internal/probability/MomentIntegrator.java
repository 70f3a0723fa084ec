package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.PointBlock.MAX_LANE_COUNT;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * The weighted mean and covariance of a proposal's variables. Rounds of points double until the 99%
 * interval of each mean is within the tolerance, in units of that variable's standard deviation.
 */
final class MomentIntegrator {
  /**
   * Points per scramble in the first round. Second moments need more than the means' test shows.
   */
  private static final int MIN_POINT_COUNT = 4096;

  private final Proposal proposal;

  private final int variableCount;

  /** A point of the box. Sums are taken about it, so that a narrow or distant box keeps digits. */
  private final double[] center;

  /** Σ w v vᵀ, for the weights w and v = (z − center, 1). */
  private final SymmetricMatrix sums;

  /** Σ w v of each scramble. */
  private final double[][] scrambleSums;

  /** The log-weight of the center, relative to which weights are taken. */
  private final double logUnit;

  /** Integrates, or throws. */
  MomentIntegrator(Proposal proposal, IntegrationSettings settings) {
    this.proposal = proposal;
    variableCount = proposal.getVariableCount();
    sums = SymmetricMatrix.createZeros(variableCount + 1);
    scrambleSums = new double[Scrambles.COUNT][variableCount + 1];
    SobolPoints[] scrambles = Scrambles.createPoints(settings, variableCount);
    try (PointBlock block = new PointBlock(variableCount)) {
      generateWeightedBlock(scrambles, settings, block);
      int lane = Vectors.findMaxIndex(block.logWeights, MAX_LANE_COUNT);
      logUnit = block.logWeights[lane];
      center = new double[variableCount];
      Arrays.setAll(center, j -> block.getVariable(j, lane));
    }

    int pointCount = 0;
    double error;
    do {
      int count =
          pointCount > 0 ? pointCount : Scrambles.getFirstPointCount(settings, MIN_POINT_COUNT);
      for (int s = 0; s < Scrambles.COUNT; s++) {
        addPoints(scrambles[s], pointCount, count, scrambleSums[s]);
      }
      pointCount += count;
      error = computeMaxError();
    } while (!(error <= settings.tolerance())
        && settings.shouldDouble((long) pointCount * Scrambles.COUNT, error));
    if (!(error <= settings.tolerance())) {
      throw new IllegalStateException(
          ("the truncated mean needs an error of %s standard deviations, but has %s after %s points;"
                  + " pass IntegrationOptions with a larger relativeTolerance or maxSampleCount")
              .formatted(settings.tolerance(), (float) error, (long) pointCount * Scrambles.COUNT));
    }
  }

  /** Generates the first block that has a positive weight, or the last that the settings allow. */
  private void generateWeightedBlock(
      SobolPoints[] scrambles, IntegrationSettings settings, PointBlock block) {
    int index = 0;
    do {
      long firstPoint = (long) (index / Scrambles.COUNT) * MAX_LANE_COUNT;
      block.generatePoints(
          proposal, scrambles[index++ % Scrambles.COUNT], firstPoint, MAX_LANE_COUNT);
    } while (Arrays.stream(block.logWeights).allMatch(Double::isInfinite)
        && (long) index * MAX_LANE_COUNT < settings.maxSampleCount());
  }

  private void addPoints(SobolPoints scramble, long firstPoint, int count, double[] scrambleSum) {
    CostModel.recordFlops(proposal.estimateFlops() * count);
    SymmetricMatrix product =
        Gram.computeProduct(
            variableCount + 1,
            count,
            (first, chunk) -> fillColumns(scramble, firstPoint + first, chunk));
    sums.addScaled(1, product);
    Arrays.setAll(scrambleSum, j -> scrambleSum[j] + product.get(variableCount, j));
  }

  /** Sets each column to √w v. */
  private void fillColumns(SobolPoints scramble, long firstPoint, PackedMatrix chunk) {
    try (PointBlock block = new PointBlock(variableCount)) {
      for (int first = 0; first < chunk.getColumnCount(); first += MAX_LANE_COUNT) {
        int laneCount = Math.min(MAX_LANE_COUNT, chunk.getColumnCount() - first);
        block.generatePoints(proposal, scramble, firstPoint + first, laneCount);
        for (int l = 0; l < laneCount; l++) {
          double rootWeight = SpecialFunctions.exp((block.logWeights[l] - logUnit) / 2);
          for (int j = 0; j < variableCount; j++) {
            chunk.set(j, first + l, rootWeight * (block.getVariable(j, l) - center[j]));
          }
          chunk.set(variableCount, first + l, rootWeight);
        }
      }
    }
  }

  private double computeMaxError() {
    double meanWeight = sums.get(variableCount, variableCount) / Scrambles.COUNT;
    double maxError = 0;
    double[] deviations = new double[Scrambles.COUNT];
    for (int j = 0; j < variableCount; j++) {
      double offset = getMoment(variableCount, j);
      for (int s = 0; s < Scrambles.COUNT; s++) {
        deviations[s] = (scrambleSums[s][j] - offset * scrambleSums[s][variableCount]) / meanWeight;
      }
      double halfWidth = Scrambles.computeHalfWidth(deviations);
      // An interval narrower than the spacing of doubles gives a constant.
      maxError =
          Math.max(
              maxError,
              halfWidth == 0 ? 0 : halfWidth / Math.sqrt(Math.max(0, getCovariance(j, j))));
    }
    return maxError;
  }

  private double getMoment(int row, int column) {
    return sums.get(row, column) / sums.get(variableCount, variableCount);
  }

  private double getCovariance(int row, int column) {
    return getMoment(row, column)
        - getMoment(variableCount, row) * getMoment(variableCount, column);
  }

  double[] computeMean() {
    double[] mean = new double[variableCount];
    Arrays.setAll(mean, j -> center[j] + getMoment(variableCount, j));
    return mean;
  }

  SymmetricMatrix computeCovariance() {
    return SymmetricMatrix.of(variableCount, this::getCovariance);
  }
}
