package io.github.covary;

import io.github.covary.internal.conditioning.AffineTransform;
import io.github.covary.internal.conditioning.Conditioning;
import io.github.covary.internal.conditioning.Measurements;
import io.github.covary.internal.conditioning.Posterior;
import io.github.covary.internal.conditioning.Smoothing;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.divergence.KlDivergence;
import io.github.covary.internal.divergence.WassersteinDistance;
import io.github.covary.internal.estimation.LedoitWolf;
import io.github.covary.internal.estimation.MaximumLikelihood;
import io.github.covary.internal.gradient.ParameterGradient;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.probability.BoxProbability;
import io.github.covary.internal.probability.GaussianBox;
import io.github.covary.internal.probability.IntegrationSettings;
import io.github.covary.internal.probability.MahalanobisDistribution;
import io.github.covary.internal.random.KeyedNormals;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.random.SobolNormals;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.internal.sampling.Sampler;
import io.github.covary.internal.special.SpecialFunctions;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The multivariate Gaussian N(μ, Σ). It is immutable, copies arrays in and out, and may be shared
 * by any threads. Logarithms are natural.
 *
 * <p>If Σ is not positive definite, log-densities, the entropy and divergences are NaN rather than
 * an exception, so that a sampler can reject the proposal. A {@linkplain Covariance#semidefinite
 * semidefinite} Σ, which inference returns when a result is singular, has a density on its support
 * and −∞ elsewhere.
 *
 * @param mean μ
 * @param covariance Σ
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out, and compared by content.
public record Gaussian(double[] mean, Covariance covariance) implements Serializable {
  /** How many entries of a vector {@code toString} shows. */
  private static final int MAX_PRINTED_ENTRIES = 8;

  /**
   * Creates N(mean, covariance).
   *
   * @param mean μ, with at least one entry
   * @param covariance Σ, of the same dimension
   */
  public Gaussian {
    mean = Arguments.requireNonEmpty(mean, "mean").clone();
    Arguments.requireDimension(
        Arguments.requireNonNull(covariance, "covariance").dimension(), mean.length, "covariance");
  }

  Gaussian(Moments moments) {
    this(
        moments.mean(),
        new Covariance(
            moments.covariance(), moments.meanError().withReferenceMean(moments.mean())));
  }

  /**
   * Returns a Gaussian with a {@linkplain Covariance#dense(double[][]) dense} covariance.
   *
   * @param mean μ
   * @param covariance Σ
   * @return N(μ, Σ)
   */
  public static Gaussian of(double[] mean, double[][] covariance) {
    return new Gaussian(
        mean,
        new Covariance(DenseCovariance.of(Covariance.toSymmetricMatrix(covariance, "covariance"))));
  }

  /**
   * Returns independent standard normals.
   *
   * @param dimension n
   * @return N(0, I)
   */
  public static Gaussian standard(int dimension) {
    Covariance identity = Covariance.isotropic(dimension, 1);
    return new Gaussian(new double[dimension], identity);
  }

  /**
   * Returns the maximum-likelihood Gaussian, whose covariance divides by the number of points.
   *
   * <p>Points that span fewer dimensions than they have give a semidefinite result, whose density
   * is on that span and cannot be compared with a full-rank one. For a fit of full rank, use {@link
   * #fitLedoitWolf}.
   *
   * @param data at least one point, all finite
   * @return the fit
   */
  public static Gaussian fit(Points data) {
    return fitMoments(requireFitData(data), null, MaximumLikelihood::fitDense);
  }

  /**
   * Returns the weighted maximum-likelihood Gaussian; see {@link #fit(Points)} for singular
   * results.
   *
   * @param data at least one point, finite unless its weight is zero
   * @param weights one per point, on any scale: finite, not negative and not all zero
   * @return the fit
   */
  public static Gaussian fit(Points data, double[] weights) {
    return fitMoments(
        requireFitData(data),
        Arguments.requireLength(weights, data.count(), "weights"),
        MaximumLikelihood::fitDense);
  }

  /**
   * Returns the maximum-likelihood Gaussian with independent coordinates. A constant coordinate
   * makes it semidefinite.
   *
   * @param data at least one point, all finite
   * @return the fit
   */
  public static Gaussian fitDiagonal(Points data) {
    return fitMoments(requireFitData(data), null, MaximumLikelihood::fitDiagonal);
  }

