package io.github.covary.internal.covariance;

import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.Lazy;

/** Σ = Λ⁻¹, stored as Λ. Unless Λ is positive definite, Σ has no entries. */
public abstract sealed class InverseCovariance extends CovarianceMatrix
    permits BandedPrecisionCovariance, PrecisionCovariance {
  private final Lazy<SymmetricMatrix> entries = Lazy.of(this::computeEntries);
  private final Lazy<double[]> variance = Lazy.of(this::computeDiagonal);

  InverseCovariance(int dimension) {
    super(dimension);
  }

  /** Returns Λ itself, in its structure. */
  public abstract CovarianceMatrix toPrecisionMatrix();

  /** Returns the inverse of the submatrix of Λ at ascending {@code indices}. */
  public abstract InverseCovariance selectConditional(int[] indices);

  /** Returns the inverse of {@code factor} Λ. */
  abstract InverseCovariance scalePrecision(double factor);

  abstract SymmetricMatrix computeEntries();

  abstract double[] computeDiagonal();

  /** Throws with the argument's {@code name} unless Λ is semidefinite up to rounding. */
  public void requireSemidefinitePrecision(String name) {
    toPrecisionMatrix().requireSemidefinite("the precision matrix of " + name);
  }

  /** A precision that is not positive definite has no inverse to factor. */
  @Override
  final FactorizationResult factorizeSemidefinite() {
    return getFactorizationResult();
  }

  @Override
  public final void multiply(double[] x, int offset, int width) {
    requirePositiveDefinite("covariance").unwhitenTransposed(x, offset, width);
    getFactorization().unwhiten(x, offset, width);
  }

  @Override
  public final boolean isCovarianceDefined() {
    return hasDensity();
  }

  @Override
  final double getEntry(int row, int column) {
    return entries.get().get(row, column);
  }

  @Override
  public final double[] computeVariance() {
    return variance.get().clone();
  }

  @Override
  public final SymmetricMatrix toSymmetric() {
    return entries.get();
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    DenseOperation.MARGINAL_OF_ROWS.requireHeap(this, indices.length);
    return isCovarianceDefined()
        ? selectMarginalFromFactor(indices)
        : DiagonalCovariance.createUndefined(indices.length);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    boolean hasPrecision = factor > 0 && factor < Double.POSITIVE_INFINITY;
    if (hasPrecision || !hasDensity()) {
      return scalePrecision(1 / factor);
    }
    DenseOperation.TIMES.requireHeap(this);
    return DenseCovariance.of(toSymmetric().scaleCopy(factor));
  }
}
