package io.github.covary.internal.covariance;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.ToeplitzFactor;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.SymmetricToeplitz;
import io.github.covary.internal.matrix.ToeplitzTriangle;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stationary series: Σᵢⱼ depends only on |i − j|. R is the Cholesky factor. */
public final class ToeplitzCovariance extends CovarianceMatrix {
  private final double[] autocovariance;
  private final OperatorCost cost;

  /** Takes ownership of the array. */
  public ToeplitzCovariance(double[] autocovariance) {
    super(autocovariance.length);
    this.autocovariance = autocovariance;
    int n = autocovariance.length;
    // Computing an entry of R takes about as long as applying it to a panel.
    double columnLength = Math.min(n / 2, ToeplitzTriangle.findBandwidth(autocovariance)) + TILE;
    cost = new OperatorCost(n, 4 * columnLength * n, false);
  }

  @Override
  public OperatorCost getCost() {
    return cost;
  }

  @Override
  FactorizationResult computeFactorization() {
    return ToeplitzFactor.factorize(autocovariance, cost);
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    if (Vectors.findFirstNonFinite(autocovariance) >= 0) {
      return getFactorizationResult();
    }
    // No shift is allowed for a variance of zero.
    return Vectors.findMax(Vectors.absElements(autocovariance)) == 0
        ? DiagonalCovariance.ofIsotropic(getDimension(), 0).getSemidefiniteResult()
        : ShiftedFactorization.factorize(this);
  }

  /** Returns tr(Σ⁻¹ Q) for a positive definite Σ and any Q, at the cost of one product. */
  public double computeSolveTrace(ToeplitzCovariance q) {
    return ((ToeplitzFactor) getFactorization())
        .computeSolveTrace(new SymmetricToeplitz(q.autocovariance));
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    new SymmetricToeplitz(autocovariance).multiply(x, offset, width);
  }

  @Override
  double getEntry(int row, int column) {
    return autocovariance[Math.abs(row - column)];
  }

  @Override
  public double[] computeVariance() {
    return Vectors.createFilled(getDimension(), autocovariance[0]);
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return SymmetricMatrix.of(getDimension(), this::getEntry);
  }

  /** Equally spaced indices give a stationary series again. */
  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    double[] selected = new double[indices.length];
    for (int i = 0; i < indices.length; i++) {
      if (i > 1 && indices[i] - indices[i - 1] != indices[1] - indices[0]) {
        return StructuredMarginals.selectEntries(this, indices);
      }
      selected[i] = getEntry(indices[i], indices[0]);
    }
    return new ToeplitzCovariance(selected);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return new ToeplitzCovariance(Vectors.scale(factor, autocovariance));
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    if (other instanceof DiagonalCovariance diagonal && diagonal.isConstant()) {
      double[] sum = autocovariance.clone();
      sum[0] += diagonal.getVariance(0);
      return new ToeplitzCovariance(sum);
    }
    return other instanceof ToeplitzCovariance that
        ? new ToeplitzCovariance(Vectors.add(autocovariance, that.autocovariance))
        : null;
  }

  @Override
  String getKind() {
    return "toeplitz";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), autocovariance);
  }
}
