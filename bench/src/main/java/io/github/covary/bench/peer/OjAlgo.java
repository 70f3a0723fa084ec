package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ojalgo.matrix.decomposition.Cholesky;
import org.ojalgo.matrix.store.R064Store;

/** ojAlgo, threaded by default. It is column-major, so m row-major points are an n × m store. */
public final class OjAlgo extends JavaPeer {
  @Override
  Call prepareFactor(DMatrixRMaj matrix) {
    R064Store store = toStore(matrix);
    // The factory picks an algorithm by a size hint. The sequential one is the faster for
    // 128 ≤ n < 1024, where the threading overhead of the other exceeds its gain.
    int hint = matrix.numRows >= 128 && matrix.numRows < 1024 ? 8 : 1024;
    Cholesky<Double> cholesky = Cholesky.R064.make(hint, hint);
    return Call.of(
        () -> {
          cholesky.decompose(store);
          return cholesky.getL();
        },
        lower -> computeLogDeterminant(matrix.numRows, i -> lower.doubleValue(i, i)));
  }

  @Override
  UnaryOperator<double[]> createUnwhitener(DMatrixRMaj lower, int m) {
    int n = lower.numRows;
    R064Store factor = toStore(lower);
    return z -> {
      R064Store out = R064Store.FACTORY.make(n, m);
      out.fillByMultiplying(factor, R064Store.wrap(z, n));
      return out.data;
    };
  }

  @Override
  UnaryOperator<double[]> createWhitener(DMatrixRMaj lower, int m) {
    R064Store factor = toStore(lower);
    return x -> {
      R064Store.wrap(x, lower.numRows).substituteForwards(factor, false, false, false);
      return x;
    };
  }

  private static R064Store toStore(DMatrixRMaj matrix) {
    return R064Store.wrap(CommonOps_DDRM.transpose(matrix, null).data, matrix.numRows);
  }
}
