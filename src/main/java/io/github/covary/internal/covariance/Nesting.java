package io.github.covary.internal.covariance;

import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bounds the depth of nested structures, which every operation traverses recursively. */
public final class Nesting {
  /** Every operation, serialization included, handles this depth on a 512 KiB stack. */
  private static final int MAX_DEPTH = 128;

  /** Beyond this depth, nested blocks are flattened and 1 × 1 Kronecker factors are merged. */
  static final int MAX_UNSIMPLIFIED_DEPTH = 16;

  private Nesting() {}

  /** Returns diag(blocks), or throws if it would exceed the depth limit. */
  public static CovarianceMatrix createBlockDiagonal(List<CovarianceMatrix> blocks) {
    return requireDepthWithinLimit("blockDiagonal", BlockDiagonalCovariance.of(blocks));
  }

  /** Returns left ⊗ right, or throws if it would exceed the depth limit. */
  public static CovarianceMatrix createKronecker(CovarianceMatrix left, CovarianceMatrix right) {
    return requireDepthWithinLimit("kronecker", KroneckerCovariance.of(left, right));
  }

  /** Returns the result of a public factory. Stored structures are exempt, so that they open. */
  public static CovarianceMatrix requireDepthWithinLimit(
      String operation, CovarianceMatrix covariance) {
    if (getDepth(covariance) > MAX_DEPTH) {
      throw new IllegalArgumentException(
          operation
              + " would nest covariances "
              + getDepth(covariance)
              + " levels deep, but the limit is "
              + MAX_DEPTH
              + "; pass all blocks to one blockDiagonal call, and use times for a 1 x 1 factor");
    }
    return covariance;
  }

  static int getDepth(CovarianceMatrix covariance) {
    return switch (covariance) {
      case KroneckerCovariance product -> product.getDepth();
      case BlockDiagonalCovariance blocks -> blocks.getDepth();
      case ShiftedKroneckerCovariance sum -> 1 + sum.getProduct().getDepth();
      case SemidefiniteView view -> 1 + getDepth(view.getInner());
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          GramCovariance _,
          LowRankCovariance _,
          InverseCovariance _,
          RankDeficientCovariance _,
          ToeplitzCovariance _ ->
          0;
    };
  }

  /**
   * Two 1 × 1 factors add their depths: their dimension does not bound the cost of traversing them,
   * which doubles with each level of kronecker(c, c).
   */
  static int getProductDepth(CovarianceMatrix left, CovarianceMatrix right) {
    long depth =
        left.getDimension() == 1 && right.getDimension() == 1
            ? (long) getDepth(left) + getDepth(right)
            : Math.max(getDepth(left), getDepth(right));
    return Math.clamp(depth + 1, 0, Integer.MAX_VALUE / 2);
  }

  /** Returns left ⊗ right with two of its 1 × 1 factors merged, or null if none can be. */
  static @Nullable KroneckerCovariance mergeScalarFactors(
      CovarianceMatrix left, CovarianceMatrix right) {
    if (left.getDimension() == 1 && right.getDimension() == 1) {
      CovarianceMatrix merged = multiplyScalars(left, right);
      if (merged != null) {
        return KroneckerCovariance.of(merged, DiagonalCovariance.ofIsotropic(1, 1));
      }
    }
    KroneckerCovariance product = mergeScalarInto(left, right);
    return product != null ? product : mergeScalarInto(right, left);
  }

  private static @Nullable KroneckerCovariance mergeScalarInto(
      CovarianceMatrix target, CovarianceMatrix scalar) {
    if (scalar.getDimension() != 1 || !(target instanceof KroneckerCovariance product)) {
      return null;
    }
    CovarianceMatrix merged = multiplyScalars(product.getRight(), scalar);
    if (merged != null) {
      return KroneckerCovariance.of(product.getLeft(), merged);
    }
    merged = multiplyScalars(product.getLeft(), scalar);
    return merged == null ? null : KroneckerCovariance.of(product.getRight(), merged);
  }

  /**
   * An unnested a ⊗ b with the same factor, or null unless a is 1 × 1 and the product is in range.
   */
  private static @Nullable CovarianceMatrix multiplyScalars(
      CovarianceMatrix a, CovarianceMatrix b) {
    if (a.getDimension() != 1) {
      return null;
    }
    if (!a.isCovarianceDefined() || !b.isCovarianceDefined()) {
      return new PrecisionCovariance(SymmetricMatrix.createZeros(1));
    }
    double first = a.getEntry(0, 0);
    double second = b.getEntry(0, 0);
    double[] variance = {first * second};
    boolean isPositiveDefinite = a.isPositiveDefinite() && b.isPositiveDefinite();
    if ((isPositiveDefinite || (isNormal(first) && isNormal(second))) && !isNormal(variance[0])) {
      return null;
    }
    if (isPositiveDefinite
        && a.getFactorization().unwhitenCopy(b.getFactorization().unwhitenCopy(new double[] {1}))[0]
            < 0) {
      return new CholeskyCovariance(
          TriangularMatrix.of(1, (row, column) -> -Math.sqrt(variance[0])));
    }
    return a.hasDensity() && b.hasDensity()
        ? DiagonalCovariance.ofSemidefinite(variance)
        : DiagonalCovariance.of(variance);
  }

  private static boolean isNormal(double value) {
    return Double.isFinite(value) && Math.abs(value) >= Double.MIN_NORMAL;
  }
}
