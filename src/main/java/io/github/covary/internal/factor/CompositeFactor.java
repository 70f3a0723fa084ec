package io.github.covary.internal.factor;

import io.github.covary.internal.runtime.OperatorCost;
import org.jspecify.annotations.Nullable;

/**
 * A factor whose every map is the same map of its parts, in an arrangement that the subclass
 * defines.
 */
abstract class CompositeFactor extends Factorization implements Support {
  private final int rank;

  CompositeFactor(OperatorCost cost, int rank) {
    super(cost);
    this.rank = rank;
  }

  abstract void applyToParts(PartMap<Factorization> map, double[] x, int offset, int width);

  @Override
  public final int getRank() {
    return rank;
  }

  @Override
  public final @Nullable Support getSupport() {
    return isPositiveDefinite() ? null : this;
  }

  @Override
  public final void unwhiten(double[] x, int offset, int width) {
    applyToParts(Factorization::unwhiten, x, offset, width);
  }

  @Override
  public final void unwhitenTransposed(double[] x, int offset, int width) {
    applyToParts(Factorization::unwhitenTransposed, x, offset, width);
  }

  @Override
  public final void whiten(double[] x, int offset, int width) {
    applyToParts(Factorization::whiten, x, offset, width);
  }

  @Override
  public final void whitenUpToSign(double[] x, int offset, int width) {
    applyToParts(Factorization::whitenUpToSign, x, offset, width);
  }

  @Override
  public final void whitenTransposed(double[] x, int offset, int width) {
    applyToParts(Factorization::whitenTransposed, x, offset, width);
  }

  @Override
  public final void solve(double[] x, int offset, int width) {
    applyToParts(Factorization::solve, x, offset, width);
  }

  @Override
  public final void project(double[] x, int offset, int width) {
    applyToParts(Support::projectPart, x, offset, width);
  }

  @Override
  public final void projectAbsolute(double[] x, int offset, int width) {
    applyToParts(Support::projectPartAbsolute, x, offset, width);
  }
}
