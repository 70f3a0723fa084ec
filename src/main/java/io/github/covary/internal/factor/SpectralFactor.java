package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.matrix.Vectors;
import org.jspecify.annotations.Nullable;

/** R = Q S, for an orthogonal basis Q and a diagonal or block-diagonal factor S. */
public final class SpectralFactor extends Factorization implements Support {
  private final OrthogonalBasis basis;
  private final Factorization inner;

  /** Per eigenvector, the variance that S has dropped; null if S reports that itself. */
  private final double @Nullable [] droppedVariances;

  private final RankQuality quality;

  public SpectralFactor(
      OrthogonalBasis basis,
      Factorization inner,
      double @Nullable [] droppedVariances,
      RankQuality quality) {
    super(basis.getCost());
    this.basis = basis;
    this.inner = inner;
    this.droppedVariances = droppedVariances;
    this.quality = quality;
  }

  @Override
  public int getRank() {
    return inner.getRank();
  }

  @Override
  public void unwhiten(double[] x, int offset, int width) {
    inner.unwhiten(x, offset, width);
    basis.multiply(x, offset, width);
  }

  @Override
  public void unwhitenTransposed(double[] x, int offset, int width) {
    basis.multiplyTransposed(x, offset, width);
    inner.unwhitenTransposed(x, offset, width);
  }

  @Override
  public void whiten(double[] x, int offset, int width) {
    basis.multiplyTransposed(x, offset, width);
    inner.whiten(x, offset, width);
  }

  @Override
  public void whitenUpToSign(double[] x, int offset, int width) {
    basis.multiplyTransposed(x, offset, width);
    inner.whitenUpToSign(x, offset, width);
  }

  @Override
  public void whitenTransposed(double[] x, int offset, int width) {
    inner.whitenTransposed(x, offset, width);
    basis.multiply(x, offset, width);
  }

  @Override
  public void solve(double[] x, int offset, int width) {
    basis.multiplyTransposed(x, offset, width);
    inner.solve(x, offset, width);
    basis.multiply(x, offset, width);
  }

  @Override
  double computeLogDeterminant() {
    return inner.getLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return rotateVariances(inner.computePrecisionDiagonal());
  }

  private double[] rotateVariances(double[] variances) {
    double[] rotated = copyOperand(variances);
    basis.multiplySquared(rotated, 0, 1);
    return rotated;
  }

  @Override
  public @Nullable Support getSupport() {
    return isPositiveDefinite() ? null : this;
  }

  @Override
  public void project(double[] x, int offset, int width) {
    basis.multiplyTransposed(x, offset, width);
    Support.projectPart(inner, x, offset, width);
    basis.multiply(x, offset, width);
  }

  /** An orthogonal projection does not increase the norm of an error, so x is its own bound. */
  @Override
  public void projectAbsolute(double[] x, int offset, int width) {}

  @Override
  public double[] getRowErrors() {
    double[] innerErrors = Support.getRowErrors(inner);
    return Vectors.sqrtElements(
        rotateVariances(
            droppedVariances != null
                ? droppedVariances
                : Vectors.multiplyElements(innerErrors, innerErrors)));
  }

  @Override
  public RankQuality getRankQuality() {
    return quality;
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    return inner.requireSupport().getFirstDependency();
  }
}