  /**
   * Returns the weighted maximum-likelihood Gaussian with independent coordinates.
   *
   * @param data at least one point, finite unless its weight is zero
   * @param weights one per point, on any scale: finite, not negative and not all zero
   * @return the fit
   */
  public static Gaussian fitDiagonal(Points data, double[] weights) {
    return fitMoments(
        requireFitData(data),
        Arguments.requireLength(weights, data.count(), "weights"),
        MaximumLikelihood::fitDiagonal);
  }

  private static Gaussian fitMoments(
      PointStorage rows, double @Nullable [] weights, Function<MaximumLikelihood, Moments> fit) {
    return new Gaussian(rows.callWithAccess(() -> fit.apply(new MaximumLikelihood(rows, weights))));
  }

  static PointStorage requireFitData(Points data) {
    Arguments.requireAtLeast(
        1, Arguments.requireNonNull(data, "data").count(), "the number of points in data");
    return data.toView();
  }

  /**
   * Returns the sample mean with Ledoit and Wolf's covariance (1 − s) S + s v I, as scikit-learn
   * computes it. S is the covariance of {@link #fit(Points)}, v its mean variance, and s from 0 to
   * 1 is estimated from the data. The result depends on the columns' relative units.
   *
   * <p>With m &lt; n points it is low-rank plus diagonal, in O(n m) memory. It is positive
   * definite, unless all centred points are equal up to their sign, as any two are: then s = 0.
   *
   * @param data at least one point, all finite
   * @return the fit
   */
  public static Gaussian fitLedoitWolf(Points data) {
    return fitMoments(requireFitData(data), null, LedoitWolf::shrinkFit);
  }

  /** {@return n} */
  public int dimension() {
    return mean.length;
  }

  /** {@return a copy of μ} */
  @Override
  public double[] mean() {
    return mean.clone();
  }

  /** {@return each coordinate's median, which is μ} */
  public double[] median() {
    return mean();
  }

  /** {@return the point of highest density, which is μ} */
  public double[] mode() {
    return mean();
  }

  /** {@return Σ's diagonal} */
  public double[] variance() {
    return covariance.variance();
  }

  /** {@return the square roots of Σ's diagonal} */
  public double[] stddev() {
    return Vectors.sqrtElements(variance());
  }

  /** {@return Σ as a dense matrix, unless that is too large for the heap} */
  public double[][] covarianceMatrix() {
    return covariance.toMatrix();
  }

  /**
   * Returns this Gaussian moved, sharing Σ and its factor.
   *
   * @param mean the new μ
   * @return N(mean, Σ)
   */
  public Gaussian withMean(double[] mean) {
    return new Gaussian(Arguments.requireLength(mean, dimension(), "mean"), covariance);
  }

  /**
   * Returns this Gaussian with another covariance.
   *
   * @param covariance the new Σ
   * @return N(μ, covariance)
   */
  public Gaussian withCovariance(Covariance covariance) {
    return new Gaussian(mean, covariance);
  }

  /** {@return ½ (n (1 + log 2π) + log det Σ), with the rank for n if Σ is semidefinite} */
  public double entropy() {
    return Density.computeEntropy(covariance.covarianceMatrix.getFactorizationResult());
  }

  /**
   * Returns −½ (n log 2π + log det Σ + (x − μ)ᵀ Σ⁻¹ (x − μ)).
   *
   * @param x a point
   * @return the log-density: NaN if x holds NaN, and −∞ if it is infinitely far out
   */
  public double logProb(double[] x) {
    return Density.computeLogProb(
        mean,
        covariance.covarianceMatrix,
        getMeanError(),
        Arguments.requireLength(x, mean.length, "x"));
  }

  /**
   * Returns {@link #logProb(double[])} of each row.
   *
   * @param rows the points
   * @return one log-density per row
   */
  public double[] logProb(double[][] rows) {
    RowMajorView points = Arguments.requireRows(rows, mean.length, "rows");
    double[] out = new double[rows.length];
    Density.computeLogProbs(toMoments(), points, out);
    return out;
  }

  /**
   * Returns {@link #logProb(double[])} of each point.
   *
   * @param points the points
   * @return one log-density per point, in row-major order
   */
  public double[] logProb(Points points) {
    double[] out = Arguments.requireNonNull(points, "points").allocateScores();
    logProbInto(points, out);
    return out;
  }

