package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRBlock;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.block.MatrixOps_DDRB;
import org.ejml.dense.block.MatrixOps_MT_DDRB;
import org.ejml.dense.block.decomposition.chol.CholeskyOuterForm_MT_DDRB;
import org.ejml.dense.block.linsol.chol.CholeskyOuterSolver_MT_DDRB;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.mult.VectorVectorMult_DDRM;

/** Fitting, conditioning and gradients on EJML's threaded block algorithms. */
final class EjmlInference {
  private record Inverse(DMatrixRMaj matrix, double logDeterminant) {}

  private EjmlInference() {}

  static Call prepareFit(Problem problem) {
    int n = problem.getDimension();
    int m = problem.getPointCount();
    DMatrixRMaj data = DMatrixRMaj.wrap(m, n, problem.getBatch());
    DMatrixRMaj centered = new DMatrixRMaj(m, n);
    DMatrixRBlock blocks = new DMatrixRBlock(m, n);
    return () -> {
      double[] mean = new double[n];
      for (int offset = 0; offset < m * n; offset += n) {
        for (int j = 0; j < n; j++) {
          mean[j] += data.data[offset + j];
        }
      }
      Arrays.setAll(mean, j -> mean[j] / m);
      JavaPeer.subtractMean(data.data, mean, centered.data);
      MatrixOps_DDRB.convert(centered, blocks);
      DMatrixRBlock covariance = new DMatrixRBlock(n, n);
      MatrixOps_MT_DDRB.multTransA(blocks, blocks, covariance);
      CommonOps_DDRM.divide(covariance, m);
      new CholeskyOuterForm_MT_DDRB(true).decompose(covariance);
      return List.of(mean, JavaPeer.computeLogDeterminant(covariance));
    };
  }

  /** With the observed coordinates first, the factor's trailing block is the conditional's. */
  static Call prepareCondition(Problem problem) {
    int n = problem.getDimension();
    int k = problem.getObservationCount();
    int[] order =
        IntStream.concat(Arrays.stream(problem.getObservedIndices()), IntStream.range(0, n))
            .distinct()
            .toArray();
    double[] values = problem.getObservedValues();
    double[] mean = problem.getMean("p");
    DMatrixRMaj covariance = JavaPeer.getMatrix(problem, "p");
    DMatrixRMaj permuted = new DMatrixRMaj(n, n);
    return () -> {
      DMatrixRMaj lower =
          Ejml.computeCholesky(CommonOps_DDRM.extract(covariance, order, n, order, n, permuted));
      double[] z = new double[k];
      double[] conditionalMean = new double[n - k];
      for (int i = 0; i < n; i++) {
        double predicted = mean[order[i]];
        for (int j = 0; j < Math.min(i, k); j++) {
          predicted += lower.unsafe_get(i, j) * z[j];
        }
        if (i < k) {
          z[i] = (values[i] - predicted) / lower.unsafe_get(i, i);
        } else {
          conditionalMean[i - k] = predicted;
        }
      }
      return List.of(
          conditionalMean, JavaPeer.computeLogDeterminant(n - k, i -> lower.get(k + i, k + i)));
    };
  }

  /** With α = Σ⁻¹ (x − μ), the gradients are α and (α αᵀ − Σ⁻¹) / 2. */
  static Call prepareParameterGradient(Problem problem) {
    DMatrixRMaj covariance = JavaPeer.getMatrix(problem, "p");
    DMatrixRMaj x = new DMatrixRMaj(problem.getPoint());
    DMatrixRMaj mean = new DMatrixRMaj(problem.getMean("p"));
    return () -> {
      DMatrixRMaj gradient = invert(covariance).matrix();
      DMatrixRMaj alpha =
          CommonOps_DDRM.mult(gradient, CommonOps_DDRM.subtract(x, mean, null), null);
      VectorVectorMult_DDRM.rank1Update(-1, gradient, alpha, alpha);
      CommonOps_DDRM.scale(-0.5, gradient);
      return List.of(alpha.data, gradient.data);
    };
  }

  /** With α = P⁻¹ (μq − μp): α and (P⁻¹ − Q⁻¹) / 2, then −α and (P⁻¹ − P⁻¹ Q P⁻¹ − α αᵀ) / 2. */
  static Call prepareKlGradient(Problem problem) {
    int n = problem.getDimension();
    DMatrixRMaj p = JavaPeer.getMatrix(problem, "p");
    DMatrixRMaj q = JavaPeer.getMatrix(problem, "q");
    DMatrixRMaj meanP = new DMatrixRMaj(problem.getMean("p"));
    DMatrixRMaj meanQ = new DMatrixRMaj(problem.getMean("q"));
    return () -> {
      Inverse inverseP = invert(p);
      Inverse inverseQ = invert(q);
      DMatrixRMaj meanDifference = CommonOps_DDRM.subtract(meanQ, meanP, null);
      DMatrixRMaj alpha = CommonOps_DDRM.mult(inverseP.matrix(), meanDifference, null);
      DMatrixRBlock precision = MatrixOps_DDRB.convert(inverseP.matrix());
      DMatrixRBlock ratio = new DMatrixRBlock(n, n);
      DMatrixRBlock congruence = MatrixOps_DDRB.convert(q);
      MatrixOps_MT_DDRB.mult(precision, congruence, ratio);
      MatrixOps_MT_DDRB.mult(ratio, precision, congruence);
      double trace = IntStream.range(0, n).mapToDouble(i -> ratio.get(i, i)).sum();
      double logRatio = inverseP.logDeterminant() - inverseQ.logDeterminant();
      double value = 0.5 * (trace + CommonOps_DDRM.dot(meanDifference, alpha) - n + logRatio);

      DMatrixRMaj gradientQ = inverseQ.matrix();
      CommonOps_DDRM.add(0.5, inverseP.matrix(), -0.5, gradientQ, gradientQ);
      DMatrixRMaj gradientP = MatrixOps_DDRB.convert(congruence, new DMatrixRMaj(n, n));
      VectorVectorMult_DDRM.rank1Update(1, gradientP, alpha, alpha);
      CommonOps_DDRM.add(0.5, inverseP.matrix(), -0.5, gradientP, gradientP);
      DMatrixRMaj negated = CommonOps_DDRM.changeSign(alpha, null);
      return List.of(value, alpha.data, gradientQ.data, negated.data, gradientP.data);
    };
  }

  private static Inverse invert(DMatrixRMaj matrix) {
    int n = matrix.numRows;
    var solver = new CholeskyOuterSolver_MT_DDRB();
    DMatrixRBlock factor = MatrixOps_DDRB.convert(matrix);
    solver.setA(factor);
    double logDeterminant = JavaPeer.computeLogDeterminant(factor);
    DMatrixRBlock inverse = new DMatrixRBlock(n, n);
    solver.invert(inverse);
    return new Inverse(MatrixOps_DDRB.convert(inverse, new DMatrixRMaj(n, n)), logDeterminant);
  }
}
