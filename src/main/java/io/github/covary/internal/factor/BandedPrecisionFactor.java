package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.BandCholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.BandProducts;
import io.github.covary.internal.matrix.LowerBand;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.Vectors;

/** R = L⁻ᵀ, for the Cholesky factor L of a banded precision matrix. */
public final class BandedPrecisionFactor extends InvertibleFactor {
  /** Λ with half its diagonal, so that its upper triangle gives half of xᵀ Λ x. */
  private final SymmetricBand halvedPrecision;

  private final LowerBand lower;

  private BandedPrecisionFactor(SymmetricBand precision, LowerBand lower) {
    super(BandFactor.estimateCost(precision));
    halvedPrecision = precision.withDiagonal(Vectors.scale(0.5, precision.copyDiagonal()));
    this.lower = lower;
  }

  public static FactorizationResult factorize(SymmetricBand precision) {
    CholeskyResult<LowerBand> cholesky = BandCholesky.factorize(precision);
    // The rounding error of a row depends on its number of entries, and not on the dimension.
    int termCount = (int) Math.min(precision.getSize(), 2L * precision.getBandwidth() + 1);
    boolean isAboveRounding =
        cholesky.isWellConditioned()
            || cholesky.estimateMinEigenvalue() > Tolerances.computeTolerance(termCount);
    FactorizationFailure failure =
        isAboveRounding ? null : FactorizationFailure.findInPivots(cholesky);
    return failure != null ? failure : new BandedPrecisionFactor(precision, cholesky.getFactor());
  }

  /** Returns the bands of Σ at {@code bandIndices}, which ascend from 0. */
  public SymmetricBand computeCovarianceBands(int... bandIndices) {
    return lower.computeSelectedInverse(bandIndices);
  }

  @Override
  void applyFactor(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    lower.apply(!isInverse, !isTransposed, x, offset, width);
  }

  /**
   * Computes xᵀ Λ x without L, which fills the bands that are zero in Λ. The cancellation is no
   * worse than the backward error of L.
   */
  @Override
  public void computeWhitenedSquaredNorms(double[] x, int width, double[] sums, int sumsOffset) {
    BandProducts.computeUpperForms(halvedPrecision, x, width, sums, sumsOffset);
    // The sum is negative only if a term overflowed to −∞, or if it is within its rounding error.
    for (int l = sumsOffset; l < sumsOffset + width; l++) {
      sums[l] = 2 * Math.abs(sums[l]);
    }
  }

  @Override
  double computeLogDeterminant() {
    return -lower.computeGramLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return Vectors.scale(2, halvedPrecision.copyDiagonal());
  }
}
