package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.matrix.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * The coordinate at which a covariance is not positive definite (LAPACK's {@code info}).
 *
 * @param quantity what was found there, such as "the pivot"
 * @param scale the variance that puts {@code value} on the correlation scale
 */
public record FactorizationFailure(int index, String quantity, double value, double scale)
    implements FactorizationResult {
  public FactorizationFailure(int index, String quantity, double value) {
    this(index, quantity, value, value);
  }

  /** Returns the failure of a Cholesky factorization, or null if it succeeded. */
  public static @Nullable FactorizationFailure findInPivots(CholeskyResult<?> cholesky) {
    int index = cholesky.findFailureIndex();
    return index < 0
        ? null
        : new FactorizationFailure(
            index, "the pivot", cholesky.getPivot(index), cholesky.getDiagonal(index));
  }

  /** Returns the failure at the first variance that is not finite, or null if there is none. */
  public static @Nullable FactorizationFailure findNonFinite(double[] variance) {
    int index = Vectors.findFirstNonFinite(variance);
    return index < 0 ? null : new FactorizationFailure(index, "the variance", variance[index]);
  }

  public FactorizationFailure withIndex(int newIndex) {
    return new FactorizationFailure(newIndex, quantity, value, scale);
  }

  @Override
  public boolean isPositiveDefinite() {
    return false;
  }

  @Override
  public double getLogDeterminant() {
    return Double.NaN;
  }
}
