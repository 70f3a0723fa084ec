package io.github.covary.internal.gradient;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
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
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.OptionalDouble;

/** Σ⁻¹. Its matrix is cached, for both gradients of a divergence and for several directions. */
final class InverseTerm implements GradientTerm {
  private final CovarianceMatrix covariance;
  private final Factorization factorization;
  private final Lazy<SymmetricMatrix> matrix = Lazy.of(this::computeMatrix);

  /** The covariance is positive definite. */
  InverseTerm(CovarianceMatrix covariance) {
    this.covariance = covariance;
    factorization = covariance.getFactorization();
  }

  @Override
  public CovarianceMatrix getCovariance() {
    return covariance;
  }

  @Override
  public OperatorCost getCost() {
    return factorization.getCost().plusFlops(factorization.getCost().flops());
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    factorization.solve(x, offset, width);
  }

  @Override
  public void multiplyTrailing(int first, double[] x, int width) {
    TriangularMatrix lower = factorization.getDenseTriangle();
    if (lower == null) {
      multiply(x, 0, width);
    } else {
      lower.solveTrailingGram(first, x, width);
    }
  }

  @Override
  public double[] computeDiagonal() {
    return factorization.computePrecisionDiagonal();
  }

  @Override
  public SymmetricMatrix toMatrix() {
    return matrix.get();
  }

  private SymmetricMatrix computeMatrix() {
    if (covariance instanceof InverseCovariance inverse) {
      return inverse.toPrecisionMatrix().toSymmetric();
    }
    return Gram.computeProduct(
        factorization.applyToRows(
            Factorization::whitenUpToSign, PackedMatrix.createIdentity(covariance.getDimension())));
  }

  @Override
  public OptionalDouble computeStructuredTrace(CovarianceMatrix direction) {
    return switch (covariance) {
      case DiagonalCovariance diagonal
          when diagonal.isIsotropic()
              && direction instanceof DiagonalCovariance change
              && change.isIsotropic() ->
          OptionalDouble.of(diagonal.computeSolveTrace(change));
      case DiagonalCovariance _ ->
          OptionalDouble.of(Norms.dot(computeDiagonal(), direction.computeVariance()));
      case BandedCovariance banded when direction instanceof BandedCovariance change ->
          OptionalDouble.of(banded.computeSolveTrace(change));
      case BandedPrecisionCovariance field
          when direction instanceof BandedPrecisionCovariance change ->
          OptionalDouble.of(field.computeSolveTrace(change));
      case BandedPrecisionCovariance field when direction instanceof BandedCovariance change ->
          OptionalDouble.of(field.getPrecision().computeProductTrace(change.getBand()));
      case ToeplitzCovariance series when direction instanceof ToeplitzCovariance change ->
          OptionalDouble.of(series.computeSolveTrace(change));
      case BlockDiagonalCovariance blocks ->
          TermTraces.sumOverBlocks(
              blocks, direction, b -> new InverseTerm(blocks.getBlocks().get(b)));
      case KroneckerCovariance product
          when direction instanceof KroneckerCovariance change
              && TermTraces.isSeparable(product, change) ->
          OptionalDouble.of(
              computeSolveTrace(product.getLeft(), change.getLeft())
                  * computeSolveTrace(product.getRight(), change.getRight()));
      case ShiftedKroneckerCovariance shifted
          when direction instanceof KroneckerCovariance change ->
          OptionalDouble.of(
              shifted.computeSolveTrace(change, InverseTerm::computeSolveTrace, true));
      case BandedCovariance _,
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
          OptionalDouble.empty();
    };
  }

  private static double computeSolveTrace(CovarianceMatrix part, CovarianceMatrix direction) {
    return TermTraces.computeTrace(new InverseTerm(part), direction);
  }
}
