package io.github.covary.internal.conditioning;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import org.jspecify.annotations.Nullable;

/** The distribution of A x + b, whose factor is A R. */
public final class AffineTransform {

  private AffineTransform() {}

  public static Moments transform(Moments gaussian, double[][] a, double @Nullable [] b) {
    CovarianceMatrix covariance = gaussian.covariance();
    DenseOperation.TRANSFORM.requireHeap(covariance, a.length);
    covariance.requireSemidefinite("covariance");
    Factorization factorization = covariance.getInferenceFactorization(false);
    RowMajorView map = RowMajorView.of(a, covariance.getDimension());
    double[] mean = map.multiplyVector(gaussian.mean());
    double[] magnitudes = Norms.computeWeightedAbsoluteSums(map, gaussian.mean());
    for (int i = 0; b != null && i < b.length; i++) {
      mean[i] += b[i];
      magnitudes[i] += Math.abs(b[i]);
    }
    PackedMatrix rows = factorization.premultiply(a);
    if (canDeferRank(covariance, factorization)) {
      // A filter or a factor model adds noise next, and then never needs this rank.
      double[] scales =
          Norms.computeWeightedNorms(map, Vectors.sqrtElements(covariance.computeVariance()));
      return Moments.ofResult(
          mean,
          GramCovariance.ofUndecidedRank(scales, rows),
          MeanError.NONE.addRounding(magnitudes));
    }
    MeanError meanError =
        factorization.isPositiveDefinite() ? MeanError.NONE : gaussian.meanError().premultiply(map);
    // Sylvester's inequality: an invertible A keeps the rank, however unequal the variances are.
    return new LinearImage(
            mean,
            rows,
            RowErrors.fromFactorization(covariance, factorization).premultiply(map),
            meanError.addRounding(magnitudes))
        .toMoments(
            () -> RankDecision.computeMinRank(map) + factorization.getRank() - map.getRowLength());
  }

  private static boolean canDeferRank(CovarianceMatrix covariance, Factorization factorization) {
    TriangularMatrix lower = factorization.getDenseTriangle();
    if (lower != null) {
      return lower.computeDiagonalRatio() <= Tolerances.MAX_DEFERRED_RATIO;
    }
    return covariance instanceof DiagonalCovariance
        && factorization.isPositiveDefinite()
        && Math.sqrt(Vectors.computeMagnitudeRatio(covariance.computeVariance()))
            <= Tolerances.MAX_DEFERRED_RATIO;
  }
}
