package io.github.covary;

import io.github.covary.internal.batch.BatchArrays;
import io.github.covary.internal.batch.BatchDensity;
import io.github.covary.internal.batch.BatchDivergence;
import io.github.covary.internal.batch.BatchObservation;
import io.github.covary.internal.batch.BatchSampler;
import io.github.covary.internal.batch.DensePacker;
import io.github.covary.internal.batch.Members;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.random.KeyedNormals;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Many Gaussians of one dimension, its <em>members</em>, each with its own μ and Σ. It is
 * immutable, copies arrays in and out, and may be shared by any threads.
 *
 * <p>Each method applies the {@link Gaussian} method of the same name to every member, and agrees
 * with it to rounding. Point i belongs to member i. An invalid member scores NaN and affects no
 * other. Where the single method throws, this one throws for the first such member, with a message
 * that starts with "member i: ". Two batches are equal when their members are.
 */
public final class GaussianBatch extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  final transient Members members;

  private GaussianBatch(Members members) {
    this.members = members;
  }

  /**
   * Returns members with {@linkplain Covariance#dense(double[][]) dense} covariances.
   *
   * @param means one point per member; any sample shape is flattened
   * @param covariances count × n × n entries in row-major order, symmetric as for {@link
   *     Covariance#dense(double[][])}
   * @return the batch, which may be empty
   */
  public static GaussianBatch fromArrays(Points means, double[] covariances) {
    int n = Arguments.requireNonNull(means, "means").dimension();
    if (Arguments.requireNonNull(covariances, "covariances").length
        != (double) means.count() * n * n) {
      throw new IllegalArgumentException(
          "covariances must hold %s x %s x %s entries, one matrix per point of means, but has length %s"
              .formatted(means.count(), n, n, covariances.length));
    }
    return new GaussianBatch(DensePacker.packMembers(means.toView(), covariances));
  }

  /**
   * Returns the given members, which keep their structure and rank.
   *
   * @param gaussians at least one, all of the same dimension
   * @return the batch
   */
  public static GaussianBatch fromGaussians(List<Gaussian> gaussians) {
    Gaussian[] copy = Arguments.requireNonNull(gaussians, "gaussians").toArray(Gaussian[]::new);
    Arguments.requireAtLeast(1, copy.length, "the size of gaussians");
    int n = Arguments.requireNonNull(copy[0], "gaussians[0]").dimension();
    for (int i = 1; i < copy.length; i++) {
      if (copy[i] == null || copy[i].dimension() != n) {
        String name = "gaussians[" + i + "]";
        Arguments.requireDimension(Arguments.requireNonNull(copy[i], name).dimension(), n, name);
      }
    }
    return new GaussianBatch(Members.fromMoments(n, copy.length, i -> copy[i].toMoments()));
  }

  /** {@return the number of members} */
  public int count() {
    return members.getCount();
  }

  /** {@return n, the dimension of each member} */
  public int dimension() {
    return members.getDimension();
  }

  /**
   * Returns one member.
   *
   * @param index from 0 to count − 1
   * @return the member
   */
  public Gaussian getGaussian(int index) {
    if (index < 0 || index >= count()) {
      throw new IllegalArgumentException(
          "index must be at least 0 and below the count " + count() + ", but is " + index);
    }
    return new Gaussian(members.getMember(index));
  }

  /** {@return a copy of the means, of shape [count, n]} */
  public Points getMeans() {
    return Points.wrap(BatchArrays.unpackMeans(members), dimension());
  }

  /** {@return the covariances as count × n × n entries in row-major order} */
  public double[] getCovariances() {
    return BatchArrays.unpackCovariances(members);
  }

  /**
   * Returns each member's {@linkplain Gaussian#logProb(double[]) log-density} at its own point.
   *
   * @param points one per member
   * @return one log-density per member
   */
  public double[] logProb(Points points) {
    return BatchDensity.computeLogProbs(
        members, requirePointPerMember(points, dimension(), "points"));
  }

  /**
   * Returns each member's {@linkplain Gaussian#mahalanobisSquared(double[]) squared distance} from
   * its own point.
   *
   * @param points one per member
   * @return one squared distance per member
   */
  public double[] mahalanobisSquared(Points points) {
    return BatchDensity.computeSquaredDistances(
        members, requirePointPerMember(points, dimension(), "points"));
  }

  /**
   * Returns the squared Mahalanobis distance of every point from every member, for gating.
   *
   * @param x m points
   * @return the shape [count, m], in which entry j of point i is the distance of x's point j from
   *     member i. A dimension cannot be 0, so m = 0 gives the empty shape [count, 0, 1]
   */
  public Points computePairwiseMahalanobisSquared(Points x) {
    PointStorage rows = Arguments.requirePoints(x, dimension(), "x");
    if (x.count() == 0) {
      return new Points(new int[] {count(), 0, 1}, new double[0]);
    }
    Points distances = Points.allocate(count(), x.count());
    BatchDensity.computePairwiseSquaredDistances(members, rows, distances.data());
    return distances;
  }

  /** {@return each member's {@linkplain Gaussian#entropy entropy}} */
  public double[] entropy() {
    return BatchDensity.computeEntropies(members);
  }

  /**
   * Returns the {@linkplain Gaussian#klDivergence divergence} KL(member i ‖ member i of p).
   *
   * @param p a batch of the same count and dimension
   * @return one divergence per member
   */
  public double[] klDivergence(GaussianBatch p) {
    Arguments.requireDimension(Arguments.requireNonNull(p, "p").dimension(), dimension(), "p");
    requireCount(p.count(), "p.count()");
    return BatchDivergence.computeDivergences(members, p.members);
  }

  /**
   * Returns one {@linkplain Gaussian#sample(RandomKey) draw} per member. Member i takes the key's
   * draw i, so the draws are independent.
   *
   * @param key the stream
   * @return the draws, of shape [count, n]
   * @throws NotPositiveDefiniteException if a member's Σ is indefinite
   * @throws IllegalArgumentException if a member's μ is not finite
   */
  public Points sample(RandomKey key) {
    var normals = new KeyedNormals(Arguments.requireNonNull(key, "key").bits, 0);
    Points draws = Points.allocate(count(), dimension());
    BatchSampler.sampleInto(members, normals, draws.toView());
    return draws;
  }

  /**
   * Returns each member's {@linkplain Gaussian#transform(double[][]) image} N(A μ, A Σ Aᵀ).
   *
   * @param a A, with n columns
   * @return the images
   * @throws NotPositiveDefiniteException if a member's Σ is indefinite
   */
  public GaussianBatch transform(double[][] a) {
    Arguments.requireMatrix(a, dimension(), "a");
    return new GaussianBatch(members.transform(a));
  }

  /**
   * Returns each member's {@linkplain Gaussian#plus(Covariance) sum} with noise, N(μ, Σ + noise).
   *
   * @param noise a covariance of dimension n, which may be singular
   * @return the sums
   */
  public GaussianBatch plus(Covariance noise) {
    Arguments.requireDimension(
        Arguments.requireNonNull(noise, "noise").dimension(), dimension(), "noise");
    return new GaussianBatch(members.plus(noise.covarianceMatrix, noise.meanError));
  }

  /**
   * {@linkplain Gaussian#observe(double[][], double[], Covariance) Observes} y = H x + noise for
   * each member x: the Kalman update, in square-root form.
   *
   * @param h H, with n columns and all finite
   * @param y one point per member, with one entry per row of H, finite unless its noise variance is
   *     +∞
   * @param noise the covariance of the noise, which may be singular; a variance of +∞ leaves its
   *     measurement out
   * @return the posteriors, and the log-density of each point of y
   * @throws NotPositiveDefiniteException if a member's Σ or the noise is indefinite
   * @throws IllegalArgumentException if both are singular, and the member's y cannot occur
   */
  public BatchUpdate observe(double[][] h, Points y, Covariance noise) {
    return observeMembers(h, y, noise, null);
  }

  /**
   * Observes some of the members; see {@link #observe(double[][], Points, Covariance)}. Any other
   * member is returned as it is, with a log-evidence of 0, and its point of y may hold anything.
   *
   * @param h H, with n columns and all finite
   * @param y one point per member, with one entry per row of H
   * @param noise the covariance of the noise
   * @param isObserved one entry per member
   * @return the posteriors, and the log-density of each observed point of y
   */
  public BatchUpdate observe(double[][] h, Points y, Covariance noise, boolean[] isObserved) {
    requireCount(Arguments.requireNonNull(isObserved, "isObserved").length, "isObserved.length");
    return observeMembers(h, y, noise, isObserved);
  }

  private BatchUpdate observeMembers(
      double[][] h, Points y, Covariance noise, boolean @Nullable [] isObserved) {
    RowMajorView observationMatrix = Arguments.requireFiniteMatrix(h, dimension(), "h");
    PointStorage values = requirePointPerMember(y, h.length, "y");
    Arguments.requireDimension(
        Arguments.requireNonNull(noise, "noise").dimension(), h.length, "noise");
    var observation =
        new BatchObservation(
            members, observationMatrix, values, noise.covarianceMatrix, isObserved);
    var posterior = new GaussianBatch(observation.computePosterior());
    return new BatchUpdate(posterior, observation.getLogEvidence());
  }

  private PointStorage requirePointPerMember(Points points, int dimension, String name) {
    PointStorage rows = Arguments.requirePoints(points, dimension, name);
    requireCount(points.count(), name + ".count()");
    return rows;
  }

  private void requireCount(int actual, String name) {
    if (actual != count()) {
      throw new IllegalArgumentException(
          name + " must be " + count() + ", the number of members, but is " + actual);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof GaussianBatch that
            && count() == that.count()
            && dimension() == that.dimension()
            && IntStream.range(0, count())
                .allMatch(i -> getGaussian(i).equals(that.getGaussian(i))));
  }

  @Override
  public int hashCode() {
    int hash = dimension();
    for (int i = 0; i < count(); i++) {
      hash = 31 * hash + getGaussian(i).hashCode();
    }
    return hash;
  }

  @Override
  public String toString() {
    return "GaussianBatch[count=" + count() + ", dimension=" + dimension() + "]";
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return BatchForms.fromBatch(this);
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
