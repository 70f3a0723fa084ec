package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.factor.BandFactor;
import io.github.covary.internal.factor.BandedPrecisionFactor;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;

/** Σ = Λ⁻¹ for a banded Λ = L Lᵀ: a Markov chain or field. R is L⁻ᵀ. */
public final class BandedPrecisionCovariance extends InverseCovariance {
  private final SymmetricBand precision;

  public BandedPrecisionCovariance(SymmetricBand precision) {
    super(precision.getSize());
    this.precision = precision;
  }

  public SymmetricBand getPrecision() {
    return precision;
  }

  @Override
  public OperatorCost getCost() {
    return BandFactor.estimateCost(precision);
  }

  @Override
  FactorizationResult computeFactorization() {
    return BandedPrecisionFactor.factorize(precision);
  }

  @Override
  public CovarianceMatrix toPrecisionMatrix() {
    return new BandedCovariance(precision);
  }

  /** One shifted factorization nearly always decides, at a fraction of the general test's cost. */
  @Override
  public void requireSemidefinitePrecision(String name) {
    if (!ShiftedFactorization.factorizeShifted(toPrecisionMatrix(), 1).isPositiveDefinite()) {
      super.requireSemidefinitePrecision(name);
    }
  }

  @Override
  public InverseCovariance selectConditional(int[] indices) {
    return new BandedPrecisionCovariance(precision.selectSubmatrix(indices));
  }

  @Override
  InverseCovariance scalePrecision(double factor) {
    return new BandedPrecisionCovariance(precision.scaleCopy(factor));
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return factor == 0 && hasDensity()
        ? DiagonalCovariance.ofIsotropic(getDimension(), 0)
        : super.scaleCopy(factor);
  }

  /** The entries take O(m²) memory for m indices, and the rows of R take O(m n). */
  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    if (isCovarianceDefined()) {
      // One panel of rows of R takes one solve, where entries take two.
      CovarianceMatrix dense =
          indices.length <= Kernels.TILE && getCost().fitsInPanel()
              ? DenseCovariance.of(Gram.computeProduct(getFactorization().selectRows(indices)))
              : StructuredMarginals.selectEntries(this, indices);
      if (StructuredMarginals.isWellConditioned(dense)) {
        return dense;
      }
    }
    return super.selectMarginal(indices);
  }

  @Override
  SymmetricMatrix computeEntries() {
    return StructuredMarginals.computeEntriesByProducts(
        this, Vectors.createRange(0, getDimension()));
  }

  @Override
  double[] computeDiagonal() {
    return computeCovarianceBands(0).copyDiagonal();
  }

  /** Returns the bands of a positive definite Σ at {@code bandIndices}, which ascend from 0. */
  public SymmetricBand computeCovarianceBands(int... bandIndices) {
    return ((BandedPrecisionFactor) requirePositiveDefinite("covariance"))
        .computeCovarianceBands(bandIndices);
  }

  /** Returns tr(Σ⁻¹ Q), from only those bands of Q that Λ has. */
  public double computeSolveTrace(BandedPrecisionCovariance q) {
    return precision.computeProductTrace(q.computeCovarianceBands(precision.getBandIndices()));
  }

  @Override
  String getKind() {
    return "bandedPrecision";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), precision.toBands());
  }
}