  /**
   * Writes {@link #logProb(Points)} into an array, allocating nothing that grows with the batch.
   *
   * @param points the points
   * @param out one entry per point
   */
  public void logProbInto(Points points, double[] out) {
    PointStorage rows = Arguments.requirePoints(points, mean.length, "points");
    Density.computeLogProbs(toMoments(), rows, points.requireScoreArray(out));
  }

  /**
   * Returns (x − μ)ᵀ Σ⁻¹ (x − μ).
   *
   * @param x a point
   * @return the squared distance: NaN or +∞ where {@link #logProb(double[])} is NaN or −∞
   */
  public double mahalanobisSquared(double[] x) {
    return Density.computeSquaredDistance(
        mean,
        covariance.covarianceMatrix,
        getMeanError(),
        Arguments.requireLength(x, mean.length, "x"));
  }

  /**
   * Returns {@link #mahalanobisSquared(double[])} of each point.
   *
   * @param points the points
   * @return one squared distance per point, in row-major order
   */
  public double[] mahalanobisSquared(Points points) {
    PointStorage rows = Arguments.requirePoints(points, mean.length, "points");
    double[] out = points.allocateScores();
    Density.computeSquaredDistances(toMoments(), rows, out);
    return out;
  }

  /**
   * Returns the probability that a draw is at least as far from μ as x, in Mahalanobis distance:
   * the upper tail of the chi-square distribution with {@link Covariance#rank()} degrees of
   * freedom.
   *
   * <p>This p-value is right when μ and Σ are known. If they come from {@link #fit(Points)}, use
   * {@link #computeTailProbability(double[], long)}: this one is then too small, and with 2,000
   * rows in 768 dimensions it rejects every inlier.
   *
   * @param x a point
   * @return the p-value, with relative accuracy in the tail: NaN or 0 where {@link
   *     #logProb(double[])} is NaN or −∞
   */
  public double computeTailProbability(double[] x) {
    double distance = mahalanobisSquared(x);
    return MahalanobisDistribution.createTail(covariance.covarianceMatrix).applyAsDouble(distance);
  }

  /**
   * Returns {@link #computeTailProbability(double[])} of each point, for known μ and Σ. Under a
   * fit, use {@link #computeTailProbability(Points, long)}.
   *
   * @param points the points
   * @return one p-value per point, in row-major order
   */
  public double[] computeTailProbability(Points points) {
    return MahalanobisDistribution.applyTail(
        MahalanobisDistribution.createTail(covariance.covarianceMatrix),
        mahalanobisSquared(points));
  }

  /**
   * Returns the p-value of a new point, if this Gaussian is the {@linkplain #fit(Points) fit} to m
   * other points from the same distribution. With rank r and squared Mahalanobis distance d², it is
   * the upper tail at d² (m − r) / ((m + 1) r) of the F distribution with r and m − r degrees of
   * freedom: Hotelling's test.
   *
   * <p>If μ and Σ are known, use {@link #computeTailProbability(double[])}, which is the limit for
   * large m. Neither is exact for a weighted, diagonal or regularized fit, or for a row of the
   * fitted data itself, whose p-value is too large.
   *
   * @param x a point that the fit did not use
   * @param fitRowCount m: above the dimension, or above r + 1 for a singular fit
   * @return the p-value, with relative accuracy in the tail: NaN or 0 where {@link
   *     #logProb(double[])} is NaN or −∞
   */
  public double computeTailProbability(double[] x, long fitRowCount) {
    double distance = mahalanobisSquared(x);
    return MahalanobisDistribution.createTail(covariance.covarianceMatrix, fitRowCount)
        .applyAsDouble(distance);
  }

  /**
   * Returns {@link #computeTailProbability(double[], long)} of each point, under a fit. For known μ
   * and Σ, use {@link #computeTailProbability(Points)}.
   *
   * @param points points that the fit did not use
   * @param fitRowCount the number of points that it did use
   * @return one p-value per point, in row-major order
   */
  public double[] computeTailProbability(Points points, long fitRowCount) {
    Arguments.requirePoints(points, mean.length, "points");
    return MahalanobisDistribution.applyTail(
        MahalanobisDistribution.createTail(covariance.covarianceMatrix, fitRowCount),
        mahalanobisSquared(points));
  }

