package io.github.covary;

import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.probability.GaussianBox;
import io.github.covary.internal.probability.IntegrationSettings;
import io.github.covary.internal.probability.TruncatedDistribution;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Gaussian conditioned on lower ≤ x ≤ upper, from {@link Gaussian#truncateToBox}. It is immutable
 * and may be shared by any threads. Each method caches its setup, so keep the object for reuse.
 *
 * <p>If Σ is indefinite or μ is not finite, {@code logProb} is NaN and the other methods throw, as
 * {@link Gaussian#sample(RandomKey)} does. If the box misses a singular Σ's support, every method
 * throws {@link IllegalStateException}.
 */
public final class TruncatedGaussian extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private final transient Gaussian gaussian;
  private final transient TruncatedDistribution distribution;

  TruncatedGaussian(Gaussian gaussian, GaussianBox box) {
    this.gaussian = gaussian;
    distribution = new TruncatedDistribution(box);
  }

  /**
   * Returns the key's draw 0. Draws are exact and independent, by Botev's accept-reject method.
   *
   * @param key the stream
   * @return the draw
   * @throws IllegalStateException if the predicted acceptance rate is too low to finish. The
   *     message gives that rate, and nothing has been drawn
   */
  public double[] sample(RandomKey key) {
    return sample(key, 1).data();
  }

  /**
   * Returns the key's first draws, in row-major order; see {@link #sample(RandomKey)}. Draw i has
   * the same bits in every shape.
   *
   * @param key the stream
   * @param shape the sample shape; an empty array gives one draw
   * @return points of that shape, followed by the dimension
   */
  public Points sample(RandomKey key, int... shape) {
    Arguments.requireNonNull(key, "key");
    int[] fullShape = Arguments.appendDimension(shape, gaussian.dimension());
    Points draws = new Points(fullShape, new double[Points.computeBufferLength(fullShape)]);
    sampleInto(key, 0, draws);
    return draws;
  }

  /**
   * Fills a buffer with draws firstDraw, firstDraw + 1, …; see {@link #sample(RandomKey)}. Shards
   * of one stream together equal a single large sample, bit for bit.
   *
   * @param key the stream
   * @param firstDraw the number of the first draw; not negative
   * @param out the buffer
   */
  public void sampleInto(RandomKey key, long firstDraw, Points out) {
    distribution.sampleInto(
        Arguments.requireNonNull(key, "key").bits,
        firstDraw,
        Arguments.requireDrawBuffer(firstDraw, out, gaussian.dimension()));
  }

  /**
   * Returns the Gaussian's log-density minus the log-probability of the box, which is computed
   * once, to 1e-3.
   *
   * @param x a point
   * @return the log-density: −∞ outside the box, and NaN if x holds NaN
   * @throws IllegalStateException if the probability of the box does not reach that accuracy
   */
  public double logProb(double[] x) {
    double[] logProbs = {gaussian.logProb(x)};
    return distribution.truncateLogProbs(RowMajorView.of(x, 0, 1, x.length), logProbs)[0];
  }

  /**
   * Returns {@link #logProb(double[])} of each row.
   *
   * @param rows the points
   * @return one log-density per row
   */
  public double[] logProb(double[][] rows) {
    PointReader points = Arguments.requireRows(rows, gaussian.dimension(), "rows");
    return distribution.truncateLogProbs(points, gaussian.logProb(rows));
  }

  /**
   * Returns {@link #logProb(double[])} of each point.
   *
   * @param points the points
   * @return one log-density per point, in row-major order
   */
  public double[] logProb(Points points) {
    PointReader rows = Arguments.requirePoints(points, gaussian.dimension(), "points");
    return distribution.truncateLogProbs(rows, gaussian.logProb(points));
  }

  /**
   * Returns {@link #estimateMoments(IntegrationOptions)} with a tolerance of 0.01 standard
   * deviations and at most 2²⁴ points, under a fixed key.
   *
   * @return the Gaussian with this distribution's mean and covariance
   */
  public Gaussian estimateMoments() {
    return new Gaussian(distribution.estimateMoments(IntegrationSettings.MOMENT_DEFAULTS));
  }

  /**
   * Estimates the mean and the covariance from weighted points, so it needs no accepted draws. A
   * diagonal Σ gives exact moments, blocks are kept, and other results are dense.
   *
   * @param options the tolerance applies to the mean, in truncated standard deviations
   * @return the Gaussian with this distribution's mean and covariance
   * @throws IllegalStateException if {@code maxSampleCount} points do not reach the tolerance
   */
  public Gaussian estimateMoments(IntegrationOptions options) {
    return new Gaussian(distribution.estimateMoments(IntegrationOptions.toSettings(options)));
  }

  /**
   * Returns {@link #estimateLogProbabilityGradient(IntegrationOptions)} from the points of {@link
   * #estimateMoments()}, which are evaluated once for both.
   *
   * @return the gradient of the box's log-probability with respect to μ and Σ
   */
  public Gradient estimateLogProbabilityGradient() {
    return new Gradient(distribution.estimateGradient(IntegrationSettings.MOMENT_DEFAULTS));
  }

  /**
   * Returns α = Σ⁻¹ (m − μ) for the mean and ½ (α αᵀ + Σ⁻¹ C Σ⁻¹ − Σ⁻¹) for the covariance, where m
   * and C are the {@linkplain #estimateMoments(IntegrationOptions) truncated moments}.
   *
   * @param options as for the moments
   * @return the gradient of the box's log-probability with respect to μ and Σ
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public Gradient estimateLogProbabilityGradient(IntegrationOptions options) {
    return new Gradient(distribution.estimateGradient(IntegrationOptions.toSettings(options)));
  }

  /** Returns the mean, the lower bounds and the upper bounds, one after the other. */
  private double[] concatenateVectors() {
    GaussianBox box = distribution.getBox();
    return Stream.of(gaussian.mean(), box.lower(), box.upper())
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  /** Inverts {@link #concatenateVectors}. */
  static TruncatedGaussian fromVectors(double[] vectors, Covariance covariance) {
    int n = covariance.dimension();
    Arguments.requireLength(vectors, 3L * n, "numbers");
    return new Gaussian(Arrays.copyOf(vectors, n), covariance)
        .truncateToBox(
            Arrays.copyOfRange(vectors, n, 2 * n), Arrays.copyOfRange(vectors, 2 * n, 3 * n));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TruncatedGaussian that
        && Arrays.equals(concatenateVectors(), that.concatenateVectors())
        && gaussian.covariance().equals(that.gaussian.covariance());
  }

  @Override
  public int hashCode() {
    return Objects.hash(Arrays.hashCode(concatenateVectors()), gaussian.covariance());
  }

  @Override
  public String toString() {
    GaussianBox box = distribution.getBox();
    return "TruncatedGaussian[gaussian=%s, lower=%s, upper=%s]"
        .formatted(
            gaussian, Gaussian.formatVector(box.lower()), Gaussian.formatVector(box.upper()));
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialForm.createForm(
        "TruncatedGaussian",
        new long[0],
        concatenateVectors(),
        gaussian.covariance().getSerialNode());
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
