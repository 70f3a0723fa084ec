package io.github.covary.internal.conditioning;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.BandedPrecisionCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.Vectors;
import org.jspecify.annotations.Nullable;

/** Observing coordinates with independent noise adds to the diagonal of a precision matrix. */
final class BandedPrecisionUpdate {
  private BandedPrecisionUpdate() {}

  /**
   * The indices are distinct, and the noise is positive definite. A singular precision is an
   * improper prior, whose evidence is NaN. Returns null if the posterior precision overflows.
   */
  static @Nullable Posterior observe(
      double[] priorMean,
      BandedPrecisionCovariance prior,
      int[] indices,
      double[] y,
      DiagonalCovariance noise) {
    Conditioning.requireSemidefinite(prior, Observation.PRIOR_NAME);
    int n = priorMean.length;
    SymmetricBand precision = prior.getPrecision();
    double[] noisePrecisions = Vectors.invertElements(noise.computeVariance());
    BandedPrecisionCovariance covariance =
        new BandedPrecisionCovariance(
            precision.plusDiagonal(Vectors.scatterToIndices(noisePrecisions, indices, n)));
    if (!covariance.getPrecision().isFinite()) {
      return null;
    }
    Factorization posterior = covariance.requirePositiveDefinite("the posterior covariance");

    // The solve starts from the value of each precise observation. Its residual is then an unknown
    // of the system, and not a difference whose rounding error would be divided by the noise.
    double[] start = priorMean.clone();
    for (int i = 0; i < indices.length; i++) {
      if (noisePrecisions[i] > precision.getEntry(indices[i], indices[i])) {
        start[indices[i]] = y[i];
      }
    }
    double[] startResiduals = Vectors.subtract(y, Vectors.gatherAtIndices(start, indices));
    double[] startShift = Vectors.subtract(start, priorMean);
    double[] correction =
        covariance.multiplyCopy(
            Vectors.subtract(
                Vectors.scatterToIndices(
                    Vectors.multiplyElements(startResiduals, noisePrecisions), indices, n),
                prior.toPrecisionMatrix().multiplyCopy(startShift)));
    Moments moments = new Moments(Vectors.add(start, correction), covariance);
    if (!prior.hasDensity()) {
      return new Posterior(moments, Double.NaN);
    }

    double[] whitenedShift =
        prior.getFactorization().whitenCopy(Vectors.add(startShift, correction));
    double[] whitenedResiduals =
        noise
            .getFactorization()
            .whitenCopy(
                Vectors.subtract(startResiduals, Vectors.gatherAtIndices(correction, indices)));
    return new Posterior(
        moments,
        Observation.computeLogEvidence(
            noise.getFactorization(),
            prior.getFactorization().getLogDeterminant() - posterior.getLogDeterminant(),
            Norms.dot(whitenedShift, whitenedShift)
                + Norms.dot(whitenedResiduals, whitenedResiduals)));
  }
}
