package io.github.covary.internal.gradient;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.covariance.SpectralTraces;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** P⁻¹ Q P⁻¹, for positive definite P and Q. Its matrix is cached, for several directions. */
final class CongruenceTerm implements GradientTerm {
  /** A difference that keeps this fraction of its operands has lost at most three digits. */
  private static final double MIN_CANCELLATION_RATIO = 1e-3;

  private final CovarianceMatrix p;
  private final CovarianceMatrix q;
  private final InverseTerm inverse;
  private final Lazy<SymmetricMatrix> matrix = Lazy.of(this::computeMatrix);

  CongruenceTerm(CovarianceMatrix p, CovarianceMatrix q) {
    this.p = p;
    this.q = q;
    inverse = new InverseTerm(p);
  }

  /** Returns P⁻¹, whose cached matrix this term uses too. */
  InverseTerm getInverse() {
    return inverse;
  }

  @Override
  public CovarianceMatrix getCovariance() {
    return p;
  }

  @Override
  public OperatorCost getCost() {
    return inverse
        .getCost()
        .plusFlops(inverse.getCost().flops() + 2 * q.getFactorization().getCost().flops());
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    inverse.multiply(x, offset, width);
    q.multiply(x, offset, width);
    inverse.multiply(x, offset, width);
  }

  @Override
  public SymmetricMatrix toMatrix() {
    return matrix.get();
  }

  private SymmetricMatrix computeMatrix() {
    return Gram.computeProduct(q.getFactorization().premultiply(inverse.toMatrix().toMatrix()));
  }

  @Override
  public double[] computeDiagonal() {
    return switch (p) {
      case DiagonalCovariance _ ->
          p.getFactorization().solveCopy(p.getFactorization().solveCopy(q.computeVariance()));
      case BlockDiagonalCovariance blocksP
          when q instanceof BlockDiagonalCovariance blocksQ && blocksP.hasSameBlockSizes(blocksQ) ->
          IntStream.range(0, blocksP.getBlocks().size())
              .mapToObj(b -> selectBlock(blocksP, blocksQ, b).computeDiagonal())
              .flatMapToDouble(Arrays::stream)
              .toArray();
      case KroneckerCovariance productP
          when q instanceof KroneckerCovariance productQ && areSeparable(productP, productQ) ->
          Vectors.computeKroneckerProduct(
              new CongruenceTerm(productP.getLeft(), productQ.getLeft()).computeDiagonal(),
              new CongruenceTerm(productP.getRight(), productQ.getRight()).computeDiagonal());
      case LowRankCovariance lowRank
          when lowRank.hasPositiveDefiniteForm()
              && (q instanceof LowRankCovariance || q instanceof DiagonalCovariance) ->
          computeLowRankDiagonal(lowRank);
      case BandedCovariance banded when BandTangent.isBanded(q) ->
          new BandTangent(banded, q, 0).computeCongruence().copyDiagonal();
      default -> computeDiagonalByColumns();
    };
  }

  /** The squared column norms of Rqᵀ P⁻¹, a factor of the term. */
  private double[] computeDiagonalByColumns() {
    Factorization factorizationQ = q.getFactorization();
    return PanelLoop.computeSquaredColumnNorms(
        (x, offset, width) -> {
          inverse.multiply(x, offset, width);
          factorizationQ.unwhitenTransposed(x, offset, width);
        },
        inverse.getCost().plusFlops(factorizationQ.getCost().flops()));
  }

  /**
   * For P = W Wᵀ + D, the term T satisfies D T = Q P⁻¹ − W Wᵀ T. The subtraction cancels in the few
   * coordinates that W alone explains, and each of those takes one vector.
   */
  private double[] computeLowRankDiagonal(LowRankCovariance lowRankP) {
    double[] minuend =
        q instanceof LowRankCovariance lowRankQ
            ? Vectors.add(
                Vectors.multiplyElements(
                    lowRankQ.getDiagonal().computeVariance(), inverse.computeDiagonal()),
                TermTraces.computeLoadingsDiagonal(inverse::multiply, inverse.getCost(), lowRankQ))
            : Vectors.multiplyElements(q.computeVariance(), inverse.computeDiagonal());
    double[] diagonal =
        Vectors.subtract(
            minuend, TermTraces.computeLoadingsDiagonal(this::multiply, getCost(), lowRankP));
    for (int i = 0; i < diagonal.length; i++) {
      double variance = lowRankP.getDiagonal().getVariance(i);
      if (diagonal[i] > MIN_CANCELLATION_RATIO * Math.abs(minuend[i])) {
        diagonal[i] /= variance;
      } else {
        double[] column = new double[diagonal.length];
        column[i] = 1;
        inverse.multiply(column, 0, 1);
        diagonal[i] = Norms.dot(column, q.multiplyCopy(column));
      }
    }
    return diagonal;
  }

  @Override
  public OptionalDouble computeStructuredTrace(CovarianceMatrix direction) {
    return switch (p) {
      case DiagonalCovariance _ when q instanceof DiagonalCovariance ->
          OptionalDouble.of(Norms.dot(computeDiagonal(), direction.computeVariance()));
      case BlockDiagonalCovariance blocksP
          when q instanceof BlockDiagonalCovariance blocksQ && blocksP.hasSameBlockSizes(blocksQ) ->
          TermTraces.sumOverBlocks(blocksP, direction, b -> selectBlock(blocksP, blocksQ, b));
      case KroneckerCovariance productP
          when q instanceof KroneckerCovariance productQ
              && direction instanceof KroneckerCovariance change
              && areSeparable(productP, productQ)
              && productP.hasSameFactorSizes(change) ->
          OptionalDouble.of(
              TermTraces.computeTrace(
                      new CongruenceTerm(productP.getLeft(), productQ.getLeft()), change.getLeft())
                  * TermTraces.computeTrace(
                      new CongruenceTerm(productP.getRight(), productQ.getRight()),
                      change.getRight()));
      case BandedCovariance banded
          when direction instanceof BandedCovariance change && BandTangent.isBanded(q) ->
          OptionalDouble.of(
              change
                  .getBand()
                  .computeProductTrace(
                      new BandTangent(banded, q, change.getBand().getBandwidth())
                          .computeCongruence()));
      case ToeplitzCovariance series
          when ToeplitzTangent.isToeplitz(q) && ToeplitzTangent.isToeplitz(direction) ->
          OptionalDouble.of(ToeplitzTangent.computeCongruenceTrace(series, q, direction));
      case ShiftedKroneckerCovariance shifted ->
          SpectralTraces.computeCongruenceTrace(shifted, q, direction);
      default -> OptionalDouble.empty();
    };
  }

  private static boolean areSeparable(KroneckerCovariance p, KroneckerCovariance q) {
    return TermTraces.isSeparable(p, q) && TermTraces.isSeparable(q, p);
  }

  private static CongruenceTerm selectBlock(
      BlockDiagonalCovariance p, BlockDiagonalCovariance q, int block) {
    return new CongruenceTerm(p.getBlocks().get(block), q.getBlocks().get(block));
  }
}
