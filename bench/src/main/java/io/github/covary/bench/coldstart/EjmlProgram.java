package io.github.covary.bench.coldstart;

import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;

/** The cold-start workload on EJML. */
public final class EjmlProgram {
  private EjmlProgram() {}

  public static void main(String[] arguments) {
    int n = Integer.parseInt(arguments[0]);
    double[] mean = ColdStartWorkload.createConstantVector(n, 1);
    var cholesky = DecompositionFactory_DDRM.chol(n, true);
    cholesky.decompose(new DMatrixRMaj(ColdStartWorkload.createCovariance(n)));
    DMatrixRMaj lower = cholesky.getT(null);

    double[] z = ColdStartWorkload.createConstantVector(n, 2);
    for (int i = 0; i < n; i++) {
      z[i] -= mean[i];
    }
    TriangularSolver_DDRM.solveL(lower.data, z, n);
    double squaredNorm = 0;
    double halfLogDeterminant = 0;
    for (int i = 0; i < n; i++) {
      squaredNorm += z[i] * z[i];
      halfLogDeterminant += Math.log(lower.get(i, i));
    }

    DMatrixRMaj normals =
        RandomMatrices_DDRM.rectangleGaussian(
            n, ColdStartWorkload.SAMPLE_COUNT, 0, 1, new Random(1));
    DMatrixRMaj samples = CommonOps_DDRM.mult(lower, normals, null);
    for (int i = 0; i < samples.data.length; i++) {
      samples.data[i] += mean[i / ColdStartWorkload.SAMPLE_COUNT];
    }
    ColdStartWorkload.printResults(
        samples.data[0], ColdStartWorkload.computeLogProb(n, squaredNorm, halfLogDeterminant));
  }
}
