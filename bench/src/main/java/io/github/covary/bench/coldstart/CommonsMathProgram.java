package io.github.covary.bench.coldstart;

import java.util.Random;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;

/**
 * The cold-start workload on Commons Math. It uses the Cholesky factor, because the library's own
 * distribution needs an eigendecomposition and its density underflows at large n.
 */
public final class CommonsMathProgram {
  private CommonsMathProgram() {}

  public static void main(String[] arguments) {
    int n = Integer.parseInt(arguments[0]);
    RealVector mean = new ArrayRealVector(ColdStartWorkload.createConstantVector(n, 1), false);
    RealMatrix lower =
        new CholeskyDecomposition(
                new Array2DRowRealMatrix(ColdStartWorkload.createCovariance(n), false))
            .getL();

    RealVector z =
        new ArrayRealVector(ColdStartWorkload.createConstantVector(n, 2), false).subtract(mean);
    MatrixUtils.solveLowerTriangularSystem(lower, z);
    double halfLogDeterminant = 0;
    for (int i = 0; i < n; i++) {
      halfLogDeterminant += Math.log(lower.getEntry(i, i));
    }

    Random random = new Random(1);
    double[] normals = new double[n];
    RealVector[] samples = new RealVector[ColdStartWorkload.SAMPLE_COUNT];
    for (int i = 0; i < samples.length; i++) {
      for (int j = 0; j < n; j++) {
        normals[j] = random.nextGaussian();
      }
      samples[i] = mean.add(new ArrayRealVector(lower.operate(normals), false));
    }
    ColdStartWorkload.printResults(
        samples[0].getEntry(0),
        ColdStartWorkload.computeLogProb(n, z.dotProduct(z), halfLogDeterminant));
  }
}
