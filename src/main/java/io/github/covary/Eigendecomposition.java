package io.github.covary;

import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Σ = Σₖ λₖ qₖ qₖᵀ, as {@link Covariance#computeEigendecomposition} returns it. It is immutable:
 * each accessor returns a copy.
 *
 * @param eigenvalues the n values λₖ, in descending order
 * @param eigenvectors the n orthonormal vectors qₖ, one per point, in the same order
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out, and compared by content.
public record Eigendecomposition(double[] eigenvalues, Points eigenvectors)
    implements Serializable {
  /**
   * Copies the components, and checks only their shapes.
   *
   * @param eigenvalues n values, at least one
   * @param eigenvectors n points of dimension n
   */
  public Eigendecomposition {
    eigenvalues = Arguments.requireNonEmpty(eigenvalues, "eigenvalues").clone();
    int n = eigenvalues.length;
    Arguments.requireDimension(
        Arguments.requireNonNull(eigenvectors, "eigenvectors").dimension(), n, "eigenvectors");
    if (eigenvectors.count() != n) {
      throw new IllegalArgumentException(
          "eigenvectors must hold " + n + " points, but holds " + eigenvectors.count());
    }
    eigenvectors = copyPoints(eigenvectors);
  }

  /** {@return a copy of the eigenvalues} */
  @Override
  public double[] eigenvalues() {
    return eigenvalues.clone();
  }

  /** {@return a copy of the eigenvectors} */
  @Override
  public Points eigenvectors() {
    return copyPoints(eigenvectors);
  }

  private static Points copyPoints(Points points) {
    return Points.wrap(points.copyData(), points.dimension());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Eigendecomposition that
        && Arrays.equals(eigenvalues, that.eigenvalues)
        && eigenvectors.equals(that.eigenvectors);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(eigenvalues) + eigenvectors.hashCode();
  }

  @Override
  public String toString() {
    return "Eigendecomposition[dimension=%s, eigenvalues from %s to %s]"
        .formatted(eigenvalues.length, eigenvalues[0], eigenvalues[eigenvalues.length - 1]);
  }

  /** Reads the form that {@link #writeReplace} writes. */
  static Eigendecomposition fromSerialNumbers(int dimension, double[] numbers) {
    Arguments.requireAtLeast(1, dimension, "dimension");
    Arguments.requireLength(numbers, dimension * (dimension + 1L), "numbers");
    return new Eigendecomposition(
        Arrays.copyOf(numbers, dimension),
        Points.wrap(Arrays.copyOfRange(numbers, dimension, numbers.length), dimension));
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    int n = eigenvalues.length;
    double[] numbers = Arrays.copyOf(eigenvalues, Math.multiplyExact(n, n + 1));
    System.arraycopy(eigenvectors.data(), 0, numbers, n, n * n);
    return SerialForm.createForm("Eigendecomposition", new long[] {n}, numbers, null);
  }
}