  /**
   * Returns the squared Mahalanobis distance within which a draw lies with the given probability:
   * the chi-square quantile with {@link Covariance#rank()} degrees of freedom. It sizes a
   * confidence ellipsoid or a tracking gate.
   *
   * <p>It takes μ and Σ as known. For new points under a fit it is too small, so compare {@link
   * #computeTailProbability(double[], long)} with 1 − probability instead.
   *
   * @param probability from 0 to 1
   * @return the threshold for {@link #mahalanobisSquared(double[])}, or NaN if Σ has no density
   */
  public double computeMahalanobisSquaredQuantile(double probability) {
    if (!(probability >= 0 && probability <= 1)) {
      throw new IllegalArgumentException("probability must be from 0 to 1, but is " + probability);
    }
    return MahalanobisDistribution.computeQuantile(covariance.covarianceMatrix, probability);
  }

  /**
   * Returns KL(this ‖ p) = ½ (tr(Σp⁻¹ Σ) − n + log det Σp − log det Σ + (μ − μp)ᵀ Σp⁻¹ (μ − μp)).
   *
   * <p>Dense and diagonal pairs, and blocks of them, keep their relative accuracy even when they
   * are nearly equal. Other pairs have an absolute error of about ε (n + |log det Σ|), more if Σp
   * is ill-conditioned.
   *
   * @param p a Gaussian of the same dimension, in any structure
   * @return the divergence: never negative, 0 for equal arguments, and +∞ if the supports differ
   */
  public double klDivergence(Gaussian p) {
    return KlDivergence.computeDivergence(toMoments(), requireSameDimension(p, "p").toMoments());
  }

  /**
   * Returns the 2-Wasserstein distance W₂, with W₂² = ‖μ − μ′‖² + tr(Σ + Σ′ − 2 (Σ^½ Σ′ Σ^½)^½).
   * Its square is the Fréchet distance, as in FID.
   *
   * <p>Either covariance may be singular. Close arguments keep their digits: the absolute error is
   * then that of the covariances' factors. The cost is O(n³), except for two diagonals, and blocks
   * or Kronecker products of the same sizes, which are compared part by part.
   *
   * @param other a Gaussian of the same dimension, in any structure
   * @return the distance: never negative, 0 for equal arguments, and NaN if a mean is not finite or
   *     a covariance is indefinite
   */
  public double computeWassersteinDistance(Gaussian other) {
    return WassersteinDistance.computeDistance(
        toMoments(), requireSameDimension(other, "other").toMoments());
  }

  /**
   * Returns −E[log p(x)] for x from this Gaussian: the entropy plus KL(this ‖ p) if the ranks are
   * equal.
   *
   * @param p a Gaussian of the same dimension
   * @return the cross-entropy: finite if this Gaussian's support lies within that of p, and
   *     otherwise +∞
   */
  public double crossEntropy(Gaussian p) {
    return KlDivergence.computeCrossEntropy(toMoments(), requireSameDimension(p, "p").toMoments());
  }

  /**
   * Returns μ + R z, the key's draw 0. Σ need only be semidefinite up to rounding; no jitter is
   * added.
   *
   * @param key the stream
   * @return the draw
   * @throws NotPositiveDefiniteException if Σ is indefinite
   * @throws IllegalArgumentException if μ is not finite
   */
  public double[] sample(RandomKey key) {
    return Sampler.sampleFirst(
        mean, covariance.covarianceMatrix, Arguments.requireNonNull(key, "key").bits);
  }

  /**
   * Returns the key's first draws, in row-major order. Draw i has the same bits in every shape.
   *
   * @param key the stream
   * @param shape the sample shape; an empty array gives one draw
   * @return points of that shape, followed by the dimension
   */
  public Points sample(RandomKey key, int... shape) {
    return sampleShape(new KeyedNormals(Arguments.requireNonNull(key, "key").bits, 0), shape);
  }

  private Points sampleShape(NormalSource normals, int[] shape) {
    int[] fullShape = Arguments.appendDimension(shape, mean.length);
    int count = Points.computeBufferLength(fullShape) / mean.length;
    return new Points(
        fullShape, Sampler.sampleBatch(mean, covariance.covarianceMatrix, normals, count));
  }

