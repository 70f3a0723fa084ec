package io.github.covary.internal.factor;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.runtime.OperatorCost;

/** An orthogonal matrix Q that keeps any Kronecker or identity structure. */
public sealed interface OrthogonalBasis extends Operator {
  /** x ← Q x. */
  void multiply(double[] x, int offset, int width);

  /** x ← Qᵀ x. */
  void multiplyTransposed(double[] x, int offset, int width);

  /** x ← (Q ∘ Q) x, which maps variances along the columns of Q to those of the coordinates. */
  void multiplySquared(double[] x, int offset, int width);

  /** Q = I. */
  record Identity(OperatorCost cost) implements OrthogonalBasis {
    @Override
    public OperatorCost getCost() {
      return cost;
    }

    @Override
    public void multiply(double[] x, int offset, int width) {}

    @Override
    public void multiplyTransposed(double[] x, int offset, int width) {}

    @Override
    public void multiplySquared(double[] x, int offset, int width) {}
  }

  /** A full Q, packed once for each of the three maps. */
  record Dense(PackedMatrix matrix, PackedMatrix transposed, PackedMatrix squared)
      implements OrthogonalBasis {
    public Dense(PackedMatrix matrix) {
      this(matrix, matrix.transpose(), matrix.squareElements());
    }

    @Override
    public OperatorCost getCost() {
      return new OperatorCost(
          matrix.getRowCount(), 2.0 * matrix.getRowCount() * matrix.getRowCount(), false);
    }

    @Override
    public void multiply(double[] x, int offset, int width) {
      matrix.multiply(false, matrix.getRowCount(), x, offset, width);
    }

    @Override
    public void multiplyTransposed(double[] x, int offset, int width) {
      transposed.multiply(false, matrix.getRowCount(), x, offset, width);
    }

    @Override
    public void multiplySquared(double[] x, int offset, int width) {
      squared.multiply(false, matrix.getRowCount(), x, offset, width);
    }
  }

  /** Q = A ⊗ B. */
  record Kronecker(KroneckerOperator<OrthogonalBasis> operator) implements OrthogonalBasis {
    @Override
    public OperatorCost getCost() {
      return operator.getCost();
    }

    @Override
    public void multiply(double[] x, int offset, int width) {
      operator.apply(OrthogonalBasis::multiply, x, offset, width);
    }

    @Override
    public void multiplyTransposed(double[] x, int offset, int width) {
      operator.apply(OrthogonalBasis::multiplyTransposed, x, offset, width);
    }

    @Override
    public void multiplySquared(double[] x, int offset, int width) {
      operator.apply(OrthogonalBasis::multiplySquared, x, offset, width);
    }
  }
}
