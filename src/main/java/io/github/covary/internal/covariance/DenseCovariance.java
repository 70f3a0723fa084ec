package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.PivotedCholesky;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.factor.TriangularFactor;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;

/** A full matrix. R is its Cholesky factor, or a pivoted one where it may be singular and is. */
public final class DenseCovariance extends CovarianceMatrix {

  private final SymmetricMatrix matrix;
  private final boolean isSemidefinite;

  /** The correlation-scale residual that counts as zero; 0 means rounding level. */
  private final double tolerance;

  /**
   * Whether the matrix was symmetric only up to subtraction residue, so is not positive definite.
   */
  private final boolean hasResidue;

  DenseCovariance(
      SymmetricMatrix matrix, boolean isSemidefinite, double tolerance, boolean hasResidue) {
    super(matrix.getSize());
    if (!(tolerance >= 0 && tolerance < 1)) {
      throw new IllegalArgumentException(
          "tolerance must be at least 0 and below 1, but is " + tolerance);
    }
    this.matrix = matrix;
    this.isSemidefinite = isSemidefinite;
    this.tolerance = tolerance + 0.0;
    this.hasResidue = hasResidue;
  }

  public static DenseCovariance of(SymmetricMatrix matrix) {
    return new DenseCovariance(matrix, false, 0, matrix.hasAsymmetricResidue());
  }

  public static DenseCovariance ofSemidefinite(SymmetricMatrix matrix, double tolerance) {
    return new DenseCovariance(matrix, true, tolerance, matrix.hasAsymmetricResidue());
  }

  private DenseCovariance withMatrix(SymmetricMatrix newMatrix) {
    return new DenseCovariance(newMatrix, isSemidefinite, tolerance, hasResidue);
  }

  double getTolerance() {
    return tolerance;
  }

  /** Returns whether a successful Cholesky factorization alone makes this positive definite. */
  public boolean isDecidedByCholesky() {
    return tolerance == 0 && !hasResidue;
  }

  @Override
  public OperatorCost getCost() {
    return OperatorCost.ofTriangular(getDimension());
  }

  @Override
  FactorizationResult computeFactorization() {
    CholeskyResult<TriangularMatrix> cholesky = Cholesky.factorize(matrix);
    FactorizationResult unpivoted = TriangularFactor.fromCholesky(cholesky);
    if (hasResidue) {
      int index = Vectors.findMaxIndex(Vectors.scale(-1, computeVariance()), getDimension());
      FactorizationResult invalid =
          unpivoted.isPositiveDefinite()
              ? new FactorizationFailure(
                  index,
                  "the variance, which is of the size of the asymmetry,",
                  matrix.get(index, index),
                  Vectors.findMax(computeVariance()))
              : unpivoted;
      return isSemidefinite ? factorizeWithResidue(getCutoff(), invalid) : invalid;
    }
    if (!isSemidefinite
        || (unpivoted instanceof Factorization triangular
            && exceedsTolerance(cholesky, triangular))) {
      return unpivoted;
    }
    return computePivotedFactorization(getCutoff(), unpivoted);
  }

  /** Returns whether every conditional variance, and so every pivot in any order, is above it. */
  private boolean exceedsTolerance(
      CholeskyResult<TriangularMatrix> cholesky, Factorization unpivoted) {
    return tolerance == 0
        || cholesky.estimateMinEigenvalue() > Tolerances.EIGENVALUE_MARGIN * tolerance
        || Vectors.findMax(
                    Vectors.multiplyElements(
                        unpivoted.computePrecisionDiagonal(), computeVariance()))
                * tolerance
            < 1;
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    if (hasResidue) {
      return withoutResidue().getSemidefiniteResult();
    }
    return isSemidefinite
        ? getFactorizationResult()
        : computePivotedFactorization(getCutoff(), getFactorizationResult());
  }

  private DenseCovariance withoutResidue() {
    return new DenseCovariance(matrix, false, 0, false);
  }