  /**
   * Fills a buffer with draws firstDraw, firstDraw + 1, …, allocating nothing that grows with the
   * batch. Shards of one stream together equal a single large sample, bit for bit.
   *
   * @param key the stream
   * @param firstDraw the number of the first draw; not negative
   * @param out the buffer
   */
  public void sampleInto(RandomKey key, long firstDraw, Points out) {
    Arguments.requireNonNull(key, "key");

    PointStorage rows = Arguments.requireDrawBuffer(firstDraw, out, mean.length);
    Sampler.sampleInto(
        mean, covariance.covarianceMatrix, new KeyedNormals(key.bits, firstDraw), rows);
  }

  /**
   * Returns μ + R Φ⁻¹(u) for the first points u of a Sobol sequence, Owen-scrambled by the key.
   * Each draw has this distribution, and together they cover it more evenly than independent draws,
   * so the mean of a smooth function converges faster. For its error, compare the means under
   * several keys: the variance within one sample does not give it.
   *
   * @param key selects the scramble
   * @param count the number of draws, at best a power of two
   * @return the draws, of shape [count, dimension]
   * @throws NotPositiveDefiniteException if Σ is indefinite
   * @throws IllegalArgumentException if the dimension exceeds 21,201, or μ is not finite
   */
  public Points sampleQuasiRandom(RandomKey key, int count) {
    Arguments.requireAtLeast(0, count, "count");
    SobolNormals normals =
        new SobolNormals(Arguments.requireNonNull(key, "key").bits, mean.length, 0);
    return sampleShape(normals, new int[] {count});
  }

  /**
   * Fills a buffer with draws firstDraw, firstDraw + 1, … of {@link #sampleQuasiRandom}, allocating
   * nothing that grows with the batch. Shards of one sequence together equal a single large sample,
   * bit for bit.
   *
   * @param key selects the scramble
   * @param firstDraw the number of the first draw; not negative, and the last must be below 2³²
   * @param out the buffer
   */
  public void sampleQuasiRandomInto(RandomKey key, long firstDraw, Points out) {
    Arguments.requireNonNull(key, "key");
    PointStorage rows = Arguments.requireDrawBuffer(firstDraw, out, mean.length);
    if (firstDraw > SobolPoints.MAX_POINT_COUNT - rows.getRowCount()) {
      throw new IllegalArgumentException(
          "firstDraw must leave room for "
              + rows.getRowCount()
              + " quasi-random draws below 2^32, but is "
              + firstDraw
              + "; use another key for further draws");
    }
    Sampler.sampleInto(
        mean,
        covariance.covarianceMatrix,
        new SobolNormals(key.bits, mean.length, firstDraw),
        rows);
  }

  /**
   * Returns {@link #estimateProbability(double[], double[], IntegrationOptions)} with a relative
   * tolerance of 1e-3 and at most 2²⁴ points, under a fixed key.
   *
   * @param lower the lower bounds, which may be infinite
   * @param upper the upper bounds, which may be infinite
   * @return the log-probability and its error
   */
  public ProbabilityEstimate estimateProbability(double[] lower, double[] upper) {
    return ProbabilityEstimate.fromEstimate(
        BoxProbability.estimateProbability(
            requireBox(lower, upper), IntegrationSettings.PROBABILITY_DEFAULTS));
  }

  /**
   * Estimates P(lower ≤ x ≤ upper), with the same relative accuracy far in the tails. The result is
   * deterministic for a diagonal Σ and for blocks with up to three bounded coordinates. Otherwise
   * it comes from importance sampling on randomized quasi-random points, over the factors alone if
   * Σ is of low rank plus a diagonal. Σ may be singular.
   *
   * @param lower the lower bounds, which may be infinite
   * @param upper the upper bounds, which may be infinite
   * @param options when to stop, and the key
   * @return the log-probability and its error: NaN if Σ is indefinite or μ is not finite
   * @throws IllegalArgumentException if a bound is NaN, a lower bound exceeds its upper bound, or
   *     the box couples more than 4,096 variables
   */
  public ProbabilityEstimate estimateProbability(
      double[] lower, double[] upper, IntegrationOptions options) {
    return ProbabilityEstimate.fromEstimate(
        BoxProbability.estimateProbability(
            requireBox(lower, upper), IntegrationOptions.toSettings(options)));
  }

  /**
   * Returns P(x ≤ upper), the exponential of {@link #computeLogCdf(double[])}.
   *
   * @param upper the upper bounds, which may be infinite
   * @return the probability, to a relative error of 1e-3 or better
   */
  public double computeCdf(double[] upper) {
    return SpecialFunctions.exp(computeLogCdf(upper));
  }

