package io.github.covary.internal.conditioning;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/**
 * Observes y = H x + noise for a singular prior and positive definite noise. On the support x − μ =
 * B u, where the pivot coordinates u have full rank. Only u is updated, so the rank and the support
 * stay as they are.
 */
final class SingularPriorUpdate {

  private SingularPriorUpdate() {}

  static Posterior observe(
      Moments prior,
      Factorization factorization,
      RowMajorView h,
      double[] y,
      CovarianceMatrix noise) {
    RowErrors errors = RowErrors.fromFactorization(prior.covariance(), factorization);
    RowErrors measuredErrors = errors.premultiply(h);
    double[] innovation = Vectors.subtract(y, h.multiplyVector(prior.mean()));
    RankDeficientFactor pivoted = RankDecision.toPivotedForm(factorization, errors);
    Posterior posterior;
    if (pivoted.getRank() == 0) {
      posterior =
          new Posterior(
              prior, Density.computeLogProb(new Moments(new double[y.length], noise), innovation));
    } else {
      Moments pivotPrior =
          new Moments(
              new double[pivoted.getRank()],
              CholeskyCovariance.ofPositiveDefinite(pivoted.getPivotFactor()));
      Posterior update =
          Observation.observeLinear(
              pivotPrior, restrictToSupport(h, pivoted, errors, measuredErrors), innovation, noise);
      posterior =
          new Posterior(
              extendFromPivots(prior, pivoted, errors, update.moments()), update.logEvidence());
    }
    return correctFromEntries(posterior, prior, h, innovation, noise, measuredErrors.inherited());
  }

  /** Returns H B, in which a row that measures a known quantity is exactly zero. */
  private static RowMajorView restrictToSupport(
      RowMajorView h, RankDeficientFactor pivoted, RowErrors errors, RowErrors measuredErrors) {
    PackedMatrix product = PackedMatrix.of(h).multiplyMatrix(pivoted.getBasis());
    double[] norms =
        Norms.computeWeightedNorms(
            product.toRowView(), Vectors.gatherAtIndices(errors.scales(), pivoted.getPivots()));
    double tolerance = Tolerances.computeRowTolerance(h.getRowLength(), pivoted.getRank());
    double[] keepsRow = new double[norms.length];
    Arrays.setAll(
        keepsRow,
        i ->
            norms[i] > tolerance * measuredErrors.scales()[i] + measuredErrors.inherited()[i]
                ? 1
                : 0);
    return product.scaleRows(keepsRow).toRowView();
  }

  private static Moments extendFromPivots(
      Moments prior, RankDeficientFactor pivoted, RowErrors errors, Moments pivotPosterior) {
    int n = prior.mean().length;
    Factorization pivotFactorization =
        pivotPosterior.covariance().requireSemidefinite("the posterior covariance");
    PackedMatrix columns = pivoted.getBasis().multiplyMatrix(pivotFactorization.toMatrix());
    double[] stddev = Vectors.sqrtElements(columns.computeSquaredRowNorms());
    double[] scales =
        pivoted
            .getBasisMagnitudes()
            .multiplyVector(Vectors.gatherAtIndices(stddev, pivoted.getPivots()));
    double[] inherited = new double[n];
    Arrays.setAll(inherited, i -> errors.limitInheritedError(pivoted.getRowErrors()[i], stddev[i]));

    double[] shift = pivoted.getBasis().multiplyVector(pivotPosterior.mean());
    double[] mean = Vectors.add(prior.mean(), shift);
    double distance =
        Math.sqrt(
            pivoted
                .getPivotFactor()
                .computeSquaredDistance(pivotPosterior.mean(), 0, new double[pivoted.getRank()]));
    double[] magnitudes =
        Vectors.add(
            Vectors.absElements(prior.mean()),
            pivoted
                .getBasisMagnitudes()
                .multiplyVector(Vectors.absElements(pivotPosterior.mean())));
    MeanError meanError =
        prior
            .meanError()
            .add(LinearImage.computeShiftError(pivoted.getRowErrors(), shift, distance))
            .addRounding(magnitudes);
    if (!pivotFactorization.isPositiveDefinite()) {
      // A variance has underflowed.
      return new LinearImage(mean, columns, errors.withRows(scales, inherited), meanError)
          .toMoments(pivotFactorization::getRank);
    }
    double[] rowErrors =
        Vectors.addScaled(inherited, Tolerances.computeRowTolerance(n, pivoted.getRank()), scales);
    for (int pivot : pivoted.getPivots()) {
      rowErrors[pivot] = 0;
    }
    return Moments.ofResult(
        mean,
        RankDeficientCovariance.of(columns, pivoted.getPivots(), rowErrors, errors.isRankDefined()),
        meanError);
  }

  /**
   * Where the noise is small enough to expose the variance that the factor has dropped, takes the
   * evidence from H Σ Hᵀ + noise with Σ as given, as {@code plus(noise).logProb} does.
   */
  private static Posterior correctFromEntries(
      Posterior posterior,
      Moments prior,
      RowMajorView h,
      double[] innovation,
      CovarianceMatrix noise,
      double[] dropped) {
    CovarianceMatrix covariance = prior.covariance();
    RankQuality quality = covariance.getRankQuality();
    if (quality == RankQuality.EXACT && covariance.hasDensity()) {
      return posterior;
    }
    double droppedToNoise =
        Norms.dot(
            Vectors.multiplyElements(dropped, dropped),
            noise.getSemidefiniteFactorization().computePrecisionDiagonal());
    if (droppedToNoise <= Tolerances.MAX_EVIDENCE_ERROR) {
      return posterior;
    }
    Posterior unresolved =
        covariance.isRankDefined() ? posterior : new Posterior(posterior.moments(), Double.NaN);
    if (h.getRowCount() > 2L * h.getRowLength()) {
      // The entries would cost far more than the update, and hold larger rounding errors than R.
      return droppedToNoise < h.getRowCount() ? posterior : unresolved;
    }
    PackedMatrix cross =
        PackedMatrix.of(h).mapRows(covariance::multiply, covariance.getCost().flops());
    PackedMatrix signal = cross.multiplyMatrix(PackedMatrix.of(h).transpose());
    DenseCovariance predicted =
        DenseCovariance.of(
            SymmetricMatrix.of(h.getRowCount(), signal::get).plus(noise.toSymmetric()));
    if (!predicted.isPositiveDefinite()) {
      return unresolved;
    }
    double logEvidence =
        Density.computeLogProb(new Moments(new double[h.getRowCount()], predicted), innovation);
    Moments moments = posterior.moments();
    if (!covariance.isRankDefined()) {
      double[] mean =
          Vectors.add(
              prior.mean(),
              cross.transpose().multiplyVector(predicted.getFactorization().solveCopy(innovation)));
      moments = new Moments(mean, moments.covariance(), moments.meanError());
    }
    return new Posterior(moments, logEvidence);
  }
}
