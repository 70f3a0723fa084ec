package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.decomposition.SymmetricEigendecomposition;
import io.github.covary.internal.factor.KroneckerOperator;
import io.github.covary.internal.factor.OrthogonalBasis;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Parallel;
import java.util.List;

/**
 * Σ = Q diag(values) Qᵀ, where Q keeps any Kronecker or diagonal structure.
 *
 * @param basis Q
 * @param errorScales per eigenvector q, the sum of qᵢ² Σᵢᵢ, to which its eigenvalue's error is
 *     relative
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record StructuredEigendecomposition(
    OrthogonalBasis basis,
    double[] eigenvalues,
    double[] errorScales,
    List<StructuredEigendecomposition> factors) {
  /**
   * The tridiagonal route is used while its errors are at most this many times those of Cholesky.
   */
  private static final double MAX_ERROR_RATIO = 0x1p12;

  /** Per p², the peak heap use of decomposing a p × p factor by either route. */
  private static final double PEAK_PER_ENTRY = 4.6;

  /** The doubles that {@link #ofProduct} needs for the factors' eigendecompositions. */
  @SuppressWarnings("ReferenceEquality") // One object is decomposed once.
  static double estimatePeak(CovarianceMatrix covariance) {
    if (covariance instanceof KroneckerCovariance product) {
      return estimatePeak(product.getLeft())
          + (product.getLeft() == product.getRight() ? 0 : estimatePeak(product.getRight()));
    }
    int n = covariance.getDimension();
    return covariance instanceof DiagonalCovariance
        ? 0
        : AllocationLimits.addPanelOverhead(PEAK_PER_ENTRY * n * n, n);
  }

  static StructuredEigendecomposition ofFactor(CovarianceMatrix factor, boolean isGraded) {
    int n = factor.getDimension();
    if (factor instanceof DiagonalCovariance) {
      double[] variance = factor.computeVariance();
      return new StructuredEigendecomposition(
          new OrthogonalBasis.Identity(factor.getCost()), variance, variance, List.of());
    }
    SymmetricMatrix matrix = factor.toSymmetric();
    if (!matrix.isFinite()) {
      double[] undefined = Vectors.createFilled(n, Double.NaN);
      return new StructuredEigendecomposition(
          new OrthogonalBasis.Identity(factor.getCost()), undefined, undefined, List.of());
    }
    SymmetricEigendecomposition decomposition =
        isGraded
            ? SymmetricEigendecomposition.decomposeGraded(matrix)
            : SymmetricEigendecomposition.decompose(matrix);
    OrthogonalBasis.Dense basis = new OrthogonalBasis.Dense(decomposition.eigenvectors());
    double[] errorScales = new double[n];
    basis.squared().addTransposedProduct(matrix.getDiagonal(), 0, errorScales, 0, 1);
    return new StructuredEigendecomposition(
        basis, decomposition.eigenvalues(), errorScales, List.of());
  }

  /**
   * For a possibly nested product, as accurate as a Cholesky factor once noise I is added.
   *
   * @param relativeNoise the noise over the product's largest variance
   */
  static StructuredEigendecomposition ofProduct(CovarianceMatrix covariance, double relativeNoise) {
    if (!(covariance instanceof KroneckerCovariance product)) {
      return covariance.getEigendecomposition(isGraded(covariance, relativeNoise));
    }
    decomposeConcurrently(product.getLeft(), product.getRight(), relativeNoise);
    StructuredEigendecomposition left = ofProduct(product.getLeft(), relativeNoise);
    StructuredEigendecomposition right = ofProduct(product.getRight(), relativeNoise);
    return new StructuredEigendecomposition(
        new OrthogonalBasis.Kronecker(new KroneckerOperator<>(left.basis, right.basis)),
        Vectors.computeKroneckerProduct(left.eigenvalues, right.eigenvalues),
        Vectors.computeKroneckerProduct(left.errorScales, right.errorScales),
        List.of(left, right));
  }

  /** Whether an error of ε times the largest variance is too large for the smallest plus noise. */
  private static boolean isGraded(CovarianceMatrix factor, double relativeNoise) {
    if (factor instanceof DiagonalCovariance) {
      return false;
    }
    double min = Double.POSITIVE_INFINITY;
    double max = 0;
    for (double variance : factor.computeVariance()) {
      // A zero row of a semidefinite matrix stays exactly zero.
      min = variance == 0 ? min : Math.min(min, Math.abs(variance));
      max = Math.max(max, Math.abs(variance));
    }
    return MAX_ERROR_RATIO * (min / max + Math.max(0, relativeNoise)) < 1;
  }

  /**
   * Fills both factors' caches, since much of a decomposition is serial. The calling thread takes
   * the larger factor, so that the worker can join its parallel loops afterwards.
   */
  private static void decomposeConcurrently(
      CovarianceMatrix a, CovarianceMatrix b, double relativeNoise) {
    List<CovarianceMatrix> largestFirst =
        a.getDimension() < b.getDimension() ? List.of(b, a) : List.of(a, b);
    if (!(a instanceof KroneckerCovariance || b instanceof KroneckerCovariance)
        && Parallel.shouldFork(
            SymmetricEigendecomposition.estimateFlops(largestFirst.getLast().getDimension()))) {
      Parallel.runEach(
          2,
          (from, to) ->
              largestFirst.subList(from, to).forEach(factor -> ofProduct(factor, relativeNoise)));
    }
  }

  /** The diagonal of Qᵀ A Q, factor by factor where A is a product of the same sizes. */
  double[] computeRotatedDiagonal(CovarianceMatrix a) {
    if (a instanceof KroneckerCovariance product
        && !factors.isEmpty()
        && factors.get(0).eigenvalues.length == product.getLeft().getDimension()) {
      return Vectors.computeKroneckerProduct(
          factors.get(0).computeRotatedDiagonal(product.getLeft()),
          factors.get(1).computeRotatedDiagonal(product.getRight()));
    }
    if (basis instanceof OrthogonalBasis.Identity) {
      return a.computeVariance();
    }
    return PanelLoop.computeDiagonal(
        (x, offset, width) -> {
          basis.multiply(x, offset, width);
          a.multiply(x, offset, width);
          basis.multiplyTransposed(x, offset, width);
        },
        basis.getCost().plusFlops(basis.getCost().flops() + a.getCost().flops()));
  }
}