  /**
   * Returns log P(x ≤ upper), as {@link #estimateProbability(double[], double[])} estimates it.
   *
   * @param upper the upper bounds, which may be infinite
   * @return the log-probability: NaN if Σ is indefinite or μ is not finite
   * @throws IllegalStateException if the probability does not reach a relative error of 1e-3
   */
  public double computeLogCdf(double[] upper) {
    return BoxProbability.computeLogCdf(
        toMoments(), Arguments.requireBounds(upper, mean.length, "upper"));
  }

  /**
   * Returns {@link #computeLogCdf(double[])} of each point.
   *
   * @param uppers the upper bounds, which may be infinite
   * @return one log-probability per point, in row-major order
   */
  public double[] computeLogCdf(Points uppers) {
    PointStorage rows = Arguments.requireBounds(uppers, mean.length, "uppers");
    double[] out = uppers.allocateScores();
    BoxProbability.computeLogCdfs(toMoments(), rows, out);
    return out;
  }

  /**
   * Returns this Gaussian conditioned on lower ≤ x ≤ upper.
   *
   * @param lower the lower bounds, which may be infinite
   * @param upper the upper bounds, which may be infinite
   * @return the truncated distribution
   * @throws IllegalArgumentException if a bound is NaN, or one coordinate's interval has
   *     probability 0
   */
  public TruncatedGaussian truncateToBox(double[] lower, double[] upper) {
    return new TruncatedGaussian(this, requireBox(lower, upper));
  }

  private GaussianBox requireBox(double[] lower, double[] upper) {
    GaussianBox box =
        new GaussianBox(
            toMoments(),
            Arguments.requireBounds(lower, mean.length, "lower"),
            Arguments.requireBounds(upper, mean.length, "upper"));
    Arguments.requireOrdered(box.lower(), box.upper());
    return box;
  }

  /**
   * Returns the distribution of some coordinates, without forming the rest of Σ. Diagonal and
   * low-rank structures are kept, as are blocks that the indices do not interleave and bands under
   * ascending indices. A large subgrid of a Kronecker product stays one; other results are dense.
   *
   * @param indices at least one, all distinct
   * @return the marginal, in the order given
   */
  public Gaussian marginal(int... indices) {
    return new Gaussian(
        toMoments().selectMarginal(Arguments.requireDistinct(requireNonEmptyIndices(indices))));
  }

  /**
   * Returns the distribution of the other coordinates, given exact values for some. Diagonal,
   * block, low-rank and precision structures are kept; other results are dense, and semidefinite if
   * singular.
   *
   * @param indices distinct coordinates, but not all of them
   * @param values their values, all finite
   * @return the conditional, with the other coordinates in their order
   * @throws NotPositiveDefiniteException if Σ is indefinite
   * @throws IllegalArgumentException if the values lie off a singular Σ's support
   */
  public Gaussian condition(int[] indices, double[] values) {
    int[] observed = Arguments.requireDistinct(Arguments.requireIndices(indices, mean.length));
    Arguments.requireFinite(Arguments.requireLength(values, observed.length, "values"), "values");
    if (observed.length == mean.length) {
      throw new IllegalArgumentException(
          "indices must leave at least 1 coordinate, but name all " + mean.length);
    }
    return new Gaussian(Conditioning.conditionOnValues(toMoments(), observed, values));
  }

  /**
   * Returns the distribution of A x: N(A μ, A Σ Aᵀ), which is dense, and semidefinite if singular.
   *
   * @param a A, with n columns
   * @return the image
   * @throws NotPositiveDefiniteException if Σ is indefinite
   */
  public Gaussian transform(double[][] a) {
    Arguments.requireMatrix(a, mean.length, "a");
    return new Gaussian(AffineTransform.transform(toMoments(), a, null));
  }

  /**
   * Returns the distribution of A x + b; see {@link #transform(double[][])}.
   *
   * @param a A, with n columns
   * @param b one entry per row of A
   * @return the image
   */
  public Gaussian transform(double[][] a, double[] b) {
    Arguments.requireMatrix(a, mean.length, "a");
    return new Gaussian(
        AffineTransform.transform(toMoments(), a, Arguments.requireLength(b, a.length, "b")));
  }

