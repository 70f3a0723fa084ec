package io.github.covary.internal.probability;

import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.matrix.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Gaussian and the closed box lower ≤ x ≤ upper. No bound is NaN, no lower bound exceeds its
 * upper bound, and the arrays are never modified.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record GaussianBox(Moments gaussian, double[] lower, double[] upper) {
  /** A bound this many standard deviations away counts as infinite, before squares overflow. */
  private static final double MAX_STANDARDIZED_BOUND = 1e100;

  int getDimension() {
    return lower.length;
  }

  CovarianceMatrix getCovariance() {
    return gaussian.covariance();
  }

  /** Returns whether the mean is finite and the covariance can be sampled. */
  boolean isValid() {
    return Vectors.findFirstNonFinite(gaussian.mean()) < 0
        && getCovariance().isPositiveSemidefinite();
  }

  boolean isDiagonal() {
    return getDimension() == 1 || getCovariance() instanceof DiagonalCovariance;
  }

  /** Returns the standard deviations, with 0 for one that is only rounding residue. */
  double[] computeStddev() {
    double[] stddev = Vectors.computeStddev(getCovariance().computeVariance());
    double[] rowErrors = Support.getRowErrors(getCovariance().getSemidefiniteFactorization());
    Arrays.setAll(stddev, i -> stddev[i] > rowErrors[i] ? stddev[i] : 0);
    return stddev;
  }

  /** Returns the first coordinate whose own interval has probability 0, or −1. */
  int findEmptyCoordinate() {
    double[] stddev = computeStddev();
    for (int i = 0; i < stddev.length; i++) {
      double mean = gaussian.mean()[i];
      double distance = Math.max(lower[i] - mean, mean - upper[i]);
      if (stddev[i] > 0
          ? lower[i] == upper[i] || distance > MAX_STANDARDIZED_BOUND * stddev[i]
          : distance > Tolerances.POINT_TOLERANCE * Math.abs(mean)) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the box with ±∞ for each bound that excludes nothing. No coordinate may be empty. */
  GaussianBox removeRedundantBounds() {
    double[] stddev = computeStddev();
    double[] newLower = lower.clone();
    double[] newUpper = upper.clone();
    for (int i = 0; i < stddev.length; i++) {
      double limit = MAX_STANDARDIZED_BOUND * stddev[i];
      if (limit == 0 || gaussian.mean()[i] - lower[i] > limit) {
        newLower[i] = Double.NEGATIVE_INFINITY;
      }
      if (limit == 0 || upper[i] - gaussian.mean()[i] > limit) {
        newUpper[i] = Double.POSITIVE_INFINITY;
      }
    }
    return new GaussianBox(gaussian, newLower, newUpper);
  }

  int[] findBoundedCoordinates() {
    return IntStream.range(0, lower.length)
        .filter(i -> Double.isFinite(lower[i]) || Double.isFinite(upper[i]))
        .toArray();
  }

  /** Returns the independent blocks of the bounded coordinates' marginal, in their order. */
  List<GaussianBox> splitBoundedBlocks() {
    int[] bounded = findBoundedCoordinates();
    return bounded.length == 0 ? List.of() : selectMarginal(bounded).splitBlocks();
  }

  /** Returns the box and the marginal of at least one coordinate, in ascending order. */
  GaussianBox selectMarginal(int[] indices) {
    return indices.length == getDimension()
        ? this
        : new GaussianBox(
            gaussian.selectMarginal(indices),
            Vectors.gatherAtIndices(lower, indices),
            Vectors.gatherAtIndices(upper, indices));
  }

  /** Returns the independent blocks, in the order of their coordinates. */
  List<GaussianBox> splitBlocks() {
    if (!(getCovariance() instanceof BlockDiagonalCovariance blocks)) {
      return List.of(this);
    }
    List<GaussianBox> parts = new ArrayList<>();
    for (int b = 0; b < blocks.getBlocks().size(); b++) {
      int from = blocks.getBlockStart(b);
      int to = blocks.getBlockStart(b + 1);
      parts.addAll(
          new GaussianBox(
                  gaussian.selectBlock(blocks, b),
                  Arrays.copyOfRange(lower, from, to),
                  Arrays.copyOfRange(upper, from, to))
              .splitBlocks());
    }
    return List.copyOf(parts);
  }

  /** Returns lower − μ. */
  double[] centerLower() {
    return Vectors.subtract(lower, gaussian.mean());
  }

  /** Returns upper − μ. */
  double[] centerUpper() {
    return Vectors.subtract(upper, gaussian.mean());
  }

  double[] computeWidths() {
    return Vectors.subtract(upper, lower);
  }

  /** Returns the correlation matrix, with zeros for a coordinate whose stddev is 0. */
  double[][] computeCorrelation(double[] stddev) {
    double[][] correlation = getCovariance().toSymmetric().toRows();
    for (int i = 0; i < stddev.length; i++) {
      for (int j = 0; j <= i; j++) {
        boolean isConstant = stddev[i] == 0 || stddev[j] == 0;
        correlation[i][j] = i == j ? 1 : isConstant ? 0 : correlation[i][j] / stddev[i] / stddev[j];
        correlation[j][i] = correlation[i][j];
      }
    }
    return correlation;
  }

  /** Returns the truncation of one standardized coordinate, ignoring the others. */
  TruncatedNormal truncateCoordinate(int index, double stddev) {
    double mean = gaussian.mean()[index];
    return TruncatedNormal.fromInterval(
        (lower[index] - mean) / stddev,
        (upper[index] - mean) / stddev,
        (upper[index] - lower[index]) / stddev);
  }

  /**
   * Returns whether no coordinate of a point lies outside the box. NaN is not outside. A point that
   * was rounded to floats is compared with bounds that are rounded alike.
   */
  boolean containsPoint(double[] x, int offset, boolean isSinglePrecision) {
    for (int i = 0; i < lower.length; i++) {
      if (x[offset + i] < (isSinglePrecision ? (float) lower[i] : lower[i])
          || x[offset + i] > (isSinglePrecision ? (float) upper[i] : upper[i])) {
        return false;
      }
    }
    return true;
  }
}
