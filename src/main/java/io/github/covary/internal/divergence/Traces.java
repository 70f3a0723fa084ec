package io.github.covary.internal.divergence;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.blas.TriangularSolveNorm;
import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BandedPrecisionCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.InverseCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.function.ToDoubleBiFunction;

/** tr(P⁺ Q) for valid covariances, at their structure's cost; +∞ when Q leaves P's support. */
final class Traces {
  private Traces() {}

  static double computeSolveTrace(CovarianceMatrix p, CovarianceMatrix q) {
    return switch (p) {
      case DiagonalCovariance diagonal -> diagonal.computeSolveTrace(q);
      case BlockDiagonalCovariance blocksP
          when q instanceof BlockDiagonalCovariance blocksQ && blocksP.hasSameBlockSizes(blocksQ) ->
          sumOverBlocks(blocksQ, blocksP, (blockQ, blockP) -> computeSolveTrace(blockP, blockQ));
      case KroneckerCovariance productP
          when q instanceof KroneckerCovariance productQ && productP.hasSameFactorSizes(productQ) ->
          computeKroneckerTrace(productP, productQ);
      case BandedCovariance _,
          BlockDiagonalCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          GramCovariance _,
          KroneckerCovariance _,
          LowRankCovariance _,
          InverseCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ShiftedKroneckerCovariance _,
          ToeplitzCovariance _ ->
          computeGeneralTrace(p, q);
    };
  }

  private static double computeKroneckerTrace(KroneckerCovariance p, KroneckerCovariance q) {
    // Negative definite factors have a product, but no factorization of their own.
    if (!q.getLeft().isPositiveSemidefinite() || !p.getLeft().hasDensity()) {
      return computeGeneralTrace(p, q);
    }
    double product =
        computeSolveTrace(p.getLeft(), q.getLeft()) * computeSolveTrace(p.getRight(), q.getRight());
    // Factors on opposite scales can overflow and underflow where their product would not.
    boolean isInRange =
        !Double.isNaN(product) && (Double.isFinite(product) || !p.isPositiveDefinite());
    return isInRange ? product : computeGeneralTrace(p, q);
  }

  private static double computeGeneralTrace(CovarianceMatrix p, CovarianceMatrix q) {
    return p.isPositiveDefinite() ? computePositiveDefiniteTrace(p, q) : computeTraceByPanels(p, q);
  }

  private static double computePositiveDefiniteTrace(CovarianceMatrix p, CovarianceMatrix q) {
    TriangularMatrix lowerP = p.getFactorization().getDenseTriangle();
    TriangularMatrix lowerQ = q.getSemidefiniteFactorization().getDenseTriangle();
    if (lowerP != null && lowerQ != null) {
      return TriangularSolveNorm.sumOffDiagonalSquares(lowerP, lowerQ)
          + TriangularSolveNorm.sumDiagonalSquares(lowerP, lowerQ);
    }
    return switch (q) {
      case DiagonalCovariance _ ->
          Norms.dot(q.computeVariance(), p.getFactorization().computePrecisionDiagonal());
      case LowRankCovariance lowRank when lowRank.hasSemidefiniteForm() ->
          computePositiveDefiniteTrace(p, lowRank.getDiagonal())
              + lowRank.computeLoadingsTrace(p.getFactorization());
      case BandedCovariance bandedQ when p instanceof BandedCovariance bandedP ->
          bandedP.computeSolveTrace(bandedQ);
      case BandedCovariance bandedQ when p instanceof BandedPrecisionCovariance precisionP ->
          precisionP.getPrecision().computeProductTrace(bandedQ.getBand());
      case BandedPrecisionCovariance precisionQ
          when p instanceof BandedPrecisionCovariance precisionP ->
          precisionP.computeSolveTrace(precisionQ);
      case ToeplitzCovariance toeplitzQ when p instanceof ToeplitzCovariance toeplitzP ->
          toeplitzP.computeSolveTrace(toeplitzQ);
      case KroneckerCovariance productQ when p instanceof ShiftedKroneckerCovariance shiftedP ->
          shiftedP.computeSolveTrace(productQ, Traces::computeSolveTrace, false);
      case ShiftedKroneckerCovariance shiftedQ
          when p instanceof ShiftedKroneckerCovariance shiftedP ->
          shiftedP.computeSolveTrace(shiftedQ.getProduct(), Traces::computeSolveTrace, false)
              + computeNoiseTrace(p, shiftedQ);
      case ShiftedKroneckerCovariance shiftedQ
          when p instanceof KroneckerCovariance productP
              && shiftedQ.getProduct().hasSameFactorSizes(productP) ->
          computeShiftedKroneckerTrace(productP, shiftedQ);
      case BandedCovariance _,
          BlockDiagonalCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          GramCovariance _,
          KroneckerCovariance _,
          LowRankCovariance _,
          InverseCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ShiftedKroneckerCovariance _,
          ToeplitzCovariance _ ->
          computeTraceByPanels(p, q);
    };
  }

  /** The noise-free product may be singular by rounding, as a smooth kernel's is. */
  private static double computeShiftedKroneckerTrace(
      KroneckerCovariance p, ShiftedKroneckerCovariance q) {
    KroneckerCovariance product = q.getProduct();
    boolean isSeparable =
        p.getLeft().isPositiveDefinite()
            && product.getLeft().isPositiveSemidefinite()
            && product.getRight().isPositiveSemidefinite();
    return isSeparable
        ? computeSolveTrace(p.getLeft(), product.getLeft())
                * computeSolveTrace(p.getRight(), product.getRight())
            + computeNoiseTrace(p, q)
        : computeTraceByPanels(p, q);
  }

  /** Returns tr(P⁻¹ σ² I) for the noise of Q. */
  private static double computeNoiseTrace(CovarianceMatrix p, ShiftedKroneckerCovariance q) {
    double[] precision = p.getFactorization().computePrecisionDiagonal();
    return q.getNoiseVariance() * Norms.sumElements(precision, precision.length);
  }

  /** ‖Wp Rq‖², a panel of Rq's columns at a time. */
  private static double computeTraceByPanels(CovarianceMatrix p, CovarianceMatrix q) {
    Factorization factorizationP = p.getFactorization();
    Factorization factorizationQ = q.getSemidefiniteFactorization();
    int n = p.getDimension();
    double[] squaredNorms = new double[n];
    new PanelLoop(n, factorizationP.getCost().plusFlops(factorizationQ.getCost().flops())) {
      @Override
      protected void processPanel(
          int first, int vectorCount, double[] panel, int width, Workspace workspace) {
        double[] sums = workspace.acquire(TILE);
        setUnitVectors(first, vectorCount, n, panel, width);
        factorizationQ.unwhiten(panel, 0, width);
        if (factorizationP.isPositiveDefinite()) {
          factorizationP.computeWhitenedSquaredNorms(panel, width, sums, 0);
        } else {
          p.getSupportEvaluator()
              .computeSquaredColumnNorms(panel, width, q.getSupportEvaluator(), sums);
        }
        System.arraycopy(sums, 0, squaredNorms, first, vectorCount);
        workspace.release();
      }
    }.run();
    return Norms.sumElements(squaredNorms, n);
  }

  static double sumOverBlocks(
      BlockDiagonalCovariance q,
      BlockDiagonalCovariance p,
      ToDoubleBiFunction<CovarianceMatrix, CovarianceMatrix> term) {
    return Parallel.reduce(
        q.getBlocks().size(),
        TILE * (q.getCost().flops() + p.getCost().flops()),
        b -> term.applyAsDouble(q.getBlocks().get(b), p.getBlocks().get(b)),
        Double::sum);
  }
}
