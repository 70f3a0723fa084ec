package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.IntegrationOptions;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.TruncatedGaussian;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Box probabilities and truncation, for an AR(1) process. The peers repeat these constants. */
final class BoxOperations {
  private static final double CORRELATION = 0.7;
  private static final double LOWER_BOUND = -1;
  private static final double UPPER_BOUND = 2;

  private static final double TAIL_BOUND = -20;

  /** A box this much wider has a usable acceptance rate in hundreds of dimensions. */
  private static final double TRUNCATION_MARGIN = 1;

  /** The fewest points of an integration. */
  private static final int MIN_SAMPLE_COUNT = 2048;

  /** Two cdfs and a quantile. */
  private static final double FLOPS_PER_VARIABLE = 180;

  private static final RandomKey KEY = RandomKey.of(42);

  /** Few enough points for the survey's largest dimension. */
  private static final IntegrationOptions MOMENT_OPTIONS = new IntegrationOptions(0.2, 8192, KEY);

  private BoxOperations() {}

  static List<Operation> listOperations() {
    return List.of(
        createOperation(
            "estimateProbability",
            BoxOperations::estimateIntegration,
            problem -> {
              Supplier<Gaussian> factory = createGaussianFactory(problem);
              double[] lower = createBounds(problem, LOWER_BOUND);
              double[] upper = createBounds(problem, UPPER_BOUND);
              return () ->
                  Math.exp(factory.get().estimateProbability(lower, upper).logProbability());
            }),
        createOperation(
            "computeCdf",
            BoxOperations::estimateIntegration,
            problem -> {
              Supplier<Gaussian> factory = createGaussianFactory(problem);
              double[] upper = createBounds(problem, UPPER_BOUND + TRUNCATION_MARGIN);
              return () -> factory.get().computeCdf(upper);
            }),
        createOperation(
            "computeLogCdf",
            BoxOperations::estimateIntegration,
            problem -> {
              Supplier<Gaussian> factory = createGaussianFactory(problem);
              double[] upper = createBounds(problem, TAIL_BOUND);
              return () -> factory.get().computeLogCdf(upper);
            }),
        createFirstCall("truncateToBox", truncated -> truncated.sample(KEY)),
        createFirstCall("truncatedMoments", truncated -> truncated.estimateMoments(MOMENT_OPTIONS)),
        createFirstCall(
            "truncatedGradient",
            truncated -> truncated.estimateLogProbabilityGradient(MOMENT_OPTIONS).mean()),
        createOperation(
            "truncatedSample",
            benchmarkCase -> estimatePoints(benchmarkCase, benchmarkCase.pointCount()),
            problem -> {
              TruncatedGaussian truncated = createTruncatedFactory(problem).get();
              return () -> truncated.sample(KEY, problem.getPointCount());
            }),
        createOperation(
            "truncatedLogProb",
            Cost::estimateBatchProduct,
            problem -> {
              TruncatedGaussian truncated = createTruncatedFactory(problem).get();
              Points points = truncated.sample(KEY, problem.getPointCount());
              return () -> truncated.logProb(points);
            }));
  }

  /** Times a method with the setup that it caches. */
  private static Operation createFirstCall(
      String name, Function<TruncatedGaussian, Object> method) {
    return createOperation(
        name,
        BoxOperations::estimateIntegration,
        problem -> {
          Supplier<TruncatedGaussian> factory = createTruncatedFactory(problem);
          return () -> method.apply(factory.get());
        });
  }

  /** Starts from the matrix on each call, as the peers do. */
  private static Supplier<Gaussian> createGaussianFactory(Problem problem) {
    int n = problem.getDimension();
    double[] entries = new double[n * n];
    Arrays.setAll(entries, i -> Math.pow(CORRELATION, Math.abs(i / n - i % n)));
    double[][] matrix = Inputs.splitRows(entries, n);
    return () -> new Gaussian(new double[n], Covariance.dense(matrix));
  }

  private static Supplier<TruncatedGaussian> createTruncatedFactory(Problem problem) {
    Gaussian gaussian = createGaussianFactory(problem).get();
    double[] lower = createBounds(problem, LOWER_BOUND - TRUNCATION_MARGIN);
    double[] upper = createBounds(problem, UPPER_BOUND + TRUNCATION_MARGIN);
    return () -> gaussian.truncateToBox(lower, upper);
  }

  private static double[] createBounds(Problem problem, double bound) {
    double[] bounds = new double[problem.getDimension()];
    Arrays.fill(bounds, bound);
    return bounds;
  }

  private static Cost estimateIntegration(BenchmarkCase benchmarkCase) {
    return Cost.estimateCubic(benchmarkCase, 2)
        .plus(estimatePoints(benchmarkCase, MIN_SAMPLE_COUNT));
  }

  private static Cost estimatePoints(BenchmarkCase benchmarkCase, double count) {
    return Cost.estimateVectorProducts(benchmarkCase, count)
        .plusFlops(FLOPS_PER_VARIABLE * count * benchmarkCase.dimension());
  }
}
