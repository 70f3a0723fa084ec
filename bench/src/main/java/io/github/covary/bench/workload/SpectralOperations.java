package io.github.covary.bench.workload;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import java.util.List;

/** The eigendecomposition, and the operations that are built on it. */
final class SpectralOperations {
  private static final int MIN_NEWTON_STEP_COUNT = 4;

  private SpectralOperations() {}

  static List<Operation> listStructuredOperations() {
    return List.of(
        Operation.createOperation(
                "computeEigendecomposition",
                SpectralOperations::estimateEigendecomposition,
                SpectralOperations::prepareEigendecomposition)
            .withSquareOperand(),
        Operation.createOperation(
                "computeWassersteinDistance",
                SpectralOperations::estimateWassersteinDistance,
                problem -> problem.createGaussian("q"),
                Gaussian::computeWassersteinDistance)
            .withSquareOperand(),
        Operation.createGetter(
                "toCorrelationMatrix",
                Cost::estimateMatrixCopy,
                p -> p.covariance().toCorrelationMatrix())
            .withSquareOperand());
  }

  static List<Operation> listCorrelationOperations() {
    return List.of(
        Operation.createOperation(
            "fromCorrelation",
            Cost::estimateFactorization,
            SpectralOperations::prepareFromCorrelation),
        Operation.createOperation(
            "computeNearestCorrelation",
            benchmarkCase -> estimateEigendecomposition(benchmarkCase).times(MIN_NEWTON_STEP_COUNT),
            SpectralOperations::prepareNearestCorrelation));
  }

  /** Tridiagonalization and back-transformation, unless the parts are decomposed separately. */
  private static Cost estimateEigendecomposition(BenchmarkCase benchmarkCase) {
    return switch (benchmarkCase.structure()) {
      case DIAGONAL, ISOTROPIC, BLOCKS, KRONECKER, NOISY_KRONECKER ->
          Cost.estimateMatrixCopy(benchmarkCase);
      default -> Cost.estimateCubic(benchmarkCase, 10.0 / 3);
    };
  }

  private static Call prepareEigendecomposition(Problem problem) {
    Covariance covariance = problem.createGaussian("p").covariance();
    return Call.of(
        covariance::computeEigendecomposition,
        result -> List.of(result.eigenvalues(), result.eigenvectors()));
  }

  /** The product of the factors and its bidiagonalization, unless the parts are compared. */
  private static Cost estimateWassersteinDistance(BenchmarkCase benchmarkCase) {
    return switch (benchmarkCase.structure()) {
      case DIAGONAL, ISOTROPIC, BLOCKS, KRONECKER -> Cost.estimateFactorization(benchmarkCase);
      case SEMIDEFINITE -> Cost.estimateCubic(benchmarkCase, 0.8);
      default -> Cost.estimateCubic(benchmarkCase, 10.0 / 3);
    };
  }

  private static Call prepareFromCorrelation(Problem problem) {
    double[][] correlation = problem.createGaussian("p").covariance().toCorrelationMatrix();
    double[] stddev = problem.getInputs().getUniform("stddev", 1, 2, problem.getDimension());
    return Call.ofDouble(() -> Covariance.fromCorrelation(correlation, stddev).logDeterminant());
  }

  /** Tripled correlations make about a tenth of the eigenvalues negative. */
  private static Call prepareNearestCorrelation(Problem problem) {
    double[][] stressed = problem.createGaussian("p").covariance().toCorrelationMatrix();
    for (int i = 0; i < stressed.length; i++) {
      for (int j = 0; j < stressed.length; j++) {
        stressed[i][j] *= i == j ? 1 : 3;
      }
    }
    return () -> Covariance.computeNearestCorrelation(stressed, 0);
  }
}
