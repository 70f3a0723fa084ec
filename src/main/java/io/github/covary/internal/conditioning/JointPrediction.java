package io.github.covary.internal.conditioning;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.PivotedCholesky;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.RankRevealingFactor;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.factor.BorderedFactor;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * The joint posterior of test values, whose covariance is the prior's minus V Vᵀ for the whitened
 * cross-covariances V. The rounding error of that difference is relative to the prior, so its rank
 * is decided on the prior's correlation scale, not on its own.
 */
public final class JointPrediction {
  private final TrainingSet training;
  private final PointReader crossCovariance;
  private final CovarianceMatrix prior;
  private final double[] priorVariance;

  /** The rounding error of an entry of the difference, on the prior's correlation scale. */
  private final double cutoff;

  private JointPrediction(
      TrainingSet training, PointReader crossCovariance, CovarianceMatrix prior) {
    this.training = training;
    this.crossCovariance = crossCovariance;
    this.prior = prior;
    priorVariance = prior.computeVariance();
    cutoff = Tolerances.computeRowTolerance(training.getCount(), priorVariance.length);
  }

  public static Moments predict(TrainingSet training, PointReader crossCovariance, Moments prior) {
    DenseOperation.PREDICT_JOINT.requireHeap(prior.covariance(), training.getCount());
    if (!prior.covariance().isCovarianceDefined()) {
      prior.covariance().requireSemidefinite("the covariance of testPrior");
    }
    PackedMatrix whitened = whitenRows(training.getFactor(), crossCovariance);
    double[] mean =
        Vectors.add(prior.mean(), whitened.multiplyVector(training.getWhitenedResidual()));
    SymmetricMatrix difference = Gram.computeProduct(whitened).scaleCopy(-1);
    difference.addScaled(1, prior.covariance().toSymmetric());
    CovarianceMatrix covariance =
        new JointPrediction(training, crossCovariance, prior.covariance()).decideRank(difference);
    return Moments.ofResult(mean, covariance, prior.meanError());
  }

  private static PackedMatrix whitenRows(BorderedFactor factor, PointReader points) {
    int n = factor.getDimension();
    PackedMatrix rows = PackedMatrix.createZeros(points.getRowCount(), n);
    points.runWithAccess(
        new PanelLoop(points.getRowCount(), factor.getCost(), factor.getMaxPanelCount()) {
          @Override
          protected void processPanel(
              int first, int vectorCount, double[] panel, int width, Workspace workspace) {
            packPanels(points, first, vectorCount, null, panel, width);
            factor.whiten(panel, width);
            if (width == 1) {
              rows.setRow(first, Arrays.copyOf(panel, n));
              return;
            }
            for (int l = 0; l < width; l += TILE) {
              System.arraycopy(panel, l * n, rows.getPanelForRow(first + l), 0, n * TILE);
            }
          }
        });
    return rows;
  }

  /** Overwrites the difference. */
  private CovarianceMatrix decideRank(SymmetricMatrix difference) {
    requireFinite(difference);
    int size = difference.getSize();
    double[] scales = Vectors.computeStddev(priorVariance);
    if (!zeroKnownValues(difference)) {
      CholeskyResult<TriangularMatrix> cholesky = Cholesky.factorize(difference);
      if (cholesky.allPivotsExceed(cutoff, priorVariance)
          && Triangularization.hasFullNumericalRank(
              cholesky.getFactor(), scales, Math.sqrt(cutoff / size))) {
        return CholeskyCovariance.ofPositiveDefinite(cholesky.getFactor());
      }
    }
    PivotedCholesky pivoted = PivotedCholesky.factorizeScaled(difference, scales, cutoff);
    RankQuality bestQuality = RankQuality.EXACT;
    if (pivoted.getResidual() > Math.max(Tolerances.SUBTRACTION_RESIDUE, 2 * cutoff)) {
      pivoted = factorizeOnErrorScales(difference);
      bestQuality = RankQuality.UNRESOLVED;
    }
    RankRevealingFactor root = pivoted.createFactor(bestQuality);
    return pivoted.getRank() == size
        ? GramCovariance.ofPositiveDefinite(root.columns())
        : RankDeficientCovariance.of(
            root.columns(), root.pivots(), root.rowErrors(), root.quality() == RankQuality.EXACT);
  }

  private void requireFinite(SymmetricMatrix difference) {
    if (difference.isFinite()) {
      return;
    }
    for (int i = 0; i < difference.getSize(); i++) {
      double[] row = MarginalPrediction.copyRow(crossCovariance, i);
      int j = Vectors.findFirstNonFinite(row);
      if (j >= 0) {
        throw new IllegalArgumentException(
            "crossCovariance must be finite, but entry %s of point %s is %s"
                .formatted(j, i, row[j]));
      }
    }
    prior.requireSemidefinite("the covariance of testPrior");
  }

  /** Zeros the row and column of each variance at rounding level. Returns whether there is one. */
  private boolean zeroKnownValues(SymmetricMatrix difference) {
    double[] variance = difference.getDiagonal();
    boolean hasKnownValue = false;
    for (int i = 0; i < variance.length; i++) {
      if (variance[i] > cutoff * priorVariance[i]) {
        continue;
      }
      // A prior that is itself a difference may have a negative variance as subtraction residue.
      boolean isResidue = priorVariance[i] < 0 && prior.isPositiveSemidefinite();
      double posteriorVariance = isResidue ? variance[i] - priorVariance[i] : variance[i];
      if (!(posteriorVariance >= -Tolerances.DEFAULT_RESIDUAL * Math.abs(priorVariance[i]))) {
        training.requireRoundingError(
            MarginalPrediction.copyRow(crossCovariance, i),
            priorVariance[i],
            variance[i],
            i,
            "the variance of testPrior at index " + i);
      }
      for (int j = 0; j < variance.length; j++) {
        difference.set(Math.max(i, j), Math.min(i, j), 0);
      }
      hasKnownValue = true;
    }
    return hasKnownValue;
  }

  /**
   * Extrapolation from nearly singular training values amplifies rounding in some rows, by many
   * orders of magnitude. With each row scaled by its own error, the others keep their digits.
   */
  private PivotedCholesky factorizeOnErrorScales(SymmetricMatrix difference) {
    double[] scales = new double[priorVariance.length];
    Arrays.setAll(
        scales,
        i ->
            Math.sqrt(
                training.computeErrorScale(
                    MarginalPrediction.copyRow(crossCovariance, i), priorVariance[i])));
    PivotedCholesky pivoted =
        PivotedCholesky.factorizeScaled(difference, scales, Tolerances.MIN_PIVOT_CUTOFF);
    if (pivoted.getResidual() <= Tolerances.DEFAULT_RESIDUAL) {
      return pivoted;
    }
    prior.requireSemidefinite("the covariance of testPrior");
    throw new NotPositiveDefiniteException(
        Vectors.findMaxIndex(
            Vectors.multiplyElements(
                pivoted.createFactor(RankQuality.UNRESOLVED).rowErrors(),
                Vectors.invertElements(scales)),
            scales.length),
        "the posterior covariance must be positive semidefinite, but its pivoted factor leaves a"
            + " residual of "
            + pivoted.getResidual()
            + " on the correlation scale; compute crossCovariance, testPrior and the training"
            + " covariance from the same kernel, with the test values in the same order");
  }
}
