package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.Operator;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.factor.SupportEvaluator;
import io.github.covary.internal.factor.TriangularFactor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable symmetric matrix Σ that may be a covariance, with one subclass per structure. */
public abstract sealed class CovarianceMatrix implements Operator
    permits BandedCovariance,
        BlockDiagonalCovariance,
        DenseCovariance,
        DiagonalCovariance,
        CholeskyCovariance,
        KroneckerCovariance,
        LowRankCovariance,
        ShiftedKroneckerCovariance,
        InverseCovariance,
        RankDeficientCovariance,
        SemidefiniteView,
        ToeplitzCovariance,
        GramCovariance {
  private final int dimension;

  private final Lazy<FactorizationResult> result =
      new Lazy<>() {
        @Override
        protected FactorizationResult computeValue() {
          return computeFactorization();
        }
      };

  private volatile @Nullable SecondaryCaches secondaryCaches;
  private int hash;

  /**
   * Values that most covariances never need, and that a filter step should not have to allocate.
   */
  private final class SecondaryCaches {
    final Lazy<FactorizationResult> semidefiniteResult =
        Lazy.of(CovarianceMatrix.this::factorizeSemidefinite);
    final Lazy<FactorizationResult> untruncatedResult =
        Lazy.of(CovarianceMatrix.this::factorizeUntruncated);
    final Lazy<SupportEvaluator> supportEvaluator =
        Lazy.of(() ->
            new SupportEvaluator(
                getSemidefiniteFactorization(), Vectors.computeStddev(computeVariance())));
    final Lazy<StructuredEigendecomposition> eigendecomposition =
        Lazy.of(() -> StructuredEigendecomposition.ofFactor(CovarianceMatrix.this, false));
    final Lazy<StructuredEigendecomposition> gradedEigendecomposition =
        Lazy.of(() -> StructuredEigendecomposition.ofFactor(CovarianceMatrix.this, true));
  }

  CovarianceMatrix(int dimension) {
    this.dimension = dimension;
  }

  public final int getDimension() {
    return dimension;
  }

  private SecondaryCaches getSecondaryCaches() {
    SecondaryCaches caches = secondaryCaches;
    if (caches == null) {
      // Nothing is computed under this lock, so it cannot be part of a cycle.
      synchronized (this) {
        caches = secondaryCaches;
        if (caches == null) {
          caches = new SecondaryCaches();
          secondaryCaches = caches;
        }
      }
    }
    return caches;
  }

  /** Factors Σ for its density. Fails if Σ is singular, unless it {@link #allowsSingular}. */
  abstract FactorizationResult computeFactorization();

  /** Factors Σ if it is semidefinite up to rounding. Called only if Σ has no density. */
  abstract FactorizationResult factorizeSemidefinite();

  /** Returns the pivoted factor of the entries, unless they do not fit the heap. */
  final FactorizationResult factorizeAsDense() {
    DenseOperation.PIVOTED_FACTOR.requireHeap(this);
    return DenseCovariance.of(toSymmetric()).getSemidefiniteResult();
  }

  /** Factors Σ without a cutoff. Called only if its factor has dropped more than rounding error. */
  FactorizationResult factorizeUntruncated() {
    return getSemidefiniteResult();
  }

  /** Returns the cached {@link #computeFactorization}. */
  public final FactorizationResult getFactorizationResult() {
    return result.get();
  }

  /** Fills the cache without its lock, for a covariance that no other thread can see yet. */
  final FactorizationResult factorizeUnsynchronized() {
    FactorizationResult computed = computeFactorization();
    result.initialize(computed);
    return computed;
  }

  final boolean isFactorized() {
    return result.isComputed();
  }

  /** Returns the factor of the density, or else the cached {@link #factorizeSemidefinite}. */
  public final FactorizationResult getSemidefiniteResult() {
    return getFactorizationResult() instanceof Factorization factorization
        ? factorization
        : getSecondaryCaches().semidefiniteResult.get();
  }

  /**
   * Returns {@link #getSemidefiniteResult} with the variance below its cutoff, unless its rank is
   * clear.
   */
  final FactorizationResult getUntruncatedResult() {
    return getRankQuality() == RankQuality.EXACT
        ? getSemidefiniteResult()
        : getSecondaryCaches().untruncatedResult.get();
  }

  public final boolean isPositiveDefinite() {
    return getFactorizationResult().isPositiveDefinite();
  }

  /** Returns whether Σ has a density, if only on its support. */
  public final boolean hasDensity() {
    return getFactorizationResult() instanceof Factorization;
  }

  /** Returns whether Σ is positive semidefinite up to rounding, so that it can be sampled. */
  public final boolean isPositiveSemidefinite() {
    return getSemidefiniteResult() instanceof Factorization;
  }

  public final RankQuality getRankQuality() {
    return Support.getRankQuality(getSemidefiniteResult());
  }

  /** Returns false if Σ is singular only by rounding, and no lower-rank model was requested. */
  public boolean isRankDefined() {
    return hasDensity() || getRankQuality() == RankQuality.EXACT;
  }

  /** Returns the factor of a Σ of full rank, or throws with the argument's {@code name}. */
  public final Factorization requirePositiveDefinite(String name) {
    if (getFactorizationResult() instanceof Factorization factorization
        && factorization.isPositiveDefinite()) {
      return factorization;
    }
    throw Diagnosis.createException(this, name, Diagnosis.Requirement.POSITIVE_DEFINITE);
  }

  /** Returns the factor of a semidefinite Σ, or throws with the argument's {@code name}. */
  public final Factorization requireSemidefinite(String name) {
    if (getSemidefiniteResult() instanceof Factorization factorization) {
      return factorization;
    }
    throw Diagnosis.createException(this, name, Diagnosis.Requirement.SEMIDEFINITE);
  }

  /** Returns the factor of the density, or throws if there is none. */
  public final Factorization getFactorization() {
    if (getFactorizationResult() instanceof Factorization factorization) {
      return factorization;
    }
    throw Diagnosis.createException(this, "covariance", Diagnosis.Requirement.DENSITY);
  }

  /** Returns the factor that sampling uses, or throws if Σ is indefinite. */
  public final Factorization getSemidefiniteFactorization() {
    return requireSemidefinite("covariance");
  }

  /**
   * Returns the factor that inference starts from, which is truncated only for a lower-rank model.
   */
  public final Factorization getInferenceFactorization(boolean isNoiseAdded) {
    boolean isUntruncated = isNoiseAdded || !hasDensity();
    return isUntruncated && getUntruncatedResult() instanceof Factorization untruncated
        ? untruncated
        : getSemidefiniteFactorization();
  }

  /**
   * Returns a copy of the factor for the caller to overwrite, or null unless it is a dense
   * triangle.
   */
  public @Nullable TriangularMatrix copyLowerFactor() {
    return getSemidefiniteResult() instanceof TriangularFactor triangular
        ? triangular.getDenseTriangle().copy()
        : null;
  }

  /** Returns the support test of {@link #getSemidefiniteFactorization}. */
  public final SupportEvaluator getSupportEvaluator() {
    return getSecondaryCaches().supportEvaluator.get();
  }

  /** Cached, so that a search over the noise or over one Kronecker factor reuses it. */
  final StructuredEigendecomposition getEigendecomposition(boolean isGraded) {
    return (isGraded
            ? getSecondaryCaches().gradedEigendecomposition
            : getSecondaryCaches().eigendecomposition)
        .get();
  }

  /** Returns Σ with a density on its support, which an indefinite Σ does not get. */
  public final CovarianceMatrix toSemidefinite() {
    return hasDensity() || !isCovarianceDefined() ? this : createSemidefinite();
  }

  /** Called only if Σ has no density. */
  CovarianceMatrix createSemidefinite() {
    return SemidefiniteView.of(this);
  }

  /** Returns whether Σ has a density even if it is singular. */
  public boolean allowsSingular() {
    return false;
  }

  /** x ← Σ x, for a panel. */
  public abstract void multiply(double[] x, int offset, int width);

  /** Returns Σ x. */
  public final double[] multiplyCopy(double[] x) {
    double[] product = copyOperand(x);
    multiply(product, 0, 1);
    return product;
  }

  /**
   * Returns false if Σ contains the inverse of a precision matrix that is not positive definite.
   */
  public boolean isCovarianceDefined() {
    return true;
  }

  abstract double getEntry(int row, int column);

  /** Returns Σ's diagonal in a new array. */
  public abstract double[] computeVariance();

  /** Returns the entries of Σ, which the caller must not modify. */
  public abstract SymmetricMatrix toSymmetric();

  public abstract CovarianceMatrix scaleCopy(double factor);

  public abstract CovarianceDescriptor toDescriptor();

  /** Returns the submatrix at distinct indices, in their order. */
  public abstract CovarianceMatrix selectMarginal(int[] indices);

  /** Keeps the small eigenvalues that entries would round away. Σ must be semidefinite. */
  final CovarianceMatrix selectMarginalFromFactor(int[] indices) {
    Factorization source = getInferenceFactorization(false);
    PackedMatrix rows = source.selectRows(indices);
    if (source.isPositiveDefinite()) {
      return GramCovariance.ofPositiveDefinite(rows);
    }
    return new RankDecision(RowErrors.fromFactorization(this, source).selectRows(indices), rows)
        .createCovariance(() -> indices.length + source.getRank() - dimension);
  }

  public final CovarianceMatrix plus(CovarianceMatrix other) {
    return Sums.add(this, other);
  }

  /** Returns whether Σ is stored as a square root, from which its entries only follow. */
  boolean isDefinedByFactor() {
    return false;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof CovarianceMatrix that
            && new CovarianceEquality().areEqual(this, that));
  }

  @Override
  public final int hashCode() {
    // Cached, so that a shared part is hashed once. Setting a bit keeps 0 for "not computed".
    int cached = hash;
    if (cached == 0) {
      cached = toDescriptor().hashCode() | Integer.MIN_VALUE;
      hash = cached;
    }
    return cached;
  }

  /** Returns the name under which this structure is stored and printed. */
  abstract String getKind();

  final CovarianceDescriptor createDescriptor(List<CovarianceMatrix> parts, double[]... numbers) {
    return new CovarianceDescriptor(getKind(), dimension, numbers, parts);
  }

  @Override
  public final String toString() {
    return getKind() + "(" + dimension + ")";
  }
}
