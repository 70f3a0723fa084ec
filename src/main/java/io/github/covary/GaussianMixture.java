package io.github.covary;

import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.estimation.ExpectationMaximization;
import io.github.covary.internal.estimation.Mixture;
import io.github.covary.internal.estimation.MixtureDensity;
import io.github.covary.internal.estimation.MixtureSampler;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.Vectors;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The mixture Σₖ wₖ N(μₖ, Σₖ). It is immutable, copies arrays in and out, and may be shared by any
 * threads.
 *
 * <p>Components may have any structures, and one of weight 0 is ignored. Log-densities and
 * responsibilities are NaN if a component's are, or if the components differ in rank, since their
 * densities are then not comparable.
 *
 * @param weights w, which adds up to 1
 * @param components the Gaussians
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out, and compared by content.
public record GaussianMixture(double[] weights, List<Gaussian> components) implements Serializable {
  /**
   * Creates a mixture, dividing the weights by their sum.
   *
   * @param weights one per component, on any scale: finite, not negative and not all zero
   * @param components at least one, all of the same dimension
   */
  public GaussianMixture {
    Gaussian[] gaussians =
        Arguments.requireNonNull(components, "components").toArray(Gaussian[]::new);
    Arguments.requireAtLeast(1, gaussians.length, "the number of components");
    weights = Arguments.requireLength(weights, gaussians.length, "weights").clone();
    for (int k = 0; k < gaussians.length; k++) {
      String name = "components[" + k + "]";
      Arguments.requireDimension(
          Arguments.requireNonNull(gaussians[k], name).dimension(), gaussians[0].dimension(), name);
      Arguments.requireFiniteNonNegative(weights[k], "weights[" + k + "]");
    }
    if (Vectors.findMax(weights) == 0) {
      throw new IllegalArgumentException(
          "weights must hold a positive number, but all " + weights.length + " are zero");
    }
    weights = Mixture.normalizeWeights(weights);
    components = List.of(gaussians);
  }

  /**
   * Fits a mixture with the {@linkplain MixtureOptions#createDefault default options}; see {@link
   * #fit(Points, int, RandomKey, MixtureOptions)}.
   *
   * @param data finite points, of which at least {@code componentCount} are distinct
   * @param componentCount at least 1
   * @param key the stream that selects the start
   * @return the fit
   */
  public static MixtureFit fit(Points data, int componentCount, RandomKey key) {
    return fit(data, componentCount, key, MixtureOptions.createDefault());
  }

  /**
   * Fits a mixture by EM, starting from k-means++ on standardized columns. The result is a local
   * maximum that depends on the key, but not on the columns' units. Every component is positive
   * definite, and one that loses all its rows gets the weight 0.
   *
   * @param data finite points, of which at least {@code componentCount} are distinct
   * @param componentCount at least 1
   * @param key the stream that selects the start
   * @param options the settings
   * @return the fit
   */
  public static MixtureFit fit(
      Points data, int componentCount, RandomKey key, MixtureOptions options) {
    Arguments.requireNonNull(key, "key");
    return runEm(data, null, componentCount, options, em -> em.fitMixture(key.bits));
  }

  /**
   * Fits a mixture to weighted points, with the default options.
   *
   * @param data the points, each finite unless its weight is zero
   * @param weights one per point, on any scale: finite, not negative and not all zero
   * @param componentCount from 1 to the number of distinct points of positive weight
   * @param key the stream that selects the start
   * @return the fit
   */
  public static MixtureFit fit(Points data, double[] weights, int componentCount, RandomKey key) {
    return fit(data, weights, componentCount, key, MixtureOptions.createDefault());
  }

  /**
   * Fits a mixture to weighted points. A weight of 2 has the effect of repeating the point.
   *
   * @param data the points, each finite unless its weight is zero
   * @param weights one per point, on any scale: finite, not negative and not all zero
   * @param componentCount from 1 to the number of distinct points of positive weight
   * @param key the stream that selects the start
   * @param options the settings
   * @return the fit
   */
  public static MixtureFit fit(
      Points data, double[] weights, int componentCount, RandomKey key, MixtureOptions options) {
    Arguments.requireNonNull(key, "key");
    Arguments.requireNonNull(weights, "weights");
    return runEm(data, weights, componentCount, options, em -> em.fitMixture(key.bits));
  }

  /**
   * Runs EM, starting from this mixture. The components keep their order.
   *
   * @param data finite points, with at least as many distinct ones as there are components
   * @param options the settings
   * @return the fit
   * @throws NotPositiveDefiniteException unless the components are positive definite
   */
  public MixtureFit refineFit(Points data, MixtureOptions options) {
    requirePoints(data, "data");
    return runEm(data, null, components.size(), options, em -> em.refineMixture(toMixture()));
  }

  /**
   * Runs EM on weighted points, starting from this mixture.
   *
   * @param data the points, each finite unless its weight is zero
   * @param weights one per point, on any scale: finite, not negative and not all zero
   * @param options the settings
   * @return the fit
   * @throws NotPositiveDefiniteException unless the components are positive definite
   */
  public MixtureFit refineFit(Points data, double[] weights, MixtureOptions options) {
    requirePoints(data, "data");
    Arguments.requireNonNull(weights, "weights");
    return runEm(data, weights, components.size(), options, em -> em.refineMixture(toMixture()));
  }

