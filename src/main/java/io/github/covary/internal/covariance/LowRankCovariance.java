package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.factor.DiagonalFactor;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.HouseholderFactor;
import io.github.covary.internal.factor.PotterFactor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Σ = W Wᵀ + D, for a diagonal D. If D is positive, R is a {@link PotterFactor} or a {@link
 * HouseholderFactor}; see {@link LowRankFactorizations} for the other cases.
 */
public final class LowRankCovariance extends CovarianceMatrix {
  private final PackedMatrix loadings;
  private final DiagonalCovariance diagonal;

  /** −1 after scaling by a negative number, which W alone cannot express; otherwise 1. */
  private final double sign;

  private final Lazy<double[]> squaredRowNorms;

  LowRankCovariance(PackedMatrix loadings, DiagonalCovariance diagonal, double sign) {
    super(loadings.getRowCount());
    this.loadings = loadings;
    this.diagonal = diagonal;
    this.sign = sign;
    squaredRowNorms = Lazy.of(loadings::computeSquaredRowNorms);
  }

  /** Takes ownership of both arguments. */
  public static LowRankCovariance of(PackedMatrix loadings, double[] diagonal) {
    return new LowRankCovariance(loadings, DiagonalCovariance.of(diagonal), 1);
  }

  /** W, which the caller must not modify. */
  public PackedMatrix getLoadings() {
    return loadings;
  }

  /** Returns the factor of W Wᵀ, 1 or −1. */
  public double getSign() {
    return sign;
  }

  public DiagonalCovariance getDiagonal() {
    return diagonal;
  }

  /** Returns whether Σ is W Wᵀ + D with a positive D, which makes it positive definite. */
  public boolean hasPositiveDefiniteForm() {
    return sign > 0
        && diagonal.hasDensity()
        && Vectors.findFirstNonFinite(squaredRowNorms.get()) < 0;
  }

  /** Returns whether Σ is W Wᵀ + D, where D may have zeros but no negative entry. */
  public boolean hasSemidefiniteForm() {
    return sign > 0 && Arrays.stream(diagonal.computeVariance()).allMatch(entry -> entry >= 0);
  }

  /** tr(P⁻¹ W Wᵀ), for a positive definite P. */
  public double computeLoadingsTrace(Factorization p) {
    return p.computeWhitenedFrobeniusSquared(loadings, squaredRowNorms.get());
  }

  @Override
  public OperatorCost getCost() {
    return new OperatorCost(
        getDimension(), getDimension() * (4.0 * loadings.getColumnCount() + 8), false);
  }

  @Override
  FactorizationResult computeFactorization() {
    if (sign > 0 && diagonal.getFactorizationResult() instanceof DiagonalFactor diagonalFactor) {
      Factorization potterFactor =
          loadings.getColumnCount() <= getDimension()
              ? PotterFactor.of(loadings, diagonalFactor, getCost())
              : null;
      if (potterFactor != null) {
        return potterFactor;
      }
      FactorizationFailure failure = FactorizationFailure.findNonFinite(computeVariance());
      return failure != null ? failure : HouseholderFactor.of(loadings, diagonalFactor, getCost());
    }
    FactorizationResult result = factorizeGeneral(diagonal.computeVariance());
    return result instanceof Factorization singular && !singular.isPositiveDefinite()
        ? singular.requireSupport().getFirstDependency()
        : result;
  }

  /**
   * Factors Σ with another diagonal. The result can be singular only if neither term is negative.
   */
  private FactorizationResult factorizeGeneral(double[] entries) {
    double[] variance = Vectors.addScaled(entries, sign, squaredRowNorms.get());
    FactorizationFailure failure = FactorizationFailure.findNonFinite(variance);
    if (failure != null) {
      return failure;
    }
    return sign > 0 && Arrays.stream(entries).min().orElseThrow() == 0
        ? LowRankFactorizations.factorizeWithZeros(loadings, entries)
        : LowRankFactorizations.factorizeSigned(loadings, sign, entries, variance, getCost());
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    double[] entries = diagonal.computeVariance();
    double[] allowances = Tolerances.computeDiagonalAllowances(computeVariance());
    double residue = Tolerances.SUBTRACTION_RESIDUE * Vectors.findMax(computeVariance());
    if (sign > 0 && Arrays.stream(entries).allMatch(entry -> entry >= -residue)) {
      return factorizeGeneral(Arrays.stream(entries).map(entry -> Math.max(0, entry)).toArray());
    }
    // Terms that cancel to a singular matrix have no structured factor.
    return factorizeGeneral(Vectors.add(entries, allowances)) instanceof Factorization
        ? factorizeAsDense()
        : getFactorizationResult();
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    int length = getDimension() * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = workspace.acquire(length);
    System.arraycopy(x, offset, product, 0, length);
    diagonal.multiply(product, 0, width);
    loadings.addGramProduct(sign, x, offset, product, width);
    System.arraycopy(product, 0, x, offset, length);
    workspace.release();
  }

  @Override
  double getEntry(int row, int column) {
    return sign * loadings.computeRowDotProduct(row, column) + diagonal.getEntry(row, column);
  }

  @Override
  public double[] computeVariance() {
    return Vectors.addScaled(diagonal.computeVariance(), sign, squaredRowNorms.get());
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    SymmetricMatrix outer = Gram.computeProduct(loadings);
    return (sign > 0 ? outer : outer.scaleCopy(sign)).plusDiagonal(diagonal.computeVariance());
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    return new LowRankCovariance(
        loadings.selectRows(indices), diagonal.selectMarginal(indices), sign);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    DiagonalCovariance scaled =
        DiagonalCovariance.of(Vectors.scale(factor, diagonal.computeVariance()));
    return new LowRankCovariance(
        loadings.scaleCopy(Math.sqrt(Math.abs(factor))), scaled, factor < 0 ? -sign : sign);
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    if (other instanceof DiagonalCovariance addend) {
      return new LowRankCovariance(loadings, addToDiagonal(addend), sign);
    }
    return other instanceof LowRankCovariance that && that.sign == sign
        ? new LowRankCovariance(
            compressColumns(PackedMatrix.concatenateColumns(loadings, that.loadings)),
            addToDiagonal(that.diagonal),
            sign)
        : null;
  }

  /** At most 2 n columns, so that repeated sums stay bounded. */
  private static PackedMatrix compressColumns(PackedMatrix loadings) {
    return loadings.getColumnCount() > 2L * loadings.getRowCount()
        ? Triangularization.computeTrapezoidalFactor(loadings)
        : loadings;
  }

  private DiagonalCovariance addToDiagonal(DiagonalCovariance addend) {
    return DiagonalCovariance.of(Vectors.add(diagonal.computeVariance(), addend.computeVariance()));
  }

  @Override
  String getKind() {
    return "lowRankPlusDiagonal";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(
        List.of(), loadings.toRowMajor(), diagonal.computeVariance(), new double[] {sign});
  }
}
