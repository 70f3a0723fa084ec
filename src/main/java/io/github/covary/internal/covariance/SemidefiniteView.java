package io.github.covary.internal.covariance;

import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A structure that may be singular, and then has a density on its support, at that structure's
 * cost.
 */
public final class SemidefiniteView extends CovarianceMatrix {
  private final CovarianceMatrix inner;

  private SemidefiniteView(CovarianceMatrix inner) {
    super(inner.getDimension());
    this.inner = inner;
  }

  static CovarianceMatrix of(CovarianceMatrix inner) {
    return inner instanceof SemidefiniteView ? inner : new SemidefiniteView(inner);
  }

  public CovarianceMatrix getInner() {
    return inner;
  }

  @Override
  public OperatorCost getCost() {
    return inner.getCost();
  }

  @Override
  FactorizationResult computeFactorization() {
    return inner.getSemidefiniteResult();
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return getFactorizationResult();
  }

  @Override
  public boolean allowsSingular() {
    return true;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    inner.multiply(x, offset, width);
  }

  @Override
  public boolean isCovarianceDefined() {
    return inner.isCovarianceDefined();
  }

  @Override
  double getEntry(int row, int column) {
    return inner.getEntry(row, column);
  }

  @Override
  public double[] computeVariance() {
    return inner.computeVariance();
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return inner.toSymmetric();
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    return inner.selectMarginal(indices).toSemidefinite();
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return inner.scaleCopy(factor).toSemidefinite();
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    CovarianceMatrix sum =
        Sums.addPreservingStructure(
            inner, other instanceof SemidefiniteView view ? view.inner : other);
    return sum == null ? null : sum.toSemidefinite();
  }

  @Override
  String getKind() {
    return "toSemidefinite";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(inner));
  }
}