  /** Where the rank is not clear, pivots below the cutoff are variance that noise would expose. */
  @Override
  FactorizationResult factorizeUntruncated() {
    RankQuality quality = getRankQuality();
    if (quality == RankQuality.EXACT || (hasDensity() && quality == RankQuality.TRUNCATED)) {
      return getSemidefiniteResult();
    }
    FactorizationResult unpivoted = withoutResidue().getFactorizationResult();
    FactorizationResult untruncated =
        unpivoted.isPositiveDefinite()
            ? unpivoted
            : computePivotedFactorization(Tolerances.MIN_PIVOT_CUTOFF, unpivoted);
    return untruncated instanceof Factorization ? untruncated : getSemidefiniteResult();
  }

  private double getCutoff() {
    return Math.max(tolerance, Tolerances.computePivotCutoff(getDimension()));
  }

  private double getMaxViolation() {
    return tolerance == 0 ? Tolerances.DEFAULT_RESIDUAL : getCutoff();
  }

  /** Returns the pivoted factor, or {@code unpivoted} if that has full rank or there is none. */
  private FactorizationResult computePivotedFactorization(
      double cutoff, FactorizationResult unpivoted) {
    PivotedCholesky pivoted =
        PivotedCholesky.factorizeCorrelation(
            matrix, cutoff, unpivoted.isPositiveDefinite() ? getDimension() : getDimension() - 1);
    if (pivoted.getRank() < getDimension() && pivoted.getViolation() <= getMaxViolation()) {
      return new RankDeficientFactor(pivoted.createFactor(RankQuality.EXACT));
    }
    return unpivoted.isPositiveDefinite() ? unpivoted : factorizeWithResidue(cutoff, unpivoted);
  }

  private FactorizationResult factorizeWithResidue(double cutoff, FactorizationResult invalid) {
    PivotedCholesky pivoted = PivotedCholesky.factorizeWithResidue(matrix, cutoff);
    return pivoted.getViolation() <= getMaxViolation()
        ? new RankDeficientFactor(pivoted.createFactor(RankQuality.TRUNCATED))
        : invalid;
  }

  /** Returns the residual of the pivoted factor on the correlation scale. */
  double computeViolation() {
    return PivotedCholesky.factorizeCorrelation(matrix, getCutoff(), getDimension() - 1)
        .getViolation();
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return isSemidefinite
        ? this
        : new DenseCovariance(matrix, true, Tolerances.DEFAULT_RESIDUAL, hasResidue);
  }

  @Override
  public boolean allowsSingular() {
    return isSemidefinite;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    matrix.multiply(x, offset, width);
  }

  @Override
  double getEntry(int row, int column) {
    return matrix.get(row, column);
  }

  @Override
  public double[] computeVariance() {
    return matrix.getDiagonal();
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return matrix;
  }

  /** Subtraction residue is judged by the largest variance, which the submatrix may not have. */
  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    DenseCovariance submatrix = withMatrix(matrix.selectSubmatrix(indices));
    if (!Tolerances.mayBeResidue(
        Vectors.findMin(submatrix.computeVariance()), Vectors.findMax(computeVariance()))) {
      return hasResidue
          ? new DenseCovariance(submatrix.matrix, isSemidefinite, tolerance, false)
          : submatrix;
    }
    return !submatrix.isPositiveSemidefinite() && isPositiveSemidefinite()
        ? selectMarginalFromFactor(indices)
        : submatrix;
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return withMatrix(matrix.scaleCopy(factor));
  }

  @Override
  String getKind() {
    return (isSemidefinite ? "semidefinite" : "dense") + (hasResidue ? "WithResidue" : "");
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return tolerance == 0
        ? createDescriptor(List.of(), matrix.copyLowerEntries())
        : createDescriptor(List.of(), matrix.copyLowerEntries(), new double[] {tolerance});
  }
}