  private static MixtureFit runEm(
      Points data,
      double @Nullable [] weights,
      int componentCount,
      MixtureOptions options,
      Function<ExpectationMaximization, ExpectationMaximization.Result> method) {
    PointStorage points = Gaussian.requireFitData(data);
    if (weights != null) {
      Arguments.requireLength(weights, data.count(), "weights");
    }
    Arguments.requireAtLeast(1, componentCount, "componentCount");
    Arguments.requireNonNull(options, "options");
    ExpectationMaximization.Result result =
        points.callWithAccess(() ->
            method.apply(
                new ExpectationMaximization(points, weights, componentCount, options.settings)));
    List<Gaussian> fitted = result.mixture().components().stream().map(Gaussian::new).toList();
    return new MixtureFit(
        new GaussianMixture(result.mixture().weights(), fitted),
        result.logLikelihood(),
        result.iterationCount(),
        result.isConverged());
  }

  /** {@return n} */
  public int dimension() {
    return components.getFirst().dimension();
  }

  /** {@return a copy of w} */
  @Override
  public double[] weights() {
    return weights.clone();
  }

  /**
   * Returns log Σₖ wₖ N(x; μₖ, Σₖ), which stays finite where every density underflows.
   *
   * @param x a point
   * @return the log-density: NaN if x holds NaN, and −∞ if it is infinitely far out
   */
  public double logProb(double[] x) {
    return MixtureDensity.computeLogProb(toMixture(), Arguments.requireLength(x, dimension(), "x"));
  }

  /**
   * Returns {@link #logProb(double[])} of each row.
   *
   * @param rows the points
   * @return one log-density per row
   */
  public double[] logProb(double[][] rows) {
    return MixtureDensity.computeLogProbs(
        toMixture(), Arguments.requireRows(rows, dimension(), "rows"), new double[rows.length]);
  }

  /**
   * Returns {@link #logProb(double[])} of each point.
   *
   * @param points the points
   * @return one log-density per point, in row-major order
   */
  public double[] logProb(Points points) {
    return MixtureDensity.computeLogProbs(
        toMixture(), requirePoints(points, "points"), points.allocateScores());
  }

  /**
   * Returns the posterior probability of each component, for each point.
   *
   * @param x the points
   * @return the sample shape of x, followed by the components; NaN where the log-density is not
   *     finite
   */
  public Points computeResponsibilities(Points x) {
    PointStorage rows = requirePoints(x, "x");
    int[] shape = x.shape();
    shape[shape.length - 1] = weights.length;
    Points out = allocatePoints(shape);
    MixtureDensity.computeResponsibilities(toMixture(), rows, out.toView());
    return out;
  }

  /**
   * Returns the key's draw 0.
   *
   * @param key the stream
   * @return the draw
   * @throws NotPositiveDefiniteException if a component's covariance is indefinite
   * @throws IllegalArgumentException if a component's mean is not finite
   */
  public double[] sample(RandomKey key) {
    return sample(key, 1).point(0);
  }

  /**
   * Returns the key's first draws, in row-major order. Draw i is draw i of one of the components,
   * and has the same bits in every shape.
   *
   * @param key the stream
   * @param shape the sample shape; an empty array gives one draw
   * @return points of that shape, followed by the dimension
   */
  public Points sample(RandomKey key, int... shape) {
    Arguments.requireNonNull(key, "key");
    Points out =
        allocatePoints(
            Vectors.concatenate(Arguments.requireNonNull(shape, "shape"), new int[] {dimension()}));
    sampleInto(key, 0, out);
    return out;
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
    PointWriter rows = Arguments.requireDrawBuffer(firstDraw, out, dimension());
    MixtureSampler.sampleInto(toMixture(), key.bits, firstDraw, rows);
  }

  /**
   * Returns the Gaussian with this mixture's mean and covariance. Diagonal and low-rank components
   * give a low-rank result if they are fewer than n.
   *
   * @return the Gaussian q that minimizes KL(this ‖ q)
   * @throws IllegalArgumentException if a component's mean is not finite
   */
  public Gaussian matchMoments() {
    double[][] means = components.stream().map(Gaussian::mean).toArray(double[][]::new);
    return new Gaussian(toMixture().matchMoments(RowMajorView.of(means, dimension())));
  }

  private static Points allocatePoints(int[] shape) {
    return new Points(shape, new double[Points.computeBufferLength(shape)]);
  }

  private PointStorage requirePoints(Points points, String name) {
    return Arguments.requirePoints(points, dimension(), name);
  }

  private Mixture toMixture() {
    List<Moments> moments = new ArrayList<>(weights.length);
    for (Gaussian component : components) {
      moments.add(component.toMoments());
    }
    return new Mixture(weights, moments);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GaussianMixture that
        && Arrays.equals(weights, that.weights)
        && components.equals(that.components);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(weights) + components.hashCode();
  }

  @Override
  public String toString() {
    return "GaussianMixture[weights="
        + Arrays.toString(weights)
        + ", components="
        + components
        + "]";
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromMixture(this);
  }
}
