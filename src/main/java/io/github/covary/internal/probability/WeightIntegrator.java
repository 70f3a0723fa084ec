package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.PointBlock.MAX_LANE_COUNT;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/** Averages a proposal's weights over randomized quasi-random points, in rounds that double. */
final class WeightIntegrator {
  /** Parts per scramble and round: enough for 128 cores, and fixed so that the bits are. */
  private static final int MAX_PART_COUNT = 8;

  /** The points on which a proposal is tried. They enter no estimate. */
  private static final int TRIAL_POINT_COUNT = 4 * MAX_LANE_COUNT;

  private final Proposal proposal;
  private final SobolPoints[] scrambles;
  private final IntegrationSettings settings;
  private final Summary[] summaries = new Summary[Scrambles.COUNT];

  /** Points per scramble. */
  private int pointCount;

  private BoxEstimate estimate;

  /** The logarithms of the sum, the least and the greatest of some weights. */
  private record Summary(double logSum, double logMin, double logMax) {
    static final Summary EMPTY =
        new Summary(NEGATIVE_INFINITY, POSITIVE_INFINITY, NEGATIVE_INFINITY);

    /** Overwrites the log-weights with the weights relative to the greatest, unless all are 0. */
    static Summary fromLogWeights(double[] weights, int count) {
      double min = POSITIVE_INFINITY;
      double max = NEGATIVE_INFINITY;
      for (int i = 0; i < count; i++) {
        min = Math.min(min, weights[i]);
        max = Math.max(max, weights[i]);
      }
      if (max == NEGATIVE_INFINITY) {
        return new Summary(max, min, max);
      }
      for (int i = 0; i < count; i++) {
        weights[i] -= max;
      }
      SpecialFunctions.exp(weights, 0, weights, 0, count);
      return new Summary(max + SpecialFunctions.log(Norms.sumElements(weights, count)), min, max);
    }

    Summary mergeWith(Summary other) {
      double smaller = Math.min(logSum, other.logSum);
      double larger = Math.max(logSum, other.logSum);
      double ratio = smaller == NEGATIVE_INFINITY ? 0 : SpecialFunctions.exp(smaller - larger);
      return new Summary(
          larger + SpecialFunctions.log(1 + ratio),
          Math.min(logMin, other.logMin),
          Math.max(logMax, other.logMax));
    }
  }

  /** Runs the first round. */
  WeightIntegrator(Proposal proposal, IntegrationSettings settings) {
    this.proposal = proposal;
    scrambles = Scrambles.createPoints(settings, proposal.getVariableCount());
    this.settings = settings;
    Arrays.fill(summaries, Summary.EMPTY);
    estimate = addPoints(Scrambles.getFirstPointCount(settings, MAX_LANE_COUNT));
  }

  Proposal getProposal() {
    return proposal;
  }

  BoxEstimate getEstimate() {
    return estimate;
  }

  /** Adds rounds until the relative error is at most {@code tolerance}, or the points run out. */
  BoxEstimate refineEstimate(double tolerance) {
    while (!estimate.meetsTolerance(tolerance)
        && settings.shouldDouble(estimate.sampleCount(), estimate.relativeError())) {
      estimate = addPoints(pointCount);
    }
    return estimate;
  }

  private BoxEstimate addPoints(int count) {
    int laneCount = Math.min(MAX_LANE_COUNT, count);
    int partCount = Math.min(MAX_PART_COUNT, count / laneCount);
    int partLength = count / partCount;
    Summary[] parts = new Summary[Scrambles.COUNT * partCount];
    Parallel.run(
        parts.length,
        proposal.estimateFlops() * count * Scrambles.COUNT,
        (long) Double.BYTES * MAX_LANE_COUNT * proposal.getVariableCount(),
        (from, to) -> {
          try (PointBlock block = new PointBlock(proposal.getVariableCount())) {
            for (int part = from; part < to; part++) {
              long firstPoint = pointCount + (long) (part % partCount) * partLength;
              parts[part] = Summary.EMPTY;
              for (int i = 0; i < partLength; i += laneCount) {
                block.generatePoints(
                    proposal, scrambles[part / partCount], firstPoint + i, laneCount);
                parts[part] =
                    parts[part].mergeWith(Summary.fromLogWeights(block.logWeights, laneCount));
              }
            }
          }
        });
    for (int part = 0; part < parts.length; part++) {
      summaries[part / partCount] = summaries[part / partCount].mergeWith(parts[part]);
    }
    pointCount += count;
    return computeEstimate();
  }

  private BoxEstimate computeEstimate() {
    long sampleCount = (long) pointCount * Scrambles.COUNT;
    Summary total = Arrays.stream(summaries).reduce(Summary.EMPTY, Summary::mergeWith);
    if (total.logSum == NEGATIVE_INFINITY) {
      return new BoxEstimate(NEGATIVE_INFINITY, POSITIVE_INFINITY, sampleCount);
    }
    double[] shares = new double[Scrambles.COUNT];
    Arrays.setAll(shares, s -> SpecialFunctions.exp(summaries[s].logSum - total.logSum));
    // Where a few extreme weights make up the error, all scrambles can miss them and agree. So the
    // interval also allows for one more point that is as extreme as any so far.
    double extremeShare =
        Math.max(
            SpecialFunctions.exp(total.logMax - total.logSum) - 1.0 / sampleCount,
            1.0 / sampleCount - SpecialFunctions.exp(total.logMin - total.logSum));
    return new BoxEstimate(
        Math.min(0, total.logSum - SpecialFunctions.log((double) sampleCount)),
        Scrambles.computeHalfWidth(shares) / Scrambles.computeMean(shares) + extremeShare,
        sampleCount);
  }

  /**
   * Returns the variance of trial weights over their squared mean: +∞ if all are 0 or any is NaN.
   */
  static double estimateRelativeVariance(Proposal proposal, IntegrationSettings settings) {
    SobolPoints points =
        Scrambles.createScramble(settings, Scrambles.COUNT, proposal.getVariableCount());
    double[] weights = new double[TRIAL_POINT_COUNT];
    Parallel.run(
        TRIAL_POINT_COUNT / MAX_LANE_COUNT,
        proposal.estimateFlops() * TRIAL_POINT_COUNT,
        (from, to) -> {
          try (PointBlock block = new PointBlock(proposal.getVariableCount())) {
            for (int first = from * MAX_LANE_COUNT;
                first < to * MAX_LANE_COUNT;
                first += MAX_LANE_COUNT) {
              block.generatePoints(proposal, points, first, MAX_LANE_COUNT);
              System.arraycopy(block.logWeights, 0, weights, first, MAX_LANE_COUNT);
            }
          }
        });
    if (!Double.isFinite(Summary.fromLogWeights(weights, weights.length).logSum)) {
      return POSITIVE_INFINITY;
    }
    double sum = Norms.sumElements(weights, weights.length);
    return weights.length * Norms.dot(weights, weights) / (sum * sum) - 1;
  }
}
