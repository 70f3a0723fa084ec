package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrix;
import org.ejml.data.DMatrixRBlock;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DSubmatrixD1;
import org.ejml.dense.block.MatrixOps_DDRB;
import org.ejml.dense.block.MatrixOps_MT_DDRB;
import org.ejml.dense.block.TriangularSolver_MT_DDRB;
import org.ejml.dense.block.decomposition.chol.CholeskyOuterForm_MT_DDRB;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.CommonOps_MT_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;
import org.ejml.dense.row.mult.MatrixVectorMult_DDRM;

/** EJML, in its threaded block format where that is faster, conversion included. */
public final class Ejml extends JavaPeer {
  /** The block Cholesky is the faster from this dimension, well below EJML's own threshold. */
  private static final int MIN_BLOCK_CHOLESKY_DIMENSION = 64;

  private static final int MIN_BLOCK_PRODUCT_DIMENSION = 16;

  @Override
  Map<String, Function<Problem, Call>> getOperations() {
    var operations = new HashMap<>(super.getOperations());
    operations.put("fit", EjmlInference::prepareFit);
    operations.put("condition", EjmlInference::prepareCondition);
    operations.put("parameterGradient", EjmlInference::prepareParameterGradient);
    operations.put("klGradient", EjmlInference::prepareKlGradient);
    operations.put("kalman", EjmlKalman::new);
    operations.put("batchKalman", EjmlBatchKalman::prepareCall);
    return operations;
  }

  @Override
  Call prepareFactor(DMatrixRMaj matrix) {
    return Call.of(createFactorizer(matrix), JavaPeer::computeLogDeterminant);
  }

  @Override
  UnaryOperator<double[]> createUnwhitener(DMatrixRMaj lower, int m) {
    int n = lower.numRows;
    if (m == 1) {
      return z -> {
        DMatrixRMaj out = new DMatrixRMaj(n, 1);
        MatrixVectorMult_DDRM.mult(lower, DMatrixRMaj.wrap(n, 1, z), out);
        return out.data;
      };
    }
    if (n < MIN_BLOCK_PRODUCT_DIMENSION) {
      return z ->
          CommonOps_MT_DDRM.multTransB(DMatrixRMaj.wrap(m, n, z), lower, new DMatrixRMaj(m, n))
              .data;
    }
    DMatrixRBlock upper = MatrixOps_DDRB.convert(CommonOps_DDRM.transpose(lower, null));
    DMatrixRBlock normals = new DMatrixRBlock(m, n);
    DMatrixRBlock product = new DMatrixRBlock(m, n);
    return z -> {
      MatrixOps_DDRB.convert(DMatrixRMaj.wrap(m, n, z), normals);
      MatrixOps_MT_DDRB.mult(normals, upper, product);
      return MatrixOps_DDRB.convert(product, new DMatrixRMaj(m, n)).data;
    };
  }

  @Override
  UnaryOperator<double[]> createWhitener(DMatrixRMaj lower, int m) {
    int n = lower.numRows;
    if (m == 1) {
      return x -> {
        TriangularSolver_DDRM.solveL(lower.data, x, n);
        return x;
      };
    }
    Consumer<DMatrixRMaj> solver = createRowSolver(CommonOps_DDRM.transpose(lower, null), m);
    return x -> {
      solver.accept(DMatrixRMaj.wrap(m, n, x));
      return x;
    };
  }

  /** Replaces an m-row matrix X with X U⁻¹. */
  static Consumer<DMatrixRMaj> createRowSolver(DMatrixRMaj upper, int m) {
    DSubmatrixD1 triangle = new DSubmatrixD1(MatrixOps_DDRB.convert(upper));
    DMatrixRBlock workspace = new DMatrixRBlock(m, upper.numRows);
    return rows -> {
      MatrixOps_DDRB.convert(rows, workspace);
      TriangularSolver_MT_DDRB.rsolve(
          workspace.blockLength, true, triangle, new DSubmatrixD1(workspace), false);
      MatrixOps_DDRB.convert(workspace, rows);
    };
  }

  /** The lower Cholesky factor. Every peer starts from this one, since set-up is not timed. */
  static DMatrixRMaj computeCholesky(DMatrixRMaj matrix) {
    DMatrix lower = createFactorizer(matrix).get();
    return lower instanceof DMatrixRBlock blocks
        ? MatrixOps_DDRB.convert(blocks, new DMatrixRMaj(matrix.numRows, matrix.numCols))
        : (DMatrixRMaj) lower;
  }

  private static Supplier<DMatrix> createFactorizer(DMatrixRMaj matrix) {
    int n = matrix.numRows;
    if (n < MIN_BLOCK_CHOLESKY_DIMENSION) {
      var cholesky = new CholeskyDecompositionInner_DDRM(true);
      DMatrixRMaj workspace = new DMatrixRMaj(n, n);
      return () -> {
        workspace.setTo(matrix);
        cholesky.decompose(workspace);
        return workspace;
      };
    }
    var cholesky = new CholeskyOuterForm_MT_DDRB(true);
    DMatrixRBlock workspace = new DMatrixRBlock(n, n);
    return () -> {
      MatrixOps_DDRB.convert(matrix, workspace);
      cholesky.decompose(workspace);
      return workspace;
    };
  }
}
