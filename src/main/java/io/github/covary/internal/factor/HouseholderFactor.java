package io.github.covary.internal.factor;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.LqDecomposition;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import org.jspecify.annotations.Nullable;

/**
 * The low-rank factor for a tiny D: R = D^½ H diag(C, I), where D^-½ W = H [T; 0] is a QR
 * factorization and C Cᵀ = I + T Tᵀ. H separates the components inside and outside the range of W,
 * so nothing is subtracted however small D is.
 */
public final class HouseholderFactor extends LowRankFactor {
  /** Above this leverage, 1 − leverage has lost two digits. */
  private static final double MAX_LEVERAGE = 0.99;

  private final LqDecomposition basis;

  private HouseholderFactor(
      LqDecomposition basis,
      DiagonalFactor diagonalFactor,
      TriangularMatrix capacitanceFactor,
      OperatorCost cost) {
    super(diagonalFactor, capacitanceFactor, cost);
    this.basis = basis;
  }

  public static Factorization of(
      PackedMatrix loadings, DiagonalFactor diagonalFactor, OperatorCost cost) {
    LqDecomposition basis = decomposeLoadings(loadings, diagonalFactor);
    PackedMatrix upper = basis.getLower().transpose();
    TriangularMatrix capacitanceFactor =
        Triangularization.computeLowerFactor(
            upper, PackedMatrix.createDiagonal(Vectors.createFilled(upper.getRowCount(), 1)));
    return new HouseholderFactor(basis, diagonalFactor, capacitanceFactor, cost);
  }

  /**
   * Factors D + W S Wᵀ, where S is diagonal with {@code positiveCount} ones and then minus ones, so
   * that C Cᵀ = I + T S Tᵀ. Returns null unless that is positive definite beyond its rounding.
   */
  public static @Nullable Factorization ofSigned(
      PackedMatrix loadings, int positiveCount, DiagonalFactor diagonalFactor, OperatorCost cost) {
    LqDecomposition basis = decomposeLoadings(loadings, diagonalFactor);
    PackedMatrix upper = basis.getLower().transpose();
    double[] ones = Vectors.createFilled(upper.getRowCount(), 1);
    SymmetricMatrix capacitance =
        Gram.computeProduct(upper.copyColumnRange(0, positiveCount)).plusDiagonal(ones);
    capacitance.addScaled(
        -1, Gram.computeProduct(upper.copyColumnRange(positiveCount, upper.getColumnCount())));
    TriangularMatrix lower = Cholesky.factorizeInPlace(capacitance).getFactor();
    double[] scales = Vectors.sqrtElements(Vectors.add(ones, upper.computeSquaredRowNorms()));
    double tolerance = Math.sqrt(Tolerances.computeTolerance(loadings.getRowCount()));
    return lower.isInvertible() && Triangularization.hasFullNumericalRank(lower, scales, tolerance)
        ? new HouseholderFactor(basis, diagonalFactor, lower, cost)
        : null;
  }

  private static LqDecomposition decomposeLoadings(
      PackedMatrix loadings, DiagonalFactor diagonalFactor) {
    return new LqDecomposition(
        diagonalFactor.applyToRows(Factorization::whiten, loadings.transpose()));
  }

  @Override
  void applyLowRankTerm(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    if (isInverse != isTransposed) {
      basis.applyOrthogonalFactor(true, x, offset, width);
      capacitanceFactor.apply(isInverse, isTransposed, x, offset, width);
    } else {
      capacitanceFactor.apply(isInverse, isTransposed, x, offset, width);
      basis.applyOrthogonalFactor(false, x, offset, width);
    }
  }

  /** (1 − ‖q‖² + ‖C⁻¹ q‖²) / d, where q is the coordinate's row of H's first columns. */
  @Override
  double[] computeUncachedPrecisionDiagonal() {
    int n = getDimension();
    int rank = capacitanceFactor.getSize();
    PackedMatrix rangeBasis =
        PackedMatrix.createSelectionMatrix(Vectors.createRange(0, rank), n)
            .mapRows(
                (x, offset, width) -> basis.applyOrthogonalFactor(false, x, offset, width),
                getCost().flops())
            .transpose();
    double[] leverage = rangeBasis.computeSquaredRowNorms();
    double[] whitenedLeverage =
        rangeBasis
            .mapRows(capacitanceFactor::solveNegated, (double) rank * rank)
            .computeSquaredRowNorms();
    double[] result = diagonalFactor.computePrecisionDiagonal();
    for (int i = 0; i < n; i++) {
      if (leverage[i] > MAX_LEVERAGE) {
        double[] unitVector = new double[n];
        unitVector[i] = 1;
        result[i] = Norms.computeSquaredNorm(whitenCopy(unitVector), 0, n);
      } else {
        result[i] *= 1 - leverage[i] + whitenedLeverage[i];
      }
    }
    return result;
  }
}
