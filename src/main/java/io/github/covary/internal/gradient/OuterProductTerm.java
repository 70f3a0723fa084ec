package io.github.covary.internal.gradient;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.OptionalDouble;

/** v vᵀ. */
final class OuterProductTerm implements GradientTerm {
  private final CovarianceMatrix covariance;
  private final double[] vector;
  private final Lazy<PackedMatrix> column;

  /** The caller must not modify the vector. */
  OuterProductTerm(CovarianceMatrix covariance, double[] vector) {
    this.covariance = covariance;
    this.vector = vector;
    column = Lazy.of(() -> PackedMatrix.of(RowMajorView.of(vector, 0, vector.length, 1)));
  }

  @Override
  public CovarianceMatrix getCovariance() {
    return covariance;
  }

  @Override
  public OperatorCost getCost() {
    return new OperatorCost(vector.length, 16.0 * vector.length, false);
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    column.get().multiply(true, vector.length, x, offset, width);
    column.get().multiply(false, vector.length, x, offset, width);
  }

  @Override
  public double[] computeDiagonal() {
    return Vectors.multiplyElements(vector, vector);
  }

  @Override
  public SymmetricMatrix toMatrix() {
    return Gram.computeProduct(column.get());
  }

  @Override
  public OptionalDouble computeStructuredTrace(CovarianceMatrix direction) {
    // A work array, because allocating one takes longer than a diagonal product.
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = workspace.acquire(vector.length);
    System.arraycopy(vector, 0, product, 0, vector.length);
    CostModel.recordFlops(direction.getCost().getSingleVectorFlops());
    direction.multiply(product, 0, 1);
    double trace = Norms.dot(vector, product);
    workspace.release();
    return OptionalDouble.of(trace);
  }
}
