package io.github.covary.internal.factor;

import io.github.covary.internal.runtime.OperatorCost;
import org.jspecify.annotations.Nullable;

/** A factor of full rank, whose maps all follow from R, its inverse and their transposes. */
abstract class InvertibleFactor extends Factorization {
  InvertibleFactor(OperatorCost cost) {
    super(cost);
  }

  /** x ← R⁻¹ x, R⁻ᵀ x, R x or Rᵀ x. */
  abstract void applyFactor(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width);

  @Override
  public final int getRank() {
    return getDimension();
  }

  @Override
  public final boolean isPositiveDefinite() {
    return true;
  }

  @Override
  public final @Nullable Support getSupport() {
    return null;
  }

  @Override
  public final void unwhiten(double[] x, int offset, int width) {
    applyFactor(false, false, x, offset, width);
  }

  @Override
  public final void unwhitenTransposed(double[] x, int offset, int width) {
    applyFactor(false, true, x, offset, width);
  }

  @Override
  public final void whiten(double[] x, int offset, int width) {
    applyFactor(true, false, x, offset, width);
  }

  @Override
  public final void whitenTransposed(double[] x, int offset, int width) {
    applyFactor(true, true, x, offset, width);
  }

  @Override
  public final void solve(double[] x, int offset, int width) {
    applyFactor(true, false, x, offset, width);
    applyFactor(true, true, x, offset, width);
  }
}
