package io.github.covary;

import io.github.covary.internal.estimation.StreamingMoments;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The weighted mean and covariance of a stream of points, in O(n²) memory. It is mutable, and not
 * safe for concurrent use: give each thread or partition its own, and {@linkplain #mergeFrom merge}
 * them.
 *
 * <p>The result is that of {@link Gaussian#fit(Points, double[])} on all the points, up to rounding
 * and with the same rank, for any order and partitioning. A call that throws changes nothing. Two
 * accumulators are equal when their states have the same bits, as after the same calls.
 */
public final class MomentAccumulator extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  final transient StreamingMoments moments;

  /**
   * Creates an accumulator with no points.
   *
   * @param dimension n; positive
   */
  public MomentAccumulator(int dimension) {
    Arguments.requireAtLeast(1, dimension, "dimension");
    moments = new StreamingMoments(dimension);
  }

  MomentAccumulator(StreamingMoments moments) {
    this.moments = moments;
  }

  /**
   * Adds a point of weight 1, in O(n²) amortized time and without allocating.
   *
   * @param x a finite point
   * @return this accumulator
   */
  public MomentAccumulator addPoint(double[] x) {
    return addPoint(x, 1);
  }

  /**
   * Adds a weighted point, in O(n²) amortized time and without allocating.
   *
   * @param x a point, finite unless its weight is zero
   * @param weight finite and not negative; the sum of all weights must stay finite
   * @return this accumulator
   */
  public MomentAccumulator addPoint(double[] x, double weight) {
    Arguments.requireLength(x, moments.getDimension(), "x");
    if (Arguments.requireFiniteNonNegative(weight, "weight") > 0) {
      moments.addPoint(Arguments.requireFinite(x, "x"), weight);
    }
    return this;
  }

  /**
   * Adds points of weight 1. A large batch is faster than single points, and runs in parallel.
   *
   * @param points any number of finite points
   * @return this accumulator
   */
  public MomentAccumulator addPoints(Points points) {
    moments.addPoints(Arguments.requirePoints(points, moments.getDimension(), "points"), null);
    return this;
  }

  /**
   * Adds weighted points.
   *
   * @param points any number of points, each finite unless its weight is zero
   * @param weights one per point, as for {@link #addPoint(double[], double)}
   * @return this accumulator
   */
  public MomentAccumulator addPoints(Points points, double[] weights) {
    moments.addPoints(
        Arguments.requirePoints(points, moments.getDimension(), "points"),
        Arguments.requireLength(weights, points.count(), "weights"));
    return this;
  }

  /**
   * Adds the points of another accumulator, in O(n³).
   *
   * @param other an accumulator of the same dimension, which is not modified
   * @return this accumulator
   */
  public MomentAccumulator mergeFrom(MomentAccumulator other) {
    Arguments.requireDimension(
        Arguments.requireNonNull(other, "other").moments.getDimension(),
        moments.getDimension(),
        "other");
    moments.mergeFrom(other.moments);
    return this;
  }

  /**
   * Multiplies the weight of every point so far. Calling it before each new point gives
   * exponentially weighted moments.
   *
   * @param factor from 0, which discards the points, to 1
   * @return this accumulator
   */
  public MomentAccumulator decayWeights(double factor) {
    if (!(factor >= 0 && factor <= 1)) {
      throw new IllegalArgumentException("factor must be from 0 to 1, but is " + factor);
    }
    moments.decayWeights(factor);
    return this;
  }

  /**
   * Returns the maximum-likelihood Gaussian, whose covariance divides by the sum of the weights.
   *
   * @return the fit, which is semidefinite if the points span fewer than n dimensions
   * @throws IllegalStateException if no point has positive weight
   */
  public Gaussian toGaussian() {
    return new Gaussian(moments.computeMoments(false));
  }

  /**
   * Returns the Gaussian whose covariance divides by Σ w − Σ w² / Σ w, which is m − 1 for m points
   * of weight 1. Only the ratios of the weights matter: they are not counts of repeated points.
   *
   * @return the fit, with the mean and the rank of {@link #toGaussian}
   * @throws IllegalStateException if fewer than two points have positive weight
   */
  public Gaussian toUnbiasedGaussian() {
    return new Gaussian(moments.computeMoments(true));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MomentAccumulator that
        && moments.getDimension() == that.moments.getDimension()
        && Arrays.equals(moments.encodeState(), that.moments.encodeState());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(moments.encodeState());
  }

  @Override
  public String toString() {
    return "MomentAccumulator[dimension="
        + moments.getDimension()
        + ", totalWeight="
        + moments.getTotalWeight()
        + "]";
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromAccumulator(this);
  }

  /**
   * Refuses a stream that bypasses the versioned form.
   *
   * @param in the stream
   * @throws InvalidObjectException always
   */
  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw SerialForm.createBypassException();
  }
}
