package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Inputs;
import java.util.function.UnaryOperator;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.BlockRealMatrix;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.DefaultRealMatrixChangingVisitor;
import org.apache.commons.math3.linear.DefaultRealMatrixPreservingVisitor;
import org.apache.commons.math3.linear.RealMatrix;
import org.ejml.data.DMatrixRMaj;

/**
 * Commons Math's matrices. Its own {@code MultivariateNormalDistribution} is slower: that takes one
 * point at a time, through an eigendecomposition.
 */
public final class CommonsMath extends JavaPeer {
  @Override
  Call prepareFactor(DMatrixRMaj matrix) {
    RealMatrix input = toRowMatrix(matrix);
    return Call.of(
        () -> new CholeskyDecomposition(input),
        cholesky -> computeLogDeterminant(matrix.numRows, i -> cholesky.getLT().getEntry(i, i)));
  }

  @Override
  UnaryOperator<double[]> createUnwhitener(DMatrixRMaj lower, int m) {
    return createMultiplier(lower, m, rows -> new double[rows.length]);
  }

  /**
   * Commons Math has no triangular solve for many right-hand sides, so the inverse factor is
   * cached.
   */
  @Override
  DMatrixRMaj computeWhiteningMatrix(DMatrixRMaj lower) {
    return invertLower(lower);
  }

  @Override
  UnaryOperator<double[]> createWhitener(DMatrixRMaj inverse, int m) {
    return createMultiplier(inverse, m, rows -> rows);
  }

  private static UnaryOperator<double[]> createMultiplier(
      DMatrixRMaj matrix, int m, UnaryOperator<double[]> destination) {
    if (m == 1) {
      return toRowMatrix(matrix)::operate;
    }
    int n = matrix.numRows;
    BlockRealMatrix transposed = new BlockRealMatrix(Inputs.splitRows(matrix.data, n)).transpose();
    BlockRealMatrix blocks = new BlockRealMatrix(m, n);
    return rows -> {
      blocks.walkInOptimizedOrder(
          new DefaultRealMatrixChangingVisitor() {
            @Override
            public double visit(int row, int column, double value) {
              return rows[row * n + column];
            }
          });
      double[] out = destination.apply(rows);
      blocks
          .multiply(transposed)
          .walkInOptimizedOrder(
              new DefaultRealMatrixPreservingVisitor() {
                @Override
                public void visit(int row, int column, double value) {
                  out[row * n + column] = value;
                }
              });
      return out;
    };
  }

  private static RealMatrix toRowMatrix(DMatrixRMaj matrix) {
    return new Array2DRowRealMatrix(Inputs.splitRows(matrix.data, matrix.numCols), false);
  }
}
