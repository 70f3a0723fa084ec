package io.github.covary.bench.peer;

import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.JavaBLAS;
import dev.ludovic.netlib.lapack.JavaLAPACK;
import dev.ludovic.netlib.lapack.LAPACK;
import io.github.covary.bench.workload.Call;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.commons.rng.simple.RandomSource;
import org.ejml.data.DMatrixRMaj;
import org.netlib.util.intW;

/**
 * Commons RNG with netlib's Java BLAS and LAPACK. Only its general products use the Vector API, and
 * they are faster than its triangular routines despite twice the flops, so the inverse factor is
 * cached.
 */
public final class Netlib extends JavaPeer {
  @Override
  DoubleSupplier createNormalGenerator() {
    return ZigguratSampler.NormalizedGaussian.of(RandomSource.XO_RO_SHI_RO_128_PP.create(1L))
        ::sample;
  }

  @Override
  Call prepareFactor(DMatrixRMaj matrix) {
    int n = matrix.numRows;
    LAPACK lapack = JavaLAPACK.getInstance();
    DMatrixRMaj workspace = new DMatrixRMaj(n, n);
    intW status = new intW(0);
    return Call.of(
        () -> {
          workspace.setTo(matrix);
          lapack.dpotrf("L", n, workspace.data, n, status);
          return workspace;
        },
        JavaPeer::computeLogDeterminant);
  }

  @Override
  UnaryOperator<double[]> createUnwhitener(DMatrixRMaj lower, int m) {
    BLAS blas = JavaBLAS.getInstance();
    return z -> multiply(blas, lower, m, z, new double[z.length]);
  }

  @Override
  DMatrixRMaj computeWhiteningMatrix(DMatrixRMaj lower) {
    return invertLower(lower);
  }

  @Override
  UnaryOperator<double[]> createWhitener(DMatrixRMaj inverse, int m) {
    BLAS blas = JavaBLAS.getInstance();
    double[] output = new double[m * inverse.numRows];
    return x -> multiply(blas, inverse, m, x, output);
  }

  private static double[] multiply(
      BLAS blas, DMatrixRMaj matrix, int m, double[] input, double[] output) {
    int n = matrix.numRows;
    if (m == 1) {
      blas.dgemv("T", n, n, 1, matrix.data, n, input, 1, 0, output, 1);
    } else {
      // dgemm 3.2.0 takes its slow path for small matrices when the int product n n m overflows.
      int maxPointCount = Math.max(1, Integer.MAX_VALUE / n / n);
      for (int start = 0; start < m; start += maxPointCount) {
        int pointCount = Math.min(maxPointCount, m - start);
        int offset = start * n;
        blas.dgemm(
            "T",
            "N",
            n,
            pointCount,
            n,
            1,
            matrix.data,
            0,
            n,
            input,
            offset,
            n,
            0,
            output,
            offset,
            n);
      }
    }
    return output;
  }
}
