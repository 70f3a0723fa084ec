package io.github.covary.internal.divergence;

import io.github.covary.internal.blas.TriangularSolveNorm;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.PrecisionCovariance;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;

/**
 * KL(q ‖ p) = ½ (c + (μq − μp)ᵀ Σp⁺ (μq − μp)), with the covariance term c = tr(Σp⁺ Σq) − r − log
 * det(Σp⁺ Σq).
 */
public final class KlDivergence {
  /**
   * A covariance term below this fraction of its summands has lost three digits to cancellation.
   */
  private static final double CANCELLATION_RATIO = 1e-3;

  /** Below this, δ − log1p δ comes from its series. */
  private static final double MAX_SERIES_DELTA = 0x1p-6;

  private KlDivergence() {}

  public static double computeDivergence(Moments q, Moments p) {
    if (!q.covariance().hasDensity() || !p.covariance().hasDensity()) {
      return Double.NaN;
    }
    double distance = computeMeanDistance(q, p);
    if (distance < Double.POSITIVE_INFINITY) {
      return 0.5 * (computeCovarianceTerm(q.covariance(), p.covariance()) + distance);
    }
    return Vectors.findFirstNonFinite(q.mean()) >= 0 ? Double.NaN : distance;
  }

  /** Returns −E_q[log p], which is finite whenever the support of q lies within that of p. */
  public static double computeCrossEntropy(Moments q, Moments p) {
    if (!(q.covariance().getFactorizationResult() instanceof Factorization factorizationQ)
        || !(p.covariance().getFactorizationResult() instanceof Factorization factorizationP)) {
      return Double.NaN;
    }
    if (factorizationQ.getRank() >= factorizationP.getRank()) {
      return computeDivergence(q, p) + Density.computeEntropy(factorizationQ);
    }
    double distance =
        Vectors.findFirstNonFinite(q.mean()) >= 0 ? Double.NaN : computeMeanDistance(q, p);
    return 0.5
            * (replaceNanWithInfinity(Traces.computeSolveTrace(p.covariance(), q.covariance()))
                + distance)
        - Density.computeLogNormalizer(factorizationP);
  }

  /** Either mean may have drifted off the shared support. */
  private static double computeMeanDistance(Moments q, Moments p) {
    MeanError meanError = p.meanError();
    if (!q.meanError().isNone()) {
      meanError = meanError.add(MeanError.fromBounds(q.meanError().computeBounds()));
    }
    return Density.computeSquaredDistance(p.mean(), p.covariance(), meanError, q.mean());
  }

  private static double computeCovarianceTerm(CovarianceMatrix q, CovarianceMatrix p) {
    Factorization factorizationQ = q.getFactorization();
    Factorization factorizationP = p.getFactorization();
    if (factorizationQ.getRank() != factorizationP.getRank()) {
      return Double.POSITIVE_INFINITY;
    }
    if (q instanceof BlockDiagonalCovariance blocksQ
        && p instanceof BlockDiagonalCovariance blocksP
        && blocksQ.hasSameBlockSizes(blocksP)) {
      return Traces.sumOverBlocks(blocksQ, blocksP, KlDivergence::computeCovarianceTerm);
    }
    double logDeterminantRatio =
        factorizationQ.getLogDeterminant() - factorizationP.getLogDeterminant();
    if (logDeterminantRatio == 0 && q.equals(p)) {
      return 0;
    }
    int rank = factorizationQ.getRank();
    double cancellationThreshold =
        computeCancellationThreshold(rank, factorizationQ.getLogDeterminant());
    TriangularMatrix lowerQ = factorizationQ.getDenseTriangle();
    TriangularMatrix lowerP = factorizationP.getDenseTriangle();
    if (lowerQ != null && lowerP != null) {
      return computeTermFromFactors(lowerQ, lowerP, logDeterminantRatio, cancellationThreshold);
    }
    if (q instanceof PrecisionCovariance precisionQ
        && p instanceof PrecisionCovariance precisionP) {
      return computeTermFromFactors(
          precisionP.getPrecisionFactor(),
          precisionQ.getPrecisionFactor(),
          logDeterminantRatio,
          cancellationThreshold);
    }
    double covarianceTerm =
        replaceNanWithInfinity(Traces.computeSolveTrace(p, q) - rank - logDeterminantRatio);
    if (covarianceTerm < cancellationThreshold) {
      if (q instanceof DiagonalCovariance diagonalQ && p instanceof DiagonalCovariance diagonalP) {
        return computeTermFromDiagonals(diagonalQ, diagonalP);
      }
      if ((q instanceof DiagonalCovariance && lowerP != null)
          || (p instanceof DiagonalCovariance && lowerQ != null)) {
        return computeTermFromFactors(
            factorizationQ.toLowerFactor(),
            factorizationP.toLowerFactor(),
            logDeterminantRatio,
            Double.POSITIVE_INFINITY);
      }
    }
    return Math.max(0, covarianceTerm);
  }

  /** Returns the covariance term below which its trace and determinant must not be subtracted. */
  public static double computeCancellationThreshold(int rank, double logDeterminant) {
    return CANCELLATION_RATIO * (rank + Math.abs(logDeterminant));
  }

  /** Lp⁻¹ Lq is triangular, so its diagonal carries the whole determinant. */
  private static double computeTermFromFactors(
      TriangularMatrix q,
      TriangularMatrix p,
      double logDeterminantRatio,
      double cancellationThreshold) {
    double offDiagonal = TriangularSolveNorm.sumOffDiagonalSquares(p, q);
    double covarianceTerm =
        offDiagonal
            + TriangularSolveNorm.sumDiagonalSquares(p, q)
            - q.getSize()
            - logDeterminantRatio;
    if (!(covarianceTerm < cancellationThreshold)) {
      return replaceNanWithInfinity(covarianceTerm);
    }
    covarianceTerm = offDiagonal;
    for (int i = 0; i < q.getSize(); i++) {
      double diagonalQ = Math.abs(q.getDiagonalEntry(i));
      double diagonalP = Math.abs(p.getDiagonalEntry(i));
      double delta = (diagonalQ - diagonalP) / diagonalP;
      covarianceTerm += delta * delta + 2 * computeDeltaMinusLog1p(diagonalQ, diagonalP);
    }
    return covarianceTerm;
  }

  private static double computeTermFromDiagonals(DiagonalCovariance q, DiagonalCovariance p) {
    double covarianceTerm = 0;
    for (int i = 0; i < q.getDimension(); i++) {
      if (p.getVariance(i) > 0) {
        covarianceTerm += computeDeltaMinusLog1p(q.getVariance(i), p.getVariance(i));
      }
    }
    return covarianceTerm;
  }

  /** δ − log(1 + δ), where 1 + δ = a / b. */
  public static double computeDeltaMinusLog1p(double a, double b) {
    double delta = (a - b) / b;
    if (Math.abs(delta) >= MAX_SERIES_DELTA) {
      return delta
          - (delta > -0.5 ? StrictMath.log1p(delta) : StrictMath.log(a) - StrictMath.log(b));
    }
    double series = 0;
    for (int power = 10; power >= 2; power--) {
      series = 1.0 / power - delta * series;
    }
    return delta * delta * series;
  }

  /** With valid arguments, NaN can only come from a solve that overflowed. */
  private static double replaceNanWithInfinity(double covarianceTerm) {
    return Double.isNaN(covarianceTerm) ? Double.POSITIVE_INFINITY : covarianceTerm;
  }
}
