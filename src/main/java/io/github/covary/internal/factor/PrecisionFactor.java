package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.UpperTriangularMatrix;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;

/** R = L⁻ᵀ, for the Cholesky factor L of a precision matrix. */
public final class PrecisionFactor extends InvertibleFactor {
  private final SymmetricMatrix precision;
  private final TriangularMatrix lower;

  /** Lᵀ packed by rows, which is faster for a batch of densities. */
  private final Lazy<UpperTriangularMatrix> upper;

  private PrecisionFactor(SymmetricMatrix precision, TriangularMatrix lower) {
    super(OperatorCost.ofTriangular(lower.getSize()));
    this.precision = precision;
    this.lower = lower;
    upper = Lazy.of(() -> new UpperTriangularMatrix(lower));
  }

  public static FactorizationResult factorize(SymmetricMatrix precision) {
    CholeskyResult<TriangularMatrix> cholesky = Cholesky.factorize(precision);
    FactorizationFailure failure = FactorizationFailure.findInPivots(cholesky);
    return failure != null ? failure : new PrecisionFactor(precision, cholesky.getFactor());
  }

  /** Returns L. */
  public TriangularMatrix getLower() {
    return lower;
  }

  @Override
  public int getMaxPanelCount() {
    return PanelGroup.getMaxPanelCount(getDimension());
  }

  @Override
  void applyFactor(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    lower.apply(!isInverse, !isTransposed, x, offset, width);
  }

  @Override
  public void whitenUpToSign(double[] x, int offset, int width) {
    if (width == TILE) {
      upper.get().multiply(x, offset);
    } else {
      whiten(x, offset, width);
    }
  }

  @Override
  double computeLogDeterminant() {
    return -lower.computeGramLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return precision.getDiagonal();
  }
}
