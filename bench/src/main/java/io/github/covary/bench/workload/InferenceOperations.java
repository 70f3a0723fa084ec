package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import io.github.covary.Points;
import io.github.covary.Update;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Conditioning, fitting and gradients. Covary evaluates lazily, so a call that returns a Gaussian
 * also factors it, and a call that returns a gradient also reads it.
 */
final class InferenceOperations {
  private static final int MARGINAL_DIMENSION = 8;

  private InferenceOperations() {}

  static List<Operation> listStructuredOperations() {
    return List.of(
        createOperation(
            "marginalFew",
            InferenceOperations::estimateSmallMarginal,
            InferenceOperations::selectMarginalIndices,
            (p, indices) -> forceFactorization(p.marginal(indices))),
        createOperation(
                "marginal",
                benchmarkCase ->
                    Cost.estimateResultFactorization(
                            benchmarkCase,
                            Structure.BANDED_PRECISION,
                            Structure.KRONECKER,
                            Structure.NOISY_KRONECKER)
                        .times(0.25),
                Problem::getObservedIndices,
                (p, indices) -> forceFactorization(p.marginal(indices)))
            .withSquareOperand(),
        createOperation(
                "condition",
                benchmarkCase ->
                    Cost.estimateResultFactorization(
                        benchmarkCase,
                        Structure.BANDED,
                        Structure.TOEPLITZ,
                        Structure.KRONECKER,
                        Structure.NOISY_KRONECKER),
                InferenceOperations::prepareCondition)
            .withSquareOperand(),
        createOperation(
                "transform",
                benchmarkCase ->
                    Cost.estimateVectorProducts(benchmarkCase, benchmarkCase.dimension() / 2.0)
                        .plus(Cost.estimateCubic(benchmarkCase, 0.3)),
                InferenceOperations::getObservationRows,
                (p, h) -> forceFactorization(p.transform(h)))
            .withSquareOperand(),
        createOperation(
                "plus",
                benchmarkCase ->
                    Cost.estimateResultFactorization(
                        benchmarkCase,
                        Structure.BANDED_PRECISION,
                        Structure.KRONECKER,
                        Structure.NOISY_KRONECKER),
                problem -> problem.createGaussian("q"),
                (p, q) -> forceFactorization(p.plus(q)))
            .withSquareOperand(),
        createOperation(
                "observe",
                benchmarkCase -> Cost.estimateCubic(benchmarkCase, 2),
                InferenceOperations::prepareObserve)
            .withSquareOperand(),
        createOperation(
                "observeIndices",
                benchmarkCase -> Cost.estimateCubic(benchmarkCase, 1),
                InferenceOperations::prepareObserveIndices)
            .withSquareOperand(),
        createOperation(
                "plusOuter",
                InferenceOperations::estimateRankOneUpdate,
                InferenceOperations::createUpdateVector,
                (p, v) -> p.covariance().plusOuter(v).logDeterminant())
            .withSquareOperand(),
        createOperation(
                "minusOuter",
                InferenceOperations::estimateRankOneUpdate,
                InferenceOperations::createUpdateVector,
                (p, v) -> p.covariance().minusOuter(v).logDeterminant())
            .withSquareOperand(),
        createOperation(
            "gradLogProb",
            benchmarkCase -> Cost.estimateBatchProduct(benchmarkCase).times(2),
            Problem::getPoints,
            Gaussian::gradLogProb),
        createOperation(
            "gradLogProbOne",
            benchmarkCase -> Cost.estimateVectorProduct(benchmarkCase).times(2),
            Problem::getPoint,
            Gaussian::gradLogProb),
        createOperation(
                "parameterGradient",
                benchmarkCase ->
                    Cost.estimateFactorization(benchmarkCase)
                        .times(3)
                        .plus(Cost.estimateMatrixCopy(benchmarkCase)),
                InferenceOperations::prepareParameterGradient)
            .withSquareOperand(),
        createOperation(
            "gradientMean",
            benchmarkCase -> Cost.estimateVectorProduct(benchmarkCase).times(2),
            Problem::getPoint,
            (p, x) -> p.parameterGradient(x).mean()),
        createOperation(
            "gradientVariance",
            benchmarkCase ->
                Cost.estimateFactorization(benchmarkCase)
                    .plus(Cost.estimateVectorProduct(benchmarkCase).times(2)),
            Problem::getPoint,
            (p, x) -> p.parameterGradient(x).variance()),
        createOperation(
            "gradientMultiply",
            benchmarkCase -> Cost.estimateBatchProduct(benchmarkCase).times(2),
            Problem::getPoints,
            (p, v) -> p.parameterGradient(v.point(0)).multiply(v)),
        createOperation(
            "gradientMultiplyOne",
            benchmarkCase -> Cost.estimateVectorProduct(benchmarkCase).times(4),
            Problem::getPoint,
            (p, x) -> p.parameterGradient(x).multiply(x)),
        createOperation(
                "gradientCholesky",
                benchmarkCase ->
                    Cost.estimateMatrixCopy(benchmarkCase)
                        .plus(Cost.estimateVectorProduct(benchmarkCase).times(2)),
                Problem::getPoint,
                (p, x) -> p.parameterGradient(x).cholesky())
            .withSquareOperand(),
        createOperation(
                "klGradient",
                benchmarkCase ->
                    Cost.estimateFactorization(benchmarkCase)
                        .times(12)
                        .plus(Cost.estimateMatrixCopy(benchmarkCase).times(2)),
                InferenceOperations::prepareKlGradient)
            .withSquareOperand());
  }

