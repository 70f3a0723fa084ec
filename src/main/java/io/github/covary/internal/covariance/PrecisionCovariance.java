package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.PrecisionFactor;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;

/** Σ = Λ⁻¹. With Λ = L Lᵀ, R is the upper triangle L⁻ᵀ, so the density needs no solve. */
public final class PrecisionCovariance extends InverseCovariance {
  private final SymmetricMatrix precision;

  public PrecisionCovariance(SymmetricMatrix precision) {
    super(precision.getSize());
    this.precision = precision;
  }

  public SymmetricMatrix getPrecision() {
    return precision;
  }

  @Override
  public OperatorCost getCost() {
    return OperatorCost.ofTriangular(getDimension());
  }

  @Override
  FactorizationResult computeFactorization() {
    return PrecisionFactor.factorize(precision);
  }

  /** L, for a positive definite Λ. */
  public TriangularMatrix getPrecisionFactor() {
    return ((PrecisionFactor) getFactorization()).getLower();
  }

  @Override
  public CovarianceMatrix toPrecisionMatrix() {
    return DenseCovariance.of(precision);
  }

  @Override
  public InverseCovariance selectConditional(int[] indices) {
    return new PrecisionCovariance(precision.selectSubmatrix(indices));
  }

  @Override
  InverseCovariance scalePrecision(double factor) {
    return new PrecisionCovariance(precision.scaleCopy(factor));
  }

  @Override
  SymmetricMatrix computeEntries() {
    return Gram.computeProduct(requirePositiveDefinite("covariance").toMatrix());
  }

  @Override
  double[] computeDiagonal() {
    return PanelLoop.computeSquaredColumnNorms(
        requirePositiveDefinite("covariance")::unwhitenTransposed, getCost());
  }

  @Override
  String getKind() {
    return "precision";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), precision.copyLowerEntries());
  }
}
