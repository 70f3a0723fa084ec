package io.github.covary.internal.factor;

import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;

/** R = D^½ M, where M has the determinant of a small triangle C. */
abstract class LowRankFactor extends InvertibleFactor {
  /** D^½. */
  final DiagonalFactor diagonalFactor;

  /** C. */
  final TriangularMatrix capacitanceFactor;

  private final Lazy<double[]> precisionDiagonal = Lazy.of(this::computeUncachedPrecisionDiagonal);

  LowRankFactor(
      DiagonalFactor diagonalFactor, TriangularMatrix capacitanceFactor, OperatorCost cost) {
    super(cost);
    this.diagonalFactor = diagonalFactor;
    this.capacitanceFactor = capacitanceFactor;
  }

  /** x ← M⁻¹ x, M⁻ᵀ x, M x or Mᵀ x. */
  abstract void applyLowRankTerm(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width);

  abstract double[] computeUncachedPrecisionDiagonal();

  @Override
  final void applyFactor(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {

    if (isInverse != isTransposed) {
      applyDiagonal(isInverse, x, offset, width);
    }
    applyLowRankTerm(isInverse, isTransposed, x, offset, width);
    if (isInverse == isTransposed) {
      applyDiagonal(isInverse, x, offset, width);
    }
  }

  @Override
  final double computeLogDeterminant() {
    return diagonalFactor.getLogDeterminant() + capacitanceFactor.computeGramLogDeterminant();
  }

  @Override
  public final double[] computePrecisionDiagonal() {
    return precisionDiagonal.get().clone();
  }

  private void applyDiagonal(boolean isInverse, double[] x, int offset, int width) {
    if (isInverse) {
      diagonalFactor.whiten(x, offset, width);
    } else {
      diagonalFactor.unwhiten(x, offset, width);
    }
  }
}
