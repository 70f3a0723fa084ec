package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.List;

/** Sequences of calls, whose cost depends on the structure that each step hands to the next. */
final class ChainOperations {
  private static final RandomKey KEY = RandomKey.of(42);

  /** In grid steps. At n = 2,000 the kernel's numerical rank is then about 250. */
  private static final double LENGTHSCALE = 22;

  private ChainOperations() {}

  static List<Operation> listOperations() {
    return List.of(
        createOperation(
            "adaptiveChain",
            benchmarkCase ->
                Cost.estimateMatrixCopy(benchmarkCase).times(benchmarkCase.pointCount()),
            ChainOperations::prepareAdaptiveChain),
        createOperation(
            "factorModelByTransform",
            ChainOperations::estimateFactorModel,
            problem -> prepareFactorModel(problem, true)),
        createOperation(
            "factorModelByFactory",
            ChainOperations::estimateFactorModel,
            problem -> prepareFactorModel(problem, false)),
        createOperation(
            "smoothObserve", Cost::estimateMatrixCopy, problem -> preparePosterior(problem, 0)),
        createOperation(
            "smoothObserveAndDraw",
            Cost::estimateMatrixCopy,
            problem -> preparePosterior(problem, 1)),
        createOperation(
            "smoothLaterDraw",
            Cost::estimateVectorCopy,
            problem -> {
              Gaussian posterior = observeOneValue(createSmoothPrior(problem.getDimension()), 0);
              return () -> posterior.sample(KEY);
            }));
  }

  /** Adaptive Metropolis: m steps of a rank-one update and a draw, from the case's structure. */
  private static Call prepareAdaptiveChain(Problem problem) {
    Covariance start = problem.createGaussian("p").covariance();
    double[][] steps = Inputs.splitRows(problem.getBatch(), problem.getDimension());
    return () -> {
      Covariance covariance = start;
      double[] proposal = steps[0];
      for (double[] step : steps) {
        covariance = covariance.times(0.99).plusOuter(step);
        proposal = new Gaussian(step, covariance).sample(KEY);
      }
      return proposal;
    };
  }

  /** Builds and factors a model of m factors. */
  private static Call prepareFactorModel(Problem problem, boolean usesTransform) {
    double[][] loadings = Inputs.splitRows(problem.getBatch(), problem.getPointCount());
    double[] variances = problem.getInputs().getUniform("added", 1, 2, problem.getDimension());
    Gaussian factors = Gaussian.standard(problem.getPointCount());
    return Call.ofDouble(() ->
        (usesTransform
                ? factors.transform(loadings).plus(Covariance.diagonal(variances)).covariance()
                : Covariance.lowRankPlusDiagonal(loadings, variances))
            .logDeterminant());
  }

  private static Cost estimateFactorModel(BenchmarkCase benchmarkCase) {
    Cost copy = Cost.estimateBatchCopy(benchmarkCase);
    return copy.plusFlops(copy.doubleCount() * benchmarkCase.pointCount());
  }

  private static Call preparePosterior(Problem problem, int drawCount) {
    Gaussian prior = observeOneValue(createSmoothPrior(problem.getDimension()), 0);
    return () -> {
      Gaussian posterior = observeOneValue(prior, prior.dimension() / 3);
      return drawCount == 0 ? posterior.mean() : posterior.sample(KEY);
    };
  }

  private static Gaussian createSmoothPrior(int n) {
    double[][] kernel = new double[n][n];
    for (int i = 0; i < n; i++) {
      int row = i;
      Arrays.setAll(kernel[i], j -> Math.exp(-0.5 * Math.pow((row - j) / LENGTHSCALE, 2)));
    }
    return Gaussian.of(new double[n], kernel);
  }

  private static Gaussian observeOneValue(Gaussian prior, int index) {
    return prior
        .observe(new int[] {index}, new double[] {1}, Covariance.isotropic(1, 0.1))
        .posterior();
  }
}
