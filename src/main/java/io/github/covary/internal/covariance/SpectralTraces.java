package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.factor.OrthogonalBasis;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * tr(P⁻¹ A P⁻¹ B) for a noisy Kronecker product P = Q diag(λ) Qᵀ. It equals wᵀ H w for w = 1 / λ
 * and H = (Qᵀ A Q) ∘ (Qᵀ B Q), and H is a Kronecker product if A and B are.
 */
public final class SpectralTraces {
  private SpectralTraces() {}

  /** P is positive definite. Returns nothing unless the structures of A and B match that of P. */
  public static OptionalDouble computeCongruenceTrace(
      ShiftedKroneckerCovariance p, CovarianceMatrix a, CovarianceMatrix b) {
    if (a instanceof ShiftedKroneckerCovariance sum) {
      OptionalDouble ofProduct = computeCongruenceTrace(p, sum.getProduct(), b);
      if (ofProduct.isEmpty()) {
        return ofProduct;
      }
      CovarianceMatrix noise =
          DiagonalCovariance.ofIsotropic(sum.getDimension(), sum.getNoiseVariance());
      return OptionalDouble.of(
          ofProduct.getAsDouble() + computeCongruenceTrace(p, noise, b).orElseThrow());
    }
    StructuredEigendecomposition eigendecomposition = p.findProductEigendecomposition();
    CovarianceMatrix hadamard =
        eigendecomposition == null || b instanceof ShiftedKroneckerCovariance
            ? null
            : createHadamardProduct(eigendecomposition, a, b);
    if (eigendecomposition == null || hadamard == null) {
      return OptionalDouble.empty();
    }
    double[] weights = Vectors.invertElements(p.computeEigenvalues(eigendecomposition));
    return OptionalDouble.of(Norms.dot(weights, hadamard.multiplyCopy(weights)));
  }

  /** Returns H, or null if it would be a dense matrix that is larger than the basis. */
  private static @Nullable CovarianceMatrix createHadamardProduct(
      StructuredEigendecomposition eigendecomposition, CovarianceMatrix a, CovarianceMatrix b) {
    if (staysDiagonal(eigendecomposition, a) || staysDiagonal(eigendecomposition, b)) {
      return DiagonalCovariance.of(
          Vectors.multiplyElements(
              rotateDiagonal(eigendecomposition, a), rotateDiagonal(eigendecomposition, b)));
    }
    if (eigendecomposition.basis() instanceof OrthogonalBasis.Dense basis) {
      PackedMatrix rotatedA = rotateMatrix(basis, a);
      PackedMatrix rotatedB = rotateMatrix(basis, b);
      return DenseCovariance.of(
          SymmetricMatrix.of(a.getDimension(), (i, j) -> rotatedA.get(i, j) * rotatedB.get(i, j)));
    }
    if (eigendecomposition.factors().isEmpty()
        || !(a instanceof KroneckerCovariance productA)
        || !(b instanceof KroneckerCovariance productB)
        || !productA.hasSameFactorSizes(productB)
        || productA.getLeft().getDimension()
            != eigendecomposition.factors().getFirst().eigenvalues().length) {
      return null;
    }
    CovarianceMatrix left =
        createHadamardProduct(
            eigendecomposition.factors().getFirst(), productA.getLeft(), productB.getLeft());
    CovarianceMatrix right =
        createHadamardProduct(
            eigendecomposition.factors().getLast(), productA.getRight(), productB.getRight());
    return left == null || right == null ? null : KroneckerCovariance.of(left, right);
  }

  private static boolean staysDiagonal(
      StructuredEigendecomposition eigendecomposition, CovarianceMatrix m) {
    return m instanceof DiagonalCovariance diagonal
        && (diagonal.isConstant()
            || eigendecomposition.basis() instanceof OrthogonalBasis.Identity);
  }

  private static double[] rotateDiagonal(
      StructuredEigendecomposition eigendecomposition, CovarianceMatrix m) {
    return staysDiagonal(eigendecomposition, m)
        ? m.computeVariance()
        : eigendecomposition.computeRotatedDiagonal(m);
  }

  /** Returns Qᵀ M Q. */
  private static PackedMatrix rotateMatrix(OrthogonalBasis.Dense basis, CovarianceMatrix m) {
    return basis
        .transposed()
        .copy()
        .mapRows(m::multiply, m.getCost().flops())
        .mapRows(basis::multiplyTransposed, basis.getCost().flops());
  }
}
