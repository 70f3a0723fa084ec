package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BandedPrecisionCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.PrecisionCovariance;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Observations of single coordinates with independent noise, which preserve some structures. */
final class CoordinateUpdates {
  private CoordinateUpdates() {}

  /** Returns null if the prior's structure is not preserved. The noise is positive definite. */
  static @Nullable Posterior updatePreservingStructure(
      Moments prior, int[] indices, double[] y, DiagonalCovariance noise) {
    return switch (prior.covariance()) {
      case BlockDiagonalCovariance blocks -> updateBlocks(prior, blocks, indices, y, noise);
      case LowRankCovariance lowRank
          when lowRank.hasPositiveDefiniteForm()
              || (lowRank.hasSemidefiniteForm() && lowRank.isPositiveDefinite()) ->
          updateLowRank(prior.mean(), lowRank, indices, y, noise.computeVariance());
      case BandedPrecisionCovariance precision ->
          BandedPrecisionUpdate.observe(prior.mean(), precision, indices, y, noise);
      case DiagonalCovariance diagonal when diagonal.isPositiveSemidefinite() ->
          updateDiagonal(prior, indices, y, noise);
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          GramCovariance _,
          KroneckerCovariance _,
          LowRankCovariance _,
          PrecisionCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ShiftedKroneckerCovariance _,
          ToeplitzCovariance _ ->
          null;
    };
  }

  /** A diagonal matrix is a low-rank one with no loadings. */
  private static Posterior updateDiagonal(
      Moments prior, int[] indices, double[] y, DiagonalCovariance noise) {
    LowRankCovariance rankZero =
        LowRankCovariance.of(
            PackedMatrix.createZeros(prior.mean().length, 0),
            clearNegatives(prior.covariance().computeVariance()));
    Posterior update = updateLowRank(prior.mean(), rankZero, indices, y, noise.computeVariance());
    CovarianceMatrix variances =
        DiagonalCovariance.ofSemidefinite(update.moments().covariance().computeVariance());
    return new Posterior(
        Moments.ofResult(update.moments().mean(), variances, prior.meanError()),
        update.logEvidence());
  }

  private static Posterior updateBlocks(
      Moments prior,
      BlockDiagonalCovariance blocks,
      int[] indices,
      double[] y,
      DiagonalCovariance noise) {
    Conditioning.requireSemidefinite(blocks, Observation.PRIOR_NAME);
    IndicesByBlock indicesByBlock = new IndicesByBlock(blocks, indices);
    List<Moments> parts = new ArrayList<>();
    double logEvidence = 0;
    for (int b = 0; b < blocks.getBlocks().size(); b++) {
      int[] positions = indicesByBlock.getPositions(b);
      Moments block = prior.selectBlock(blocks, b);
      if (positions.length > 0) {
        Posterior update =
            Observation.observeCoordinates(
                block,
                indicesByBlock.getLocalIndices(b),
                Vectors.gatherAtIndices(y, positions),
                noise.selectMarginal(positions));
        block = update.moments();
        logEvidence += update.logEvidence();
      }
      parts.add(block);
    }
    return new Posterior(Moments.concatenateBlocks(parts), logEvidence);
  }

  /**
   * With x = μ + W z + e, first updates z. Given z, each observed coordinate is a scalar update
   * that keeps the fraction noise / (d + noise) of its W and its d.
   */
  static Posterior updateLowRank(
      double[] priorMean, LowRankCovariance prior, int[] indices, double[] y, double[] noise) {
    PackedMatrix loadings = prior.getLoadings();
    double[] diagonal = prior.getDiagonal().computeVariance();
    double[] innovationVariances = Vectors.add(Vectors.gatherAtIndices(diagonal, indices), noise);
    Factorization whitener = DiagonalCovariance.of(innovationVariances).getFactorization();
    double[] innovation = Vectors.subtract(y, Vectors.gatherAtIndices(priorMean, indices));
    PackedMatrix system = loadings.selectRows(indices).transpose().appendRow(innovation);
    LeastSquares latent = new LeastSquares(whitener.applyToRows(Factorization::whiten, system), 1);

    double[] mean = Vectors.add(priorMean, loadings.multiplyVector(latent.solution));
    double[] retainedFractions = Vectors.createFilled(mean.length, 1);
    for (int i = 0; i < indices.length; i++) {
      int index = indices[i];
      mean[index] += diagonal[index] / innovationVariances[i] * (y[i] - mean[index]);
      retainedFractions[index] = noise[i] / innovationVariances[i];
      diagonal[index] = combineVariances(diagonal[index], noise[i]);
    }
    CovarianceMatrix covariance =
        LowRankCovariance.of(
            latent.solveRightTransposed(loadings.copy().scaleRows(retainedFractions)), diagonal);
    return new Posterior(
        new Moments(mean, covariance),
        Observation.computeLogEvidence(
            whitener, latent.factor.computeGramLogDeterminant(), latent.squaredResidual));
  }

  /** Returns a b / (a + b), in an order that neither overflows nor underflows early. */
  static double combineVariances(double a, double b) {
    return Math.min(a, b) * (Math.max(a, b) / (a + b));
  }

  /** A semidefinite diagonal may hold the negative residue of a subtraction. */
  private static double[] clearNegatives(double[] variances) {
    return Arrays.stream(variances).map(variance -> Math.max(0, variance)).toArray();
  }
}