  /**
   * Returns the distribution of the sum with an independent Gaussian; see {@link Covariance#plus}.
   *
   * @param independent a Gaussian of the same dimension
   * @return the sum
   */
  public Gaussian plus(Gaussian independent) {
    return new Gaussian(
        toMoments().add(requireSameDimension(independent, "independent").toMoments()));
  }

  /**
   * Returns the distribution of the sum with independent noise of mean zero; see {@link
   * Covariance#plus}.
   *
   * @param noise a covariance of the same dimension
   * @return N(μ, Σ + noise)
   */
  public Gaussian plus(Covariance noise) {
    Arguments.requireDimension(
        Arguments.requireNonNull(noise, "noise").dimension(), mean.length, "noise");
    return withCovariance(covariance.plus(noise));
  }

  /**
   * Observes y = H x + noise: the Kalman update, in square-root form. The posterior is dense, and
   * semidefinite if singular.
   *
   * @param h H, with n columns and all finite
   * @param y one entry per row of H, finite unless its noise variance is +∞
   * @param noise the covariance of the noise, which may be singular; a variance of +∞ leaves its
   *     measurement out
   * @return the posterior of x, and the log-density of y
   * @throws NotPositiveDefiniteException if Σ or the noise is indefinite
   * @throws IllegalArgumentException if both are singular, and y cannot occur
   */
  public Update observe(double[][] h, double[] y, Covariance noise) {
    RowMajorView observationMatrix = Arguments.requireFiniteMatrix(h, mean.length, "h");
    checkObservation(h.length, y, noise);
    return toUpdate(
        Measurements.observe(toMoments(), observationMatrix, y, noise.covarianceMatrix));
  }

  /**
   * Observes y = x[indices] + noise; see {@link #observe(double[][], double[], Covariance)}. With
   * diagonal noise, diagonal, block and low-rank structures are kept.
   *
   * @param indices at least one; a coordinate may be measured several times
   * @param y one entry per index, finite unless its noise variance is +∞
   * @param noise the covariance of the noise, which may be singular; a variance of +∞ leaves its
   *     measurement out
   * @return the posterior of all of x, and the log-density of y
   */
  public Update observe(int[] indices, double[] y, Covariance noise) {
    int[] observed = requireNonEmptyIndices(indices);
    checkObservation(observed.length, y, noise);
    return toUpdate(Measurements.observe(toMoments(), observed, y, noise.covarianceMatrix));
  }

  /**
   * Returns one step of the Rauch-Tung-Striebel smoother for x′ = F x + noise, where this Gaussian
   * is the filtered x. It is in square-root form, so it keeps its digits after a diffuse prior and
   * with singular noise. For x′ = F x + b + noise, subtract b from the mean of {@code
   * nextSmoothed}.
   *
   * @param transition F, with n columns and all finite
   * @param processNoise the covariance of the noise, which may be singular
   * @param nextSmoothed the smoothed x′, with one coordinate per row of F
   * @return the smoothed x, which is dense, and semidefinite if singular
   * @throws NotPositiveDefiniteException if one of the three covariances is indefinite
   * @throws IllegalArgumentException if x′ is singular, and cannot take the smoothed mean
   */
  public Gaussian smoothState(
      double[][] transition, Covariance processNoise, Gaussian nextSmoothed) {
    RowMajorView map = Arguments.requireFiniteMatrix(transition, mean.length, "transition");
    Arguments.requireDimension(
        Arguments.requireNonNull(processNoise, "processNoise").dimension(),
        transition.length,
        "processNoise");
    Arguments.requireDimension(
        Arguments.requireNonNull(nextSmoothed, "nextSmoothed").dimension(),
        transition.length,
        "nextSmoothed");
    return new Gaussian(
        Smoothing.smoothState(
            toMoments(), map, processNoise.covarianceMatrix, nextSmoothed.toMoments()));
  }

  /**
   * Returns a predictor of other values from the observed {@code y}, where this Gaussian describes
   * the training values, noise included. It shares the factor of Σ, in any structure.
   *
   * @param y the n training values, all finite
   * @return the predictor
   * @throws NotPositiveDefiniteException if Σ is indefinite
   * @throws IllegalArgumentException if y lies off a singular Σ's support
   */
  public Predictor createPredictor(double[] y) {
    return Predictor.create(this, y);
  }

