package io.github.covary.internal.gradient;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import java.util.OptionalDouble;
import java.util.function.IntFunction;

/**
 * tr(T D) for a term T of a gradient and a direction D. D is any symmetric matrix, so unlike the
 * trace in a divergence, no route may factor it.
 */
final class TermTraces {
  private TermTraces() {}

  static double computeTrace(GradientTerm term, CovarianceMatrix direction) {
    if (direction instanceof SemidefiniteView view) {
      return computeTrace(term, view.getInner());
    }
    OptionalDouble structured = term.computeStructuredTrace(direction);
    if (structured.isPresent()) {
      return structured.getAsDouble();
    }
    return switch (direction) {
      case DiagonalCovariance _ -> Norms.dot(term.computeDiagonal(), direction.computeVariance());
      case LowRankCovariance lowRank ->
          sumElements(computeLoadingsDiagonal(term::multiply, term.getCost(), lowRank))
              + computeTrace(term, lowRank.getDiagonal());
      case ShiftedKroneckerCovariance sum ->
          computeTrace(term, sum.getProduct())
              + computeTrace(
                  term, DiagonalCovariance.ofIsotropic(sum.getDimension(), sum.getNoiseVariance()));
      default -> computeGeneralTrace(term, direction);
    };
  }

  /** Forms T only if an operand is as costly as a dense matrix, and otherwise takes n vectors. */
  private static double computeGeneralTrace(GradientTerm term, CovarianceMatrix direction) {
    if (hasDenseCost(term.getCovariance()) || hasDenseCost(direction)) {
      return computeInnerProduct(toMatrixWithinHeap(term, direction), direction.toSymmetric());
    }
    return sumElements(
        PanelLoop.computeDiagonal(
            (x, offset, width) -> {
              direction.multiply(x, offset, width);
              term.multiply(x, offset, width);
            },
            term.getCost().plusFlops(direction.getCost().flops())));
  }

  static boolean hasDenseCost(CovarianceMatrix covariance) {
    return covariance.getCost().flops()
        >= OperatorCost.ofTriangular(covariance.getDimension()).flops();
  }

  static SymmetricMatrix toMatrixWithinHeap(GradientTerm term, CovarianceMatrix other) {
    DenseOperation.GRADIENT_TERM.requireHeap(term.getCovariance(), other);
    return term.toMatrix();
  }

  /** Returns tr(A B). A tile below the diagonal also stands for its mirror image. */
  private static double computeInnerProduct(SymmetricMatrix a, SymmetricMatrix b) {
    double sum = 0;
    for (int s = 0; s < a.tiles.rowPanels.length; s++) {
      double[] x = a.tiles.rowPanels[s];
      double[] y = b.tiles.rowPanels[s];
      int tile = s * Kernels.TILE * Kernels.TILE;
      sum += 2 * Norms.dot(x, y) - ScalarBlas.dot(0, x, tile, 1, y, tile, x.length - tile);
    }
    return sum;
  }

  /** Returns the diagonal of T W Wᵀ, for a symmetric map T and the signed low-rank part W Wᵀ. */
  static double[] computeLoadingsDiagonal(
      PanelMap map, OperatorCost cost, LowRankCovariance lowRank) {
    int n = lowRank.getDimension();
    double[] columns =
        VectorBatches.transposeGrids(
            lowRank.getLoadings().toRowMajor(), n, lowRank.getLoadings().getColumnCount());
    double[] diagonal =
        VectorBatches.computeOuterDiagonal(
            columns, VectorBatches.mapVectors(map, cost, columns), n);
    Kernels.getVector().scal(lowRank.getSign(), diagonal, 0, diagonal, 0, n);
    return diagonal;
  }

  /**
   * Returns the sum over the blocks' own terms, or nothing unless the direction has those blocks.
   */
  static OptionalDouble sumOverBlocks(
      BlockDiagonalCovariance blocks,
      CovarianceMatrix direction,
      IntFunction<GradientTerm> blockTerm) {
    if (!(direction instanceof BlockDiagonalCovariance parts) || !blocks.hasSameBlockSizes(parts)) {
      return OptionalDouble.empty();
    }
    return OptionalDouble.of(
        Parallel.reduce(
            parts.getBlocks().size(),
            Kernels.TILE * (blocks.getCost().flops() + parts.getCost().flops()),
            b -> computeTrace(blockTerm.apply(b), parts.getBlocks().get(b)),
            Double::sum));
  }

  /** Negative definite factors have a positive definite product, but no root of their own. */
  static boolean isSeparable(KroneckerCovariance positiveDefinite, KroneckerCovariance other) {
    return positiveDefinite.hasSameFactorSizes(other) && positiveDefinite.getLeft().hasDensity();
  }

  private static double sumElements(double[] x) {
    return Norms.sumElements(x, x.length);
  }
}
