package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/**
 * The error bounds of the rows of a computed square root, which decide its rank.
 *
 * @param scales per row, the standard deviation that it would have without cancellation; its
 *     rounding error is proportional to that
 * @param inherited per row, the error that it inherits from singular operands
 * @param maxRelativeError the largest row error of an operand, relative to its row
 * @param isRankDefined false if an operand is singular only by rounding, so that no lower-rank
 *     density exists
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of bounds, never compared.
public record RowErrors(
    double[] scales, double[] inherited, double maxRelativeError, boolean isRankDefined) {

  /** Returns the bounds of a factor whose only error is its own rounding. */
  public static RowErrors fromScales(double[] scales) {
    return new RowErrors(scales, new double[scales.length], 0, true);
  }

  /** Returns the bounds of a factor of {@code covariance}. */
  public static RowErrors fromFactorization(
      CovarianceMatrix covariance, Factorization factorization) {
    double[] stddev = Vectors.computeStddev(covariance.computeVariance());
    if (factorization.isPositiveDefinite()) {
      return fromScales(stddev);
    }
    double[] inherited = Support.getRowErrors(factorization).clone();
    double maxRelativeError = 0;
    for (int i = 0; i < stddev.length; i++) {
      if (stddev[i] > 0) {
        maxRelativeError = Math.max(maxRelativeError, inherited[i] / stddev[i]);
      } else {
        // A row that was judged to be zero is exact from then on.
        inherited[i] = 0;
      }
    }
    return new RowErrors(stddev, inherited, maxRelativeError, covariance.isRankDefined());
  }

  public RowErrors selectRows(int[] indices) {
    return withRows(
        Vectors.gatherAtIndices(scales, indices), Vectors.gatherAtIndices(inherited, indices));
  }

  /**
   * Returns the bounds of A times the factor. Inherited errors may be correlated, so they add up.
   */
  public RowErrors premultiply(RowMajorView a) {
    return withRows(
        Norms.computeWeightedNorms(a, scales), Norms.computeWeightedAbsoluteSums(a, inherited));
  }

  /** Returns the bounds of the sum of two factors, or of their concatenation. */
  public RowErrors add(RowErrors other) {
    double[] sumScales = new double[scales.length];
    Arrays.setAll(sumScales, i -> Norms.hypot(scales[i], other.scales[i]));
    return new RowErrors(
        sumScales,
        Vectors.add(inherited, other.inherited),
        Math.max(maxRelativeError, other.maxRelativeError),
        isRankDefined && other.isRankDefined);
  }

  /** Returns the bounds of the factor whose row i is the Kronecker product of both rows i. */
  RowErrors multiplyRows(RowErrors other) {
    return new RowErrors(
        Vectors.multiplyElements(scales, other.scales),
        Vectors.add(
            Vectors.multiplyElements(inherited, other.scales),
            Vectors.multiplyElements(scales, other.inherited)),
        maxRelativeError + other.maxRelativeError,
        isRankDefined && other.isRankDefined);
  }

  public RowErrors withRows(double[] newScales, double[] newInherited) {
    return new RowErrors(newScales, newInherited, maxRelativeError, isRankDefined);
  }

  public RowErrors withRankDefined(boolean isDefined) {
    return new RowErrors(scales, inherited, maxRelativeError, isDefined);
  }

  /**
   * Limits an inherited error to the operands' largest relative error, or √ε if that is more.
   * Bounds on single rows ignore cancellation, and would otherwise grow exponentially along a
   * chain.
   */
  public double limitInheritedError(double error, double stddev) {
    return Math.min(
        error,
        stddev
            * Math.clamp(
                maxRelativeError, Tolerances.ENTRY_RESOLUTION, Tolerances.MAX_RELATIVE_ROW_ERROR));
  }
}
