package io.github.covary.bench.peer;

import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import io.github.covary.bench.workload.Structure;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ejml.data.DMatrix;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A Gaussian written over a matrix library, which supplies three dense kernels. Work buffers are
 * reused and only results are allocated.
 */
public abstract class JavaPeer {
  private static final double LOG_2_PI = Math.log(2 * Math.PI);

  /** Factors a row-major matrix, without modifying it. The result is the log-determinant. */
  abstract Call prepareFactor(DMatrixRMaj matrix);

  /** Maps each of m rows z to L z, in a new array. It may overwrite its argument. */
  abstract UnaryOperator<double[]> createUnwhitener(DMatrixRMaj lower, int m);

  /** L for a peer that solves with it, or L⁻¹ for a peer that multiplies. */
  DMatrixRMaj computeWhiteningMatrix(DMatrixRMaj lower) {
    return lower;
  }

  /** Maps each of m rows x to L⁻¹ x. It may overwrite its argument and reuse its result. */
  abstract UnaryOperator<double[]> createWhitener(DMatrixRMaj whiteningMatrix, int m);

  /** The JDK's ziggurat, which is faster than the generator in any of the matrix libraries. */
  DoubleSupplier createNormalGenerator() {
    return new SplittableRandom(1)::nextGaussian;
  }

  /** The dense operations that have a single variant, by name. */
  Map<String, Function<Problem, Call>> getOperations() {
    return Map.of(
        "factor", problem -> prepareFactor(getMatrix(problem, "p")),
        "sample", problem -> prepareSample(problem, problem.getPointCount()),
        "sampleOne", problem -> prepareSample(problem, 1),
        "logProb", problem -> prepareLogProb(problem, problem.getBatch()),
        "logProbOne", problem -> prepareLogProb(problem, problem.getPoint()));
  }

  /**
   * The call factories for benchmarkCase, of which the harness times the fastest; empty if
   * unsupported.
   */
  public final List<Function<Problem, Call>> listVariants(BenchmarkCase benchmarkCase) {
    String operationName = benchmarkCase.operation().name();
    if (benchmarkCase.structure() != Structure.DENSE) {
      return List.of();
    }
    return operationName.equals("kl")
        ? BlockedKl.listVariants(this, benchmarkCase.dimension())
        : Stream.ofNullable(getOperations().get(operationName)).toList();
  }

  private Call prepareSample(Problem problem, int m) {
    int n = problem.getDimension();
    double[] mean = problem.getMean("p");
    double[] normalValues = new double[m * n];
    DoubleSupplier normals = createNormalGenerator();
    UnaryOperator<double[]> unwhiten =
        createUnwhitener(Ejml.computeCholesky(getMatrix(problem, "p")), m);
    return () -> {
      for (int i = 0; i < normalValues.length; i++) {
        normalValues[i] = normals.getAsDouble();
      }
      double[] samples = unwhiten.apply(normalValues);
      for (int offset = 0; offset < samples.length; offset += n) {
        for (int j = 0; j < n; j++) {
          samples[offset + j] += mean[j];
        }
      }
      return samples;
    };
  }

  private Call prepareLogProb(Problem problem, double[] points) {
    int n = problem.getDimension();
    int m = points.length / n;
    double[] mean = problem.getMean("p");
    double[] centered = new double[m * n];
    double[] singleResult = new double[1];
    DMatrixRMaj lower = Ejml.computeCholesky(getMatrix(problem, "p"));
    double constant = n * LOG_2_PI + computeLogDeterminant(lower);
    UnaryOperator<double[]> whiten = createWhitener(computeWhiteningMatrix(lower), m);
    return () -> {
      subtractMean(points, mean, centered);
      double[] z = whiten.apply(centered);
      double[] logProbs = m == 1 ? singleResult : new double[m];
      for (int i = 0; i < m; i++) {
        logProbs[i] = -0.5 * (constant + sumSquares(z, i * n, n));
      }
      return logProbs;
    };
  }

  static void subtractMean(double[] points, double[] mean, double[] centered) {
    for (int offset = 0; offset < points.length; offset += mean.length) {
      for (int j = 0; j < mean.length; j++) {
        centered[offset + j] = points[offset + j] - mean[j];
      }
    }
  }

  static DMatrixRMaj getMatrix(Problem problem, String operandName) {
    return DMatrixRMaj.wrap(
        problem.getDimension(), problem.getDimension(), problem.getMatrix(operandName));
  }

  static DMatrixRMaj invertLower(DMatrixRMaj lower) {
    DMatrixRMaj inverse = lower.copy();
    DMatrixRMaj upper = CommonOps_DDRM.transpose(lower, null);
    CommonOps_DDRM.setIdentity(inverse);
    Ejml.createRowSolver(upper, lower.numRows).accept(inverse);
    CommonOps_DDRM.transpose(inverse);
    return inverse;
  }

  static double computeLogDeterminant(DMatrix lower) {
    return computeLogDeterminant(lower.getNumRows(), i -> lower.get(i, i));
  }

  static double computeLogDeterminant(int n, IntToDoubleFunction factorDiagonal) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += Math.log(factorDiagonal.applyAsDouble(i));
    }
    return 2 * sum;
  }

  static double sumSquares(double[] values, int from, int length) {
    double sum = 0;
    for (int i = from; i < from + length; i++) {
      sum += values[i] * values[i];
    }
    return sum;
  }
}
