package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.OperatorCost;

/** R is a dense lower triangle. */
public sealed class TriangularFactor extends InvertibleFactor permits UnrolledFactor {
  private final TriangularMatrix lower;

  TriangularFactor(TriangularMatrix lower) {
    super(OperatorCost.ofTriangular(lower.getSize()));
    this.lower = lower;
  }

  /** Chooses the implementation for an invertible triangle, once for all later calls. */
  public static TriangularFactor of(TriangularMatrix lower) {
    return lower.getSize() <= ScalarBlas.MAX_UNROLLED_DIMENSION
        ? new UnrolledFactor(lower)
        : new TriangularFactor(lower);
  }

  public static FactorizationResult fromCholesky(CholeskyResult<TriangularMatrix> cholesky) {
    FactorizationFailure failure = FactorizationFailure.findInPivots(cholesky);
    return failure != null ? failure : of(cholesky.getFactor());
  }

  @Override
  public int getMaxPanelCount() {
    return PanelGroup.getMaxPanelCount(getDimension());
  }

  @Override
  final void applyFactor(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    lower.apply(isInverse, isTransposed, x, offset, width);
  }

  @Override
  public final void whitenUpToSign(double[] x, int offset, int width) {
    lower.solveNegated(x, offset, width);
  }

  @Override
  public double computeSquaredDistance(double[] x, int offset, double[] mean) {
    return lower.computeSquaredDistance(x, offset, mean);
  }

  @Override
  final double computeLogDeterminant() {
    return lower.computeGramLogDeterminant();
  }

  @Override
  public final TriangularMatrix getDenseTriangle() {
    return lower;
  }

  @Override
  public final PackedMatrix selectRows(int[] indices) {
    return lower.getMatrix().selectRows(indices);
  }

  @Override
  public final PackedMatrix toMatrix() {
    return lower.getMatrix();
  }
}
