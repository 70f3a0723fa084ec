package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;

/** The posterior after y = H x + noise, in square-root form. */
final class Observation {
  static final String PRIOR_NAME = "the prior covariance";

  /** Rotations cost 4 n² flops per observation, and the information form about 4 n³ in all. */
  private static final int BASE_SEQUENTIAL_COUNT = 16;

  private Observation() {}

  /** The indices are distinct, and the noise is positive definite. */
  static Posterior observeCoordinates(
      Moments prior, int[] indices, double[] y, DiagonalCovariance noise) {
    Posterior structured = CoordinateUpdates.updatePreservingStructure(prior, indices, y, noise);
    return structured != null ? structured : ofUnitRows(prior, indices, y, noise);
  }

  static Posterior ofUnitRows(Moments prior, int[] indices, double[] y, CovarianceMatrix noise) {
    DenseOperation.OBSERVE_ROWS.requireHeap(prior.covariance(), indices.length);
    return observeLinear(
        prior, RowMajorView.createSelectionMatrix(indices, prior.mean().length), y, noise);
  }

  static Posterior observeLinear(
      Moments prior, RowMajorView h, double[] y, CovarianceMatrix noise) {
    int n = prior.mean().length;

    Factorization noiseFactorization = noise.requireSemidefinite("noise");
    boolean isFew = y.length <= BASE_SEQUENTIAL_COUNT + n / 8;
    if (noiseFactorization.isPositiveDefinite() && isFew) {
      if (prior.covariance() instanceof GramCovariance) {
        // The prior is not factored yet.
        DenseOperation.OBSERVE.requireHeap(prior.covariance(), y.length);
      }
      TriangularMatrix lower = prior.covariance().copyLowerFactor();
      if (lower != null) {
        return updateSequentially(prior.mean(), lower, h, y, noiseFactorization);
      }
    }
    (noiseFactorization.isPositiveDefinite()
            ? DenseOperation.OBSERVE
            : DenseOperation.OBSERVE_SINGULAR_NOISE)
        .requireHeap(prior.covariance(), y.length);
    prior.covariance().requireSemidefinite(PRIOR_NAME);
    if (!noiseFactorization.isPositiveDefinite()) {
      return SingularNoiseUpdate.observe(prior, h, y, noise);
    }
    Factorization factorization = prior.covariance().getInferenceFactorization(true);
    if (!factorization.isPositiveDefinite()) {
      return SingularPriorUpdate.observe(prior, factorization, h, y, noise);
    }
    return isFew
        ? rotateWhitened(prior, factorization, h, y, noiseFactorization)
        : updateInInformationForm(prior, factorization, h, y, noiseFactorization);
  }

  /**
   * With x = μ + R z, updates z by rotations, which lose fewer digits than the information form.
   */
  private static Posterior rotateWhitened(
      Moments prior, Factorization factorization, RowMajorView h, double[] y, Factorization noise) {
    int n = factorization.getDimension();
    RowMajorView whitenedH = factorization.premultiply(PackedMatrix.of(h)).toRowView();
    TriangularMatrix identity = TriangularMatrix.of(n, (i, j) -> i == j ? 1 : 0);
    Posterior update =
        updateSequentially(
            new double[n],
            identity,
            whitenedH,
            Vectors.subtract(y, h.multiplyVector(prior.mean())),
            noise);
    PackedMatrix columns =
        update
            .moments()
            .covariance()
            .requireSemidefinite("the posterior covariance")
            .toMatrix()
            .transpose();
    double[] mean = Vectors.add(prior.mean(), factorization.unwhitenCopy(update.moments().mean()));
    return new Posterior(
        new Moments(
            mean,
            GramCovariance.ofPositiveDefinite(
                factorization.applyToRows(Factorization::unwhiten, columns).transpose())),
        update.logEvidence());
  }

  /** Carlson's update: whitened observations are independent, so they apply one at a time. */
  private static Posterior updateSequentially(
      double[] mean, TriangularMatrix lower, RowMajorView h, double[] y, Factorization noise) {
    PackedMatrix observationMatrix = CarlsonUpdate.packObservations(h, y, mean);
    CarlsonUpdate update =
        new CarlsonUpdate(
            mean, lower, noise.applyToRows(Factorization::whitenUpToSign, observationMatrix));
    return new Posterior(
        new Moments(update.getMean(), CholeskyCovariance.ofPositiveDefinite(update.getFactor())),
        computeLogEvidence(noise, update.getLogDeterminant(), update.getSquaredDistance()));
  }

  /** With x = μ + R z, the posterior of z is a ridge regression. */
  private static Posterior updateInInformationForm(
      Moments prior, Factorization factorization, RowMajorView h, double[] y, Factorization noise) {
    PackedMatrix observationMatrix = PackedMatrix.of(h);
    double[] innovation = Vectors.subtract(y, observationMatrix.multiplyVector(prior.mean()));
    PackedMatrix system =
        factorization.premultiply(observationMatrix).transpose().appendRow(innovation);
    LeastSquares latent = new LeastSquares(noise.applyToRows(Factorization::whiten, system), 1);
    PackedMatrix posteriorFactor = PackedMatrix.concatenateColumns(factorization.toMatrix());
    double[] posteriorMean =
        Vectors.add(prior.mean(), posteriorFactor.multiplyVector(latent.solution));
    latent.solveRightTransposed(posteriorFactor);
    Moments posterior =
        new Moments(posteriorMean, GramCovariance.ofPositiveDefinite(posteriorFactor));
    return new Posterior(
        posterior,
        computeLogEvidence(
            noise, latent.factor.computeGramLogDeterminant(), latent.squaredResidual));
  }

  /**
   * Returns the log-evidence, given the log-determinant and squared distance of the whitened
   * innovation.
   */
  static double computeLogEvidence(
      Factorization noise, double logDeterminant, double squaredDistance) {
    return Density.computeLogNormalizer(noise.getRank(), noise.getLogDeterminant() + logDeterminant)
        - 0.5 * squaredDistance;
  }
}
