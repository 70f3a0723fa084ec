package io.github.covary.internal.conditioning;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.function.IntSupplier;

/**
 * Linear functions mean + rows z of standard normals z, with their error bounds, before their rank
 * is decided.
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
record LinearImage(double[] mean, PackedMatrix rows, RowErrors rowErrors, MeanError meanError) {

  /** Returns the coordinates of a semidefinite Gaussian, with one column per unit of rank. */
  static LinearImage fromCoordinates(Moments gaussian) {
    Factorization factorization = gaussian.covariance().getInferenceFactorization(false);
    RowErrors errors = RowErrors.fromFactorization(gaussian.covariance(), factorization);
    if (factorization.isPositiveDefinite()) {
      return new LinearImage(gaussian.mean(), factorization.toMatrix(), errors, MeanError.NONE);
    }
    RankDeficientFactor pivoted = RankDecision.toPivotedForm(factorization, errors);
    return new LinearImage(
        gaussian.mean(), pivoted.toMatrix(), errors, gaussian.meanError().convertToSamples());
  }

  LinearImage selectRows(int[] indices) {
    return new LinearImage(
        Vectors.gatherAtIndices(mean, indices),
        rows.selectRows(indices),
        rowErrors.selectRows(indices),
        meanError.selectRows(indices));
  }

  LinearImage premultiply(RowMajorView a) {
    return new LinearImage(
        a.multiplyVector(mean),
        PackedMatrix.of(a).multiplyMatrix(rows),
        rowErrors.premultiply(a),
        meanError.premultiply(a).addRounding(Norms.computeWeightedAbsoluteSums(a, mean)));
  }

  LinearImage withErrors(RowErrors newRowErrors, MeanError newMeanError) {
    return new LinearImage(mean, rows, newRowErrors, newMeanError);
  }

  /** Decides the rank, which is at least {@code minRank}. */
  Moments toMoments(IntSupplier minRank) {
    return Moments.ofResult(
        mean, new RankDecision(rowErrors, rows).createCovariance(minRank), meanError);
  }

  /**
   * Returns how far off the true support a mean can get when it moves by {@code shift} along a
   * support with the given errors. The support test itself allows for the first few units of
   * Mahalanobis {@code distance}.
   */
  static MeanError computeShiftError(double[] rowErrors, double[] shift, double distance) {
    double excess = distance - Tolerances.ERROR_MULTIPLE / 2;
    if (!(excess > 0)) {
      return MeanError.NONE;
    }
    double[] bounds = new double[shift.length];
    Arrays.setAll(
        bounds,
        i -> Math.min(excess * rowErrors[i], Tolerances.MAX_RELATIVE_MISFIT * Math.abs(shift[i])));
    return MeanError.fromBounds(bounds);
  }
}
