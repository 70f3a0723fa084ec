package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.TriangularFactor;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;

/** Σ = L Lᵀ. R is L as given, and its rank is tested without forming Σ. */
public final class CholeskyCovariance extends CovarianceMatrix {
  private final TriangularMatrix lower;
  private final double[] variance;

  public CholeskyCovariance(TriangularMatrix lower) {
    super(lower.getSize());
    this.lower = lower;
    variance = lower.getMatrix().computeSquaredRowNorms();
  }

  /** For a computed factor of full rank, whose rank is not decided again. */
  public static CovarianceMatrix ofPositiveDefinite(TriangularMatrix lower) {
    CholeskyCovariance covariance = new CholeskyCovariance(lower);
    return covariance.factorizeUnsynchronized().isPositiveDefinite()
        ? covariance
        : new GramCovariance(null, lower.getMatrix());
  }

  @Override
  public OperatorCost getCost() {
    return OperatorCost.ofTriangular(getDimension());
  }

  @Override
  FactorizationResult computeFactorization() {
    int row = lower.findFirstSingularRow(variance, Tolerances.computeTolerance(getDimension()));
    if (row < 0) {
      return TriangularFactor.of(lower);
    }
    double[] entries = lower.getMatrix().getRow(row);
    int nonFiniteIndex = Vectors.findFirstNonFinite(entries);
    return new FactorizationFailure(
        row,
        "the factor's entry",
        entries[nonFiniteIndex < 0 ? row : nonFiniteIndex],
        Math.sqrt(variance[row]));
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return new GramCovariance(variance, lower.getMatrix()).getFactorizationResult();
  }

  @Override
  boolean isDefinedByFactor() {
    return true;
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return new GramCovariance(variance, lower.getMatrix());
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    lower.multiplyTransposed(x, offset, width);
    lower.multiply(x, offset, width);
  }

  @Override
  double getEntry(int row, int column) {
    return lower.getMatrix().computeRowDotProduct(row, column);
  }

  @Override
  public double[] computeVariance() {
    return variance.clone();
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return Gram.computeProduct(lower.getMatrix());
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    DenseOperation.MARGINAL_OF_ROWS.requireHeap(this, indices.length);
    return new GramCovariance(hasDensity() ? null : variance, lower.getMatrix())
        .selectMarginal(indices);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    if (!(factor >= 0 && factor < Double.POSITIVE_INFINITY)) {
      return DenseCovariance.of(toSymmetric().scaleCopy(factor));
    }
    TriangularMatrix scaled = TriangularMatrix.of(lower.getMatrix().scaleCopy(Math.sqrt(factor)));
    return hasDensity() && scaled.isInvertible()
        ? ofPositiveDefinite(scaled)
        : new CholeskyCovariance(scaled);
  }

  @Override
  String getKind() {
    return "cholesky";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), lower.copyLowerEntries());
  }
}