  private static void checkObservation(int count, double[] y, Covariance noise) {
    Arguments.requireLength(y, count, "y");
    Arguments.requireDimension(
        Arguments.requireNonNull(noise, "noise").dimension(), count, "noise");
  }

  private static Update toUpdate(Posterior posterior) {
    return new Update(new Gaussian(posterior.moments()), posterior.logEvidence());
  }

  /**
   * Returns −Σ⁻¹ (x − μ).
   *
   * @param x a point
   * @return the gradient of the log-density with respect to x
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public double[] gradLogProb(double[] x) {
    Arguments.requireLength(x, mean.length, "x");
    return covariance.requirePositiveDefinite().solve(Vectors.subtract(mean, x));
  }

  /**
   * Returns {@link #gradLogProb(double[])} of each point.
   *
   * @param points the points
   * @return the gradients, in the same shape
   */
  public Points gradLogProb(Points points) {
    PointStorage rows = Arguments.requirePoints(points, mean.length, "points");
    Points gradients = points.allocateSameShape();
    ParameterGradient.computePointGradients(toMoments(), rows, gradients.toView());
    return gradients;
  }

  /**
   * Returns the gradient of {@code logProb(x)} with respect to μ and Σ.
   *
   * @param x a point
   * @return the gradient
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public Gradient parameterGradient(double[] x) {
    return new Gradient(
        ParameterGradient.ofLogProb(toMoments(), Arguments.requireLength(x, mean.length, "x")));
  }

  /**
   * Returns KL(this ‖ p) with its gradients for both Gaussians.
   *
   * @param p a Gaussian of the same dimension
   * @return the value and the gradients
   * @throws NotPositiveDefiniteException unless both covariances are positive definite
   */
  public KlGradient klGradient(Gaussian p) {
    ParameterGradient.KlGradients gradients =
        ParameterGradient.ofKl(toMoments(), requireSameDimension(p, "p").toMoments());
    return new KlGradient(
        klDivergence(p), new Gradient(gradients.q()), new Gradient(gradients.p()));
  }

  /**
   * Returns the gradient of a scalar f of the draws {@code sample(key, count)} with respect to μ
   * and Σ, with the key held fixed: the reparameterization gradient. With {@link #klGradient}, it
   * gives the gradient of an evidence lower bound.
   *
   * <p>It is the exact derivative of those draws if the root is triangular: for every structure
   * except a low-rank one, a noisy Kronecker product, and a nesting that contains either. Those two
   * roots are no smooth function of Σ, so the result leaves out their rotation. It then differs
   * from a finite difference under one key, but has the same expectation.
   *
   * @param key the stream of the draws
   * @param drawGradients the gradient of f with respect to each draw, from draw 0 on
   * @return the gradient, summed over the draws
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public Gradient backpropagateSample(RandomKey key, Points drawGradients) {
    return new Gradient(
        ParameterGradient.ofSample(
            toMoments(),
            new KeyedNormals(Arguments.requireNonNull(key, "key").bits, 0),
            Arguments.requirePoints(drawGradients, mean.length, "drawGradients")));
  }

  Moments toMoments() {
    return new Moments(mean, covariance.covarianceMatrix, getMeanError());
  }

  private MeanError getMeanError() {
    return covariance.meanError.rescaleToMean(mean);
  }

  private Gaussian requireSameDimension(Gaussian other, String name) {
    Arguments.requireDimension(
        Arguments.requireNonNull(other, name).dimension(), mean.length, name);
    return other;
  }

  private int[] requireNonEmptyIndices(int[] indices) {
    int[] validIndices = Arguments.requireIndices(indices, mean.length);
    Arguments.requireAtLeast(1, validIndices.length, "the number of indices");
    return validIndices;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Gaussian that
        && Arrays.equals(mean, that.mean)
        && covariance.equals(that.covariance);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(mean) + covariance.hashCode();
  }

  @Override
  public String toString() {
    return "Gaussian[mean="
        + formatVector(mean)
        + ", covariance="
        + covariance.covarianceMatrix
        + "]";
  }

  static String formatVector(double[] vector) {
    String text =
        Arrays.toString(Arrays.copyOf(vector, Math.min(MAX_PRINTED_ENTRIES, vector.length)));
    return vector.length > MAX_PRINTED_ENTRIES ? text.replace("]", ", ...]") : text;
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromGaussian(this);
  }
}
