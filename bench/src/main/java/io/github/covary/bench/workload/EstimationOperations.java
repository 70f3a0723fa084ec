package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianMixture;
import io.github.covary.MixtureFit;
import io.github.covary.MixtureOptions;
import io.github.covary.MomentAccumulator;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * Shrinkage, streaming and mixtures. The mixtures' components overlap, so EM can skip no pair of a
 * row and a component.
 */
final class EstimationOperations {
  private static final int COMPONENT_COUNT = 16;
  private static final RandomKey KEY = RandomKey.of(1);

  /** An iteration's E and M steps, and the E step that scores its result. */
  private static final int STEP_COUNT = 3;

  private static final MixtureOptions OPTIONS = MixtureOptions.createDefault().withMaxIterations(1);

  private EstimationOperations() {}

  static List<Operation> listOperations() {
    return List.of(
        createOperation(
            "fitLedoitWolf",
            EstimationOperations::estimateGram,
            EstimationOperations::prepareLedoitWolf),
        createOperation(
            "addPoint", EstimationOperations::estimateGram, EstimationOperations::prepareAddPoint),
        createOperation(
            "addPoints",
            EstimationOperations::estimateGram,
            Problem::getPoints,
            (_, data) -> accumulatePoints(data).toGaussian().variance()),
        createOperation(
            "mergeFrom",
            benchmarkCase -> Cost.estimateCubic(benchmarkCase, 1),
            problem -> accumulatePoints(problem.getPoints()),
            (p, part) ->
                new MomentAccumulator(p.dimension()).mergeFrom(part).toGaussian().variance()),
        createOperation(
            "refineFit",
            benchmarkCase -> estimateGram(benchmarkCase).times(COMPONENT_COUNT * STEP_COUNT),
            problem -> prepareRefineFit(problem, false)),
        createOperation(
            "refineFitDiagonal",
            benchmarkCase ->
                Cost.estimateBatchCopy(benchmarkCase).times(COMPONENT_COUNT * STEP_COUNT),
            problem -> prepareRefineFit(problem, true)),
        createMixtureOperation("mixtureLogProb", GaussianMixture::logProb),
        createMixtureOperation("computeResponsibilities", GaussianMixture::computeResponsibilities),
        createOperation(
            "mixtureSample",
            EstimationOperations::estimateGram,
            problem -> {
              GaussianMixture mixture = createMixture(problem, false);
              return () -> mixture.sample(KEY, problem.getPointCount());
            }),
        createOperation(
            "matchMoments",
            benchmarkCase -> Cost.estimateCubic(benchmarkCase, 1),
            problem -> createMixture(problem, false),
            (_, mixture) -> mixture.matchMoments().entropy()));
  }

  private static Cost estimateGram(BenchmarkCase benchmarkCase) {
    double n = benchmarkCase.dimension();
    double m = benchmarkCase.pointCount();
    return Cost.estimateBatchCopy(benchmarkCase).plusFlops(n * m * Math.min(n, m));
  }

  private static Operation createMixtureOperation(
      String name, BiFunction<GaussianMixture, Points, Object> method) {
    return createOperation(
        name,
        benchmarkCase -> Cost.estimateBatchProduct(benchmarkCase).times(COMPONENT_COUNT),
        problem -> {
          GaussianMixture mixture = createMixture(problem, false);
          Points points = problem.getPoints();
          return () -> method.apply(mixture, points);
        });
  }

  /** Columns of unequal variance, so that the intensity is below 1. */
  private static Call prepareLedoitWolf(Problem problem) {
    int n = problem.getDimension();
    double[] scales = problem.getInputs().getUniform("scales", 0, 1, n);
    double[] points = problem.getBatch();
    Points data =
        Points.wrap(
            IntStream.range(0, points.length)
                .mapToDouble(i -> points[i] / (0.1 + scales[i % n]))
                .toArray(),
            n);
    return Call.of(() -> Gaussian.fitLedoitWolf(data), Gaussian::covarianceMatrix);
  }

  private static Call prepareAddPoint(Problem problem) {
    double[][] rows = problem.getPoints().toRows();
    return () -> {
      var accumulator = new MomentAccumulator(problem.getDimension());
      for (double[] row : rows) {
        accumulator.addPoint(row);
      }
      return accumulator.toGaussian().variance();
    };
  }

  private static MomentAccumulator accumulatePoints(Points points) {
    return new MomentAccumulator(points.dimension()).addPoints(points);
  }

  /** scikit-learn's regularization is absolute, so neither library uses any. */
  private static Call prepareRefineFit(Problem problem, boolean isDiagonal) {
    GaussianMixture start = createMixture(problem, isDiagonal);
    Points data = problem.getPoints();
    MixtureOptions options = OPTIONS.withRegularization(0).withDiagonalCovariance(isDiagonal);
    return Call.of(() -> start.refineFit(data, options), EstimationOperations::listParameters);
  }

  private static Object listParameters(MixtureFit fit) {
    List<Gaussian> components = fit.mixture().components();
    return List.of(
        fit.mixture().weights(),
        components.stream().map(Gaussian::mean).toList(),
        components.stream().map(Gaussian::variance).toList());
  }

  private static GaussianMixture createMixture(Problem problem, boolean isDiagonal) {
    int n = problem.getDimension();
    double bound = 1 / Math.sqrt(n);
    double[] means = problem.getInputs().getUniform("means", -bound, bound, COMPONENT_COUNT, n);
    double[][] matrices =
        Inputs.splitRows(
            problem.getInputs().getPositiveDefinite("covariances", COMPONENT_COUNT, n), n * n);
    List<Gaussian> components =
        IntStream.range(0, COMPONENT_COUNT)
            .mapToObj(k -> {
              Covariance dense = Covariance.dense(n, matrices[k]);
              return new Gaussian(
                  Arrays.copyOfRange(means, k * n, (k + 1) * n),
                  isDiagonal ? Covariance.diagonal(dense.variance()) : dense);
            })
            .toList();
    return new GaussianMixture(
        problem.getInputs().getUniform("mixture_weights", 1, 2, COMPONENT_COUNT), components);
  }
}
