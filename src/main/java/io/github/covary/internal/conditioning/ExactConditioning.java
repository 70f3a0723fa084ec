package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.function.IntSupplier;

/**
 * Conditions linear functions of a Gaussian on exact values of others. Only the rank k of the
 * observed functions is decided; the posterior then has k fewer columns.
 *
 * @param predicted the distribution of the observed functions
 * @param logDensity the log-density of the values on the support of {@code predicted}
 * @param pivots the observed functions that determine the others
 * @param negatedGain minus the derivative of the posterior mean in the values at {@code pivots}
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
record ExactConditioning(
    LinearImage posterior,
    CovarianceMatrix predicted,
    double logDensity,
    int[] pivots,
    RowMajorView negatedGain) {
  private record Elimination(LinearImage posterior, RowMajorView negatedGain) {}

  /**
   * Conditions {@code targets} on {@code observed} = {@code values}.
   *
   * @param minRank the rank of {@code observed} that algebra guarantees
   * @param name the argument that holds the values
   */
  static ExactConditioning compute(
      LinearImage observed,
      double[] values,
      LinearImage targets,
      IntSupplier minRank,
      String name) {
    // A direction below the error bounds carries no information, even if the rank is not defined.
    boolean isRankDefined = observed.rowErrors().isRankDefined();
    Moments predicted =
        observed
            .withErrors(observed.rowErrors().withRankDefined(true), observed.meanError())
            .toMoments(isRankDefined ? minRank : () -> 0);
    double squaredDistance = requireOnSupport(predicted, values, name, isRankDefined);
    Factorization factorization = predicted.covariance().getFactorization();
    int[] pivots =
        factorization instanceof RankDeficientFactor deficient
            ? deficient.getPivots()
            : Vectors.createRange(0, values.length);
    Elimination elimination =
        pivots.length == 0
            ? new Elimination(targets, RowMajorView.of(new double[0], 0, targets.mean().length, 0))
            : eliminate(
                observed.selectRows(pivots),
                Vectors.gatherAtIndices(values, pivots),
                targets,
                Math.sqrt(squaredDistance));
    return new ExactConditioning(
        elimination.posterior(),
        predicted.covariance(),
        Density.computeLogNormalizer(factorization) - 0.5 * squaredDistance,
        pivots,
        elimination.negatedGain());
  }

  /** With the joint factor [L 0; G M], the gain is G L⁻¹ and the posterior factor is M. */
  private static Elimination eliminate(
      LinearImage observed, double[] values, LinearImage targets, double distance) {
    int count = values.length;
    PackedMatrix stacked =
        PackedMatrix.concatenateColumns(observed.rows().transpose(), targets.rows().transpose())
            .transpose();
    PackedMatrix joint = Triangularization.computeTrapezoidalFactor(stacked);
    int[] targetIndices = Vectors.createRange(count, joint.getRowCount());
    TriangularMatrix lower = TriangularMatrix.copyLeadingBlock(joint, count);
    PackedMatrix cross = joint.selectSubmatrix(targetIndices, 0, count);

    double[] whitened = Vectors.subtract(values, observed.mean());
    lower.apply(true, false, whitened, 0, 1);
    double[] shift = cross.multiplyVector(whitened);

    RowMajorView negatedGain =
        cross.mapRows(lower::solveTransposedNegated, (double) count * count).toRowView();
    RowErrors rowErrors = targets.rowErrors().add(observed.rowErrors().premultiply(negatedGain));
    double[] magnitudes =
        Vectors.addScaled(Vectors.absElements(targets.mean()), distance, rowErrors.scales());
    MeanError innovationError = observed.meanError().addRounding(Vectors.absElements(values));
    MeanError meanError =
        targets
            .meanError()
            .add(innovationError.premultiply(negatedGain))
            .add(LinearImage.computeShiftError(rowErrors.inherited(), shift, distance))
            .addRounding(magnitudes);
    LinearImage posterior =
        new LinearImage(
            Vectors.add(targets.mean(), shift),
            joint.selectSubmatrix(targetIndices, count, joint.getColumnCount()),
            rowErrors,
            meanError);
    return new Elimination(posterior, negatedGain);
  }

  /**
   * Returns the squared Mahalanobis distance of the values, after refusing any that cannot occur.
   */
  static double requireOnSupport(
      Moments predicted, double[] values, String name, boolean isRankDefined) {
    Factorization factorization =
        predicted.covariance().requireSemidefinite("the covariance of " + name);
    double squaredDistance = Density.computeSquaredDistance(predicted, factorization, values);
    if (factorization.isPositiveDefinite() || squaredDistance != Double.POSITIVE_INFINITY) {
      return squaredDistance;
    }
    double[] deviations = Vectors.subtract(values, predicted.mean());
    double[] projection = deviations.clone();
    factorization.requireSupport().project(projection, 0, 1);
    double[] misfits = Vectors.absElements(Vectors.subtract(deviations, projection));
    double[] stddev = Vectors.computeStddev(predicted.covariance().computeVariance());
    double[] scores = new double[values.length];
    Arrays.setAll(
        scores,
        i ->
            misfits[i] == 0
                ? 0
                : misfits[i] / (stddev[i] + Math.abs(values[i]) + Math.abs(predicted.mean()[i])));
    double misfit = misfits[Vectors.findMaxIndex(scores, scores.length)];
    throw new IllegalArgumentException(
        name
            + " must lie on the support of the exactly observed values, whose covariance has "
            + (isRankDefined ? "rank " : "numerical rank ")
            + factorization.getRank()
            + " and dimension "
            + values.length
            + ", but misses it by "
            + misfit
            + "; add positive definite noise with observe or plus, of a variance near "
            + misfit * misfit
            + " or more");
  }
}
