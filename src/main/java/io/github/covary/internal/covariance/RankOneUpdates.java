package io.github.covary.internal.covariance;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.CholeskyUpdate;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;

/** Σ ± v vᵀ. */
public final class RankOneUpdates {
  /** Up to this rank, a low-rank step is cheap at any dimension. */
  private static final int MIN_DENSE_RANK = 4;

  /** From rank n / 16, refactoring W costs more than updating a dense factor. */
  private static final int DIMENSION_PER_RANK = 16;

  /** A larger dense factor passes 64 MiB, so it replaces only a W of its own size. */
  private static final int MAX_DENSE_DIMENSION = 4096;

  private RankOneUpdates() {}

  public static CovarianceMatrix addOuterProduct(CovarianceMatrix covariance, double[] v) {
    int n = v.length;
    PackedMatrix column = PackedMatrix.of(RowMajorView.of(v, 0, n, 1));
    boolean staysLowRank =
        switch (covariance) {
          case DiagonalCovariance _ -> true;
          case LowRankCovariance lowRank ->
              !prefersDense(n, lowRank.getLoadings().getColumnCount());
          case BandedCovariance _,
              BlockDiagonalCovariance _,
              CholeskyCovariance _,
              DenseCovariance _,
              GramCovariance _,
              KroneckerCovariance _,
              InverseCovariance _,
              RankDeficientCovariance _,
              SemidefiniteView _,
              ShiftedKroneckerCovariance _,
              ToeplitzCovariance _ ->
              false;
        };
    // The form shows definiteness without the O(n k²) factorization.
    if (staysLowRank
        && ((covariance instanceof LowRankCovariance lowRank && lowRank.hasPositiveDefiniteForm())
            || covariance.isPositiveDefinite())) {
      return covariance.plus(LowRankCovariance.of(column, new double[n]));
    }
    DenseOperation.PLUS_OUTER.requireHeap(covariance);
    if (!covariance.hasDensity() && !covariance.allowsSingular()) {
      return covariance.isCovarianceDefined()
          ? DenseCovariance.of(covariance.toSymmetric().plus(Gram.computeProduct(column)))
          : covariance;
    }
    if (!covariance.isPositiveDefinite() || Vectors.findFirstNonFinite(v) >= 0) {
      return covariance.plus(new GramCovariance(column.computeSquaredRowNorms(), column));
    }
    CholeskyUpdate update =
        new CholeskyUpdate(covariance.getFactorization().toLowerFactor().copy());
    update.update(v);
    return CholeskyCovariance.ofPositiveDefinite(update.finishFactor());
  }

  private static boolean prefersDense(int n, int rank) {
    return rank >= MIN_DENSE_RANK
        && rank >= n / (n <= MAX_DENSE_DIMENSION ? DIMENSION_PER_RANK : 2);
  }

  /** Throws unless both Σ and the result are positive definite. */
  public static CovarianceMatrix subtractOuterProduct(CovarianceMatrix covariance, double[] v) {
    DenseOperation.MINUS_OUTER.requireHeap(covariance);
    TriangularMatrix lower = covariance.requirePositiveDefinite("covariance").toLowerFactor();
    double[] whitened = v.clone();
    lower.apply(true, false, whitened, 0, 1);
    // The leading minors of the result are Σ's, times 1 − ‖(L⁻¹ v)[0..i]‖².
    double determinantRatio = 1;
    for (int i = 0; i < v.length; i++) {
      determinantRatio -= whitened[i] * whitened[i];
      if (!(determinantRatio > Tolerances.computeTolerance(v.length))) {
        throw createDowndateException(i, Norms.computeSquaredNorm(whitened, 0, v.length));
      }
    }
    CholeskyUpdate update = new CholeskyUpdate(lower.copy());
    update.downdate(Math.sqrt(determinantRatio), whitened);
    return CholeskyCovariance.ofPositiveDefinite(update.finishFactor());
  }

  private static NotPositiveDefiniteException createDowndateException(
      int index, double squaredDistance) {
    String remedy =
        Double.isFinite(squaredDistance)
            ? "; v must be scaled by less than " + 1 / Math.sqrt(squaredDistance)
            : "";
    return new NotPositiveDefiniteException(
        index,
        "minusOuter(v) requires vᵀ Σ⁻¹ v < 1 by more than rounding, but it is "
            + squaredDistance
            + ", and its partial sum reaches 1 at index "
            + index
            + remedy);
  }
}
