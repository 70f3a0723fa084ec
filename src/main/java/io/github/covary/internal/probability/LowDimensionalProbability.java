package io.github.covary.internal.probability;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.kernel.Fma;
import java.util.Arrays;

/**
 * Deterministic box probabilities in up to three dimensions, in logs, with relative accuracy in the
 * tails and for narrow boxes. A correlation matrix is positive semidefinite, and may be singular.
 */
public final class LowDimensionalProbability {
  public static final int MAX_DIMENSION = 3;

  /** The rounding error of a correlation that is computed from a singular covariance. */
  private static final double CORRELATION_ERROR = 4 * Tolerances.EPSILON;

  private LowDimensionalProbability() {}

  /** Returns log P(lower ≤ Z ≤ upper) for standardized bounds, which may be infinite. */
  public static double computeLogProbability(
      double[] lower, double[] upper, double[][] correlation) {
    double[] widths = new double[lower.length];
    Arrays.setAll(widths, i -> upper[i] - lower[i]);
    return computeLogProbability(lower, upper, widths, correlation);
  }

  /** Also takes upper − lower as standardized from the original bounds, which keeps its digits. */
  public static double computeLogProbability(
      double[] lower, double[] upper, double[] widths, double[][] correlation) {
    StandardInterval[] intervals = new StandardInterval[lower.length];
    Arrays.setAll(intervals, i -> new StandardInterval(lower[i], upper[i], widths[i]));
    return computeLogProbability(intervals, correlation);
  }

  /** Drops unbounded coordinates and merges perfectly correlated ones, overwriting intervals. */
  static double computeLogProbability(StandardInterval[] intervals, double[][] correlation) {
    double logProduct = 0;
    for (StandardInterval interval : intervals) {
      logProduct += interval.computeLogProbability();
    }
    if (!Double.isFinite(logProduct)) {
      return logProduct;
    }
    int[] kept = new int[intervals.length];
    int keptCount = 0;
    for (int i = 0; i < intervals.length; i++) {
      boolean isRedundant = intervals[i].isUnbounded();
      for (int j = 0; j < keptCount && !isRedundant; j++) {
        double entry = roundCorrelation(correlation[i][kept[j]], 1);
        if (Math.abs(entry) == 1) {
          intervals[kept[j]] = intervals[kept[j]].intersect(intervals[i].multiplyBySign(entry));
          isRedundant = true;
        }
      }
      if (!isRedundant) {
        kept[keptCount++] = i;
      }
    }
    // Reflecting x ≥ lower to −x ≤ −lower makes every orthant a cdf, which has the faster rule.
    StandardInterval[] box = new StandardInterval[keptCount];
    double[] signs = new double[keptCount];
    double[][] reduced = new double[keptCount][keptCount];
    for (int i = 0; i < keptCount; i++) {
      signs[i] = intervals[kept[i]].hasUpperBound() ? 1 : -1;
      box[i] = intervals[kept[i]].multiplyBySign(signs[i]);
      for (int j = 0; j < i; j++) {
        reduced[i][j] = signs[i] * signs[j] * correlation[kept[i]][kept[j]];
        reduced[j][i] = reduced[i][j];
      }
    }
    return switch (keptCount) {
      case 0 -> 0;
      case 1 -> box[0].computeLogProbability();
      case 2 -> new BivariateProbability(reduced[1][0], 1).computeLogProbability(box[0], box[1]);
      default -> computeTrivariate(box, reduced);
    };
  }

  /** Conditions on the coordinate outside the most correlated pair, which cancels least. */
  private static double computeTrivariate(StandardInterval[] box, double[][] correlation) {
    int outer = 0;
    for (int i = 1; i < MAX_DIMENSION; i++) {
      if (Math.abs(getOppositeEntry(correlation, i))
          > Math.abs(getOppositeEntry(correlation, outer))) {
        outer = i;
      }
    }
    int first = (outer + 1) % MAX_DIMENSION;
    int second = (outer + 2) % MAX_DIMENSION;
    double[] outerCorrelations = {correlation[outer][first], correlation[outer][second]};
    double stddevProduct =
        ConditionalIntegral.computeConditionalStddev(outerCorrelations[0])
            * ConditionalIntegral.computeConditionalStddev(outerCorrelations[1]);
    double partialCorrelation =
        Fma.fma(-outerCorrelations[0], outerCorrelations[1], correlation[first][second])
            / stddevProduct;
    BivariateProbability pair =
        new BivariateProbability(
            roundCorrelation(partialCorrelation, stddevProduct), LogConcaveIntegrator.NODE_COUNT);
    if (outerCorrelations[0] == 0 && outerCorrelations[1] == 0) {
      return box[outer].computeLogProbability()
          + pair.computeLogProbability(box[first], box[second]);
    }
    StandardInterval[] others = {box[first], box[second]};
    return new ConditionalIntegral(box[outer], others, outerCorrelations, pair)
        .computeLogProbability();
  }

  private static double getOppositeEntry(double[][] correlation, int index) {
    return correlation[(index + 1) % MAX_DIMENSION][(index + 2) % MAX_DIMENSION];
  }

  /** Returns ±1 for a correlation within rounding of it, after a division by {@code divisor}. */
  static double roundCorrelation(double correlation, double divisor) {
    return (1 - Math.abs(correlation)) * divisor <= CORRELATION_ERROR
        ? Math.copySign(1, correlation)
        : correlation;
  }
}