  static List<Operation> listFitOperations() {
    return List.of(
        createOperation(
            "fit",
            InferenceOperations::estimateFit,
            Problem::getPoints,
            (p, data) -> forceFactorization(Gaussian.fit(data))),
        createOperation(
            "fitWeighted",
            InferenceOperations::estimateFit,
            problem -> prepareWeightedFit(problem, Gaussian::fit)),
        createOperation(
            "fitDiagonal",
            Cost::estimateBatchCopy,
            Problem::getPoints,
            (p, data) -> forceFactorization(Gaussian.fitDiagonal(data))),
        createOperation(
            "fitDiagonalWeighted",
            Cost::estimateBatchCopy,
            problem -> prepareWeightedFit(problem, Gaussian::fitDiagonal)));
  }

  /** One predict and update. Each call starts from the previous posterior, as a filter does. */
  static Operation createKalmanOperation() {
    return createOperation(
        "kalman",
        benchmarkCase -> Cost.estimateCubic(benchmarkCase, 5),
        problem -> {
          double[][] f = Inputs.splitRows(problem.getTransitionMatrix(), problem.getDimension());
          double[][] h = getObservationRows(problem);
          double[] y = problem.getObservedValues();
          Covariance processNoise = problem.createCovarianceFactory("q").get();
          Covariance noise = createObservationNoise(problem);
          Gaussian[] state = {problem.createGaussian("p")};
          return Call.of(
              () -> {
                state[0] =
                    state[0].transform(f).plus(processNoise).observe(h, y, noise).posterior();
                return state[0];
              },
              posterior -> List.of(posterior.mean(), posterior.covarianceMatrix()));
        });
  }

  private static Call prepareCondition(Problem problem) {
    Gaussian p = problem.createGaussian("p");
    int[] indices = problem.getObservedIndices();
    double[] values = problem.getObservedValues();
    return () -> forceFactorization(p.condition(indices, values));
  }

  private static Call prepareObserve(Problem problem) {
    double[][] h = getObservationRows(problem);
    Gaussian p = problem.createGaussian("p");
    return prepareUpdate(problem, (y, noise) -> p.observe(h, y, noise));
  }

  private static Call prepareObserveIndices(Problem problem) {
    int[] indices = problem.getObservedIndices();
    Gaussian p = problem.createGaussian("p");
    return prepareUpdate(problem, (y, noise) -> p.observe(indices, y, noise));
  }

  private static Call prepareUpdate(
      Problem problem, BiFunction<double[], Covariance, Update> observe) {
    double[] y = problem.getObservedValues();
    Covariance noise = createObservationNoise(problem);
    return () -> forceFactorization(observe.apply(y, noise).posterior());
  }

  /** From the raw matrix, as in an optimiser, where each step needs a new factor. */
  private static Call prepareParameterGradient(Problem problem) {
    Supplier<Gaussian> p = problem.createGaussianFactory("p");
    double[] x = problem.getPoint();
    return () -> readGradient(p.get().parameterGradient(x));
  }

  private static Call prepareKlGradient(Problem problem) {
    Supplier<Gaussian> p = problem.createGaussianFactory("p");
    Supplier<Gaussian> q = problem.createGaussianFactory("q");
    return () -> {
      KlGradient gradient = q.get().klGradient(p.get());
      return List.of(gradient.value(), readGradient(gradient.q()), readGradient(gradient.p()));
    };
  }

  private static Call prepareWeightedFit(
      Problem problem, BiFunction<Points, double[], Gaussian> fit) {
    Points data = problem.getPoints();
    double[] weights = problem.getWeights();
    return () -> forceFactorization(fit.apply(data, weights));
  }

  private static List<Object> forceFactorization(Gaussian result) {
    return List.of(result.mean(), result.covariance().logDeterminant());
  }

  private static List<Object> readGradient(Gradient gradient) {
    return List.of(gradient.mean(), gradient.covariance());
  }

  private static Cost estimateFit(BenchmarkCase benchmarkCase) {
    return Cost.estimateBatchProduct(benchmarkCase).plus(Cost.estimateFactorization(benchmarkCase));
  }

  private static Cost estimateRankOneUpdate(BenchmarkCase benchmarkCase) {
    return Cost.estimateMatrixCopy(benchmarkCase)
        .plusFlops(3.0 * benchmarkCase.dimension() * benchmarkCase.dimension());
  }

  private static int[] selectMarginalIndices(Problem problem) {
    int count = Math.min(MARGINAL_DIMENSION, problem.getDimension());
    return IntStream.range(0, count).map(i -> i * (problem.getDimension() / count)).toArray();
  }

  /** A vector v in the support with vᵀ Σ⁻¹ v at most 1/4, so that Σ − v vᵀ stays valid. */
  private static double[] createUpdateVector(Problem problem) {
    double bound = 0.5 / Math.sqrt(problem.getDimension());
    double[] z = problem.getInputs().getUniform("direction", -bound, bound, problem.getDimension());
    return problem.createGaussian("p").covariance().unwhiten(z);
  }

  private static double[][] getObservationRows(Problem problem) {
    return Inputs.splitRows(problem.getObservationMatrix(), problem.getDimension());
  }

  private static Covariance createObservationNoise(Problem problem) {
    return Covariance.dense(problem.getObservationCount(), problem.getObservationNoise());
  }

  /** A precision stores no entry of Σ, so each coordinate takes a solve. */
  private static Cost estimateSmallMarginal(BenchmarkCase benchmarkCase) {
    Cost factorization =
        new Cost(Math.pow(MARGINAL_DIMENSION, 3), MARGINAL_DIMENSION * MARGINAL_DIMENSION);
    return List.of(Structure.PRECISION, Structure.BANDED_PRECISION)
            .contains(benchmarkCase.structure())
        ? factorization.plus(Cost.estimateVectorProducts(benchmarkCase, MARGINAL_DIMENSION))
        : factorization;
  }
}
