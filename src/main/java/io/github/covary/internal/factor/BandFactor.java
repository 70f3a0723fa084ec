package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.matrix.LowerBand;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.runtime.OperatorCost;

/** R is a banded lower triangle. */
public final class BandFactor extends InvertibleFactor {
  private final LowerBand lower;

  private BandFactor(LowerBand lower, OperatorCost cost) {
    super(cost);
    this.lower = lower;
  }

  /** Returns the cost of applying the factor of {@code matrix}. */
  public static OperatorCost estimateCost(SymmetricBand matrix) {
    // Each row depends on the previous one, and that latency exceeds its flops.
    return new OperatorCost(
        matrix.getSize(), matrix.getSize() * (8.0 * matrix.getBandwidth() + 40), false);
  }

  public static FactorizationResult fromCholesky(
      CholeskyResult<LowerBand> cholesky, OperatorCost cost) {
    FactorizationFailure failure = FactorizationFailure.findInPivots(cholesky);
    return failure != null ? failure : new BandFactor(cholesky.getFactor(), cost);
  }

  /** Returns the bands of Σ⁻¹ at {@code bandIndices}, which ascend from 0. */
  public SymmetricBand computeSelectedInverse(int... bandIndices) {
    return lower.computeSelectedInverse(bandIndices);
  }

  @Override
  void applyFactor(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    lower.apply(isInverse, isTransposed, x, offset, width);
  }

  @Override
  public void whitenUpToSign(double[] x, int offset, int width) {
    lower.solveNegated(x, offset, width);
  }

  @Override
  double computeLogDeterminant() {
    return lower.computeGramLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return computeSelectedInverse(0).copyDiagonal();
  }
}
