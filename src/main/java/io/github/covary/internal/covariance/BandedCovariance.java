package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.BandCholesky;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.BandFactor;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.SingularBandFactor;
import io.github.covary.internal.matrix.BandProducts;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Zero beyond a few bands around the diagonal. R is the Cholesky factor, with the same bands. */
public final class BandedCovariance extends CovarianceMatrix {

  private final SymmetricBand band;

  public BandedCovariance(SymmetricBand band) {
    super(band.getSize());
    this.band = band;
  }

  public SymmetricBand getBand() {
    return band;
  }

  @Override
  public OperatorCost getCost() {
    return BandFactor.estimateCost(band);
  }

  @Override
  FactorizationResult computeFactorization() {
    return BandFactor.fromCholesky(BandCholesky.factorize(band), getCost());
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    if (!band.isFinite()) {
      return getFactorizationResult();
    }
    boolean canPivot = getDimension() <= ShiftedFactorization.MAX_PIVOTED_DIMENSION;
    BandCholesky.SingularBand singular = BandCholesky.factorizeSingular(band);
    if (singular != null
        && (!canPivot
            || (singular.quality() == RankQuality.EXACT
                && singular.minEigenvalue() > Tolerances.ENTRY_RESOLUTION))) {
      return new SingularBandFactor(singular, getCost());
    }
    return ShiftedFactorization.factorize(this);
  }

  /** tr(Σ⁻¹ Q) for a positive definite Σ, from only those bands of Σ⁻¹ that Q has. */
  public double computeSolveTrace(BandedCovariance q) {
    BandFactor factor = (BandFactor) getFactorization();
    return q.band.computeProductTrace(factor.computeSelectedInverse(q.band.getBandIndices()));
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    BandProducts.multiply(band, x, offset, width);
  }

  @Override
  double getEntry(int row, int column) {
    return band.getEntry(row, column);
  }

  @Override
  public double[] computeVariance() {
    return band.copyDiagonal();
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return SymmetricMatrix.of(getDimension(), band::getEntry);
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    for (int i = 1; i < indices.length; i++) {
      if (indices[i] < indices[i - 1]) {
        return StructuredMarginals.selectEntries(this, indices);
      }
    }
    return new BandedCovariance(band.selectSubmatrix(indices));
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return new BandedCovariance(band.scaleCopy(factor));
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    if (other instanceof DiagonalCovariance diagonal) {
      return new BandedCovariance(band.plusDiagonal(diagonal.computeVariance()));
    }
    return other instanceof BandedCovariance that
        ? new BandedCovariance(band.plus(that.band))
        : null;
  }

  @Override
  String getKind() {
    return "banded";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), band.toBands());
  }
}
