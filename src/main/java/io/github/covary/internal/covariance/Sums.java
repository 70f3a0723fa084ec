package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import org.jspecify.annotations.Nullable;

/** The sum of two covariances. */
final class Sums {
  /** From rank n / 4, a low-rank product costs as much as a dense one. */
  private static final int DIMENSION_PER_RANK = 4;

  private Sums() {}

  static CovarianceMatrix add(CovarianceMatrix a, CovarianceMatrix b) {
    CovarianceMatrix sum = addPreservingStructure(a, b);
    if (sum == null) {
      sum = addPreservingStructure(b, a);
    }
    return sum != null ? sum : addDense(a, b);
  }

  /** Returns null if the sum does not have the structure of {@code a}. */
  static @Nullable CovarianceMatrix addPreservingStructure(CovarianceMatrix a, CovarianceMatrix b) {
    return switch (a) {
      case CholeskyCovariance _, DenseCovariance _, InverseCovariance _ -> null;
      case GramCovariance gram -> addAsLowRank(b, gram.getParts());
      case RankDeficientCovariance singular -> addAsLowRank(b, singular.getColumns());
      case DiagonalCovariance diagonal -> diagonal.plusPreservingStructure(b);
      case BandedCovariance banded -> banded.plusPreservingStructure(b);
      case ToeplitzCovariance toeplitz -> toeplitz.plusPreservingStructure(b);
      case BlockDiagonalCovariance blocks -> blocks.plusPreservingStructure(b);
      case KroneckerCovariance product -> product.plusPreservingStructure(b);
      case LowRankCovariance lowRank -> lowRank.plusPreservingStructure(b);
      case SemidefiniteView view -> view.plusPreservingStructure(b);
      case ShiftedKroneckerCovariance shifted -> shifted.plusPreservingStructure(b);
    };
  }

  /**
   * Returns M Mᵀ + b as a factor model, or null unless M is narrow and b is a positive diagonal.
   */
  private static @Nullable CovarianceMatrix addAsLowRank(
      CovarianceMatrix b, PackedMatrix... parts) {
    int rank = PackedMatrix.countColumns(parts);
    return rank > 0
            && rank <= b.getDimension() / DIMENSION_PER_RANK
            && b instanceof DiagonalCovariance
            && b.isPositiveDefinite()
        ? LowRankCovariance.of(PackedMatrix.concatenateColumns(parts), b.computeVariance())
        : null;
  }

  private static CovarianceMatrix addDense(CovarianceMatrix a, CovarianceMatrix b) {
    if (!a.isCovarianceDefined() || !b.isCovarianceDefined()) {
      return DiagonalCovariance.createUndefined(a.getDimension());
    }
    (b instanceof DiagonalCovariance ? DenseOperation.PLUS_DIAGONAL : DenseOperation.PLUS)
        .requireHeap(a, b);
    // Adding entries would round away the small eigenvalues, or the rank, that a factor represents.
    CovarianceMatrix sum = null;
    if (a.isDefinedByFactor() || b.isDefinedByFactor()) {
      sum = concatenateFactors(a, b);
    } else if (a.allowsSingular() || b.allowsSingular()) {
      sum = addTruncated(a, b);
      sum = sum != null ? sum : concatenateFactors(a, b);
    }
    return sum != null ? sum : DenseCovariance.of(addEntries(a, b));
  }

  private static SymmetricMatrix addEntries(CovarianceMatrix a, CovarianceMatrix b) {
    return b instanceof DiagonalCovariance
        ? a.toSymmetric().plusDiagonal(b.computeVariance())
        : a.toSymmetric().plus(b.toSymmetric());
  }

  /**
   * Adds the matrices as given if a factor has dropped variance. Returns null if they give no
   * density.
   */
  private static @Nullable CovarianceMatrix addTruncated(CovarianceMatrix a, CovarianceMatrix b) {
    if (a.getRankQuality().selectWorse(b.getRankQuality()) == RankQuality.EXACT) {
      return null;
    }
    CovarianceMatrix sum = null;
    if (a.getSemidefiniteResult().isPositiveDefinite()
        || b.getSemidefiniteResult().isPositiveDefinite()) {
      sum = DenseCovariance.of(addEntries(a, b));
    } else if (a instanceof DenseCovariance denseA
        && a.allowsSingular()
        && b instanceof DenseCovariance denseB
        && b.allowsSingular()) {
      sum =
          DenseCovariance.ofSemidefinite(
              addEntries(a, b), Math.max(denseA.getTolerance(), denseB.getTolerance()));
    }
    return sum != null && sum.hasDensity() ? sum : null;
  }

  /**
   * Concatenates the columns of the factors. Returns null unless both covariances are semidefinite.
   */
  private static @Nullable CovarianceMatrix concatenateFactors(
      CovarianceMatrix a, CovarianceMatrix b) {
    if (!isSemidefinite(a) || !isSemidefinite(b)) {
      return null;
    }
    boolean hasFullRank =
        isKnownPositiveDefinite(a)
            || isKnownPositiveDefinite(b)
            || (needsNoise(a) && b.getSemidefiniteResult().isPositiveDefinite())
            || (needsNoise(b) && a.getSemidefiniteResult().isPositiveDefinite());
    PackedMatrix[] partsA = getParts(a, hasFullRank);
    PackedMatrix[] partsB = getParts(b, hasFullRank);
    // A bulk copy of references calls into the collector, which takes longer than these few stores.
    PackedMatrix[] parts = new PackedMatrix[partsA.length + partsB.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = i < partsA.length ? partsA[i] : partsB[i - partsA.length];
    }
    if (hasFullRank && a.isRankDefined() && b.isRankDefined()) {
      return GramCovariance.ofPositiveDefinite(parts);
    }
    return new RankDecision(getErrors(a, hasFullRank).add(getErrors(b, hasFullRank)), parts)
        .createCovariance(() ->
            Math.max(
                a.getSemidefiniteFactorization().getRank(),
                b.getSemidefiniteFactorization().getRank()));
  }

  // A {@link GramCovariance} operand is not factored if that can be avoided: a filter adds to it
  // once per step.

  private static boolean isSemidefinite(CovarianceMatrix operand) {
    return operand instanceof GramCovariance || operand.isPositiveSemidefinite();
  }

  private static boolean isKnownPositiveDefinite(CovarianceMatrix operand) {
    return operand instanceof GramCovariance
        ? !operand.allowsSingular()
        : operand.getSemidefiniteResult().isPositiveDefinite();
  }

  private static boolean needsNoise(CovarianceMatrix operand) {
    return !(operand instanceof GramCovariance)
        && operand.getRankQuality() == RankQuality.UNRESOLVED;
  }

  private static PackedMatrix[] getParts(CovarianceMatrix operand, boolean isNoiseAdded) {
    return operand instanceof GramCovariance gram
        ? gram.getParts()
        : new PackedMatrix[] {operand.getInferenceFactorization(isNoiseAdded).toMatrix()};
  }

  private static RowErrors getErrors(CovarianceMatrix operand, boolean isNoiseAdded) {
    return operand instanceof GramCovariance gram
        ? gram.getRowErrors()
        : RowErrors.fromFactorization(operand, operand.getInferenceFactorization(isNoiseAdded));
  }
}
