package io.github.covary.bench.peer;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.bench.workload.BatchProblem;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** A batch's operations as a loop over single Gaussians, which cache their factors. */
public final class GaussianLoop {
  private static final Map<String, Function<Problem, Call>> OPERATIONS =
      Map.of(
          "batchLogProbFresh", GaussianLoop::prepareFreshLogProb,
          "batchLogProb", GaussianLoop::prepareLogProb,
          "batchKl", GaussianLoop::prepareKl,
          "batchPairwise", GaussianLoop::preparePairwise,
          "batchKalman", GaussianLoop::prepareKalman);

  private GaussianLoop() {}

  public static List<Function<Problem, Call>> listVariants(BenchmarkCase benchmarkCase) {

    return Stream.ofNullable(OPERATIONS.get(benchmarkCase.operation().name())).toList();
  }

  private static Call createScoreLoop(Problem problem, IntToDoubleFunction score) {
    return () -> {
      double[] scores = new double[problem.getPointCount()];
      Arrays.setAll(scores, score);
      return scores;
    };
  }

  private static double[][] getPointRows(Problem problem) {
    return Points.wrap(problem.getBatch(), problem.getDimension()).toRows();
  }

  private static Call prepareFreshLogProb(Problem problem) {
    BatchProblem inputs = new BatchProblem(problem);
    double[] means = inputs.getMeans("p");
    double[] covariances = inputs.getCovariances("p");
    double[][] points = getPointRows(problem);
    return createScoreLoop(
        problem, i -> inputs.createGaussian(means, covariances, i).logProb(points[i]));
  }

  private static Call prepareLogProb(Problem problem) {
    List<Gaussian> p = new BatchProblem(problem).createGaussians("p");
    double[][] points = getPointRows(problem);
    return createScoreLoop(problem, i -> p.get(i).logProb(points[i]));
  }

  private static Call prepareKl(Problem problem) {
    List<Gaussian> p = new BatchProblem(problem).createGaussians("p");
    List<Gaussian> q = new BatchProblem(problem).createGaussians("q");
    return createScoreLoop(problem, i -> p.get(i).klDivergence(q.get(i)));
  }

  private static Call preparePairwise(Problem problem) {
    List<Gaussian> p = new BatchProblem(problem).createGaussians("p");
    Points scan = new BatchProblem(problem).getScan();
    return () -> p.stream().map(member -> member.mahalanobisSquared(scan)).toList();
  }

  private static Call prepareKalman(Problem problem) {
    BatchProblem inputs = new BatchProblem(problem);
    double[][] f = inputs.getTransitionRows();
    double[][] h = inputs.getObservationRows();
    double[][] y = inputs.getMeasurements().toRows();
    Covariance processNoise = inputs.createProcessNoise();
    Covariance noise = inputs.createObservationNoise();
    Gaussian[] states = inputs.createGaussians("p").toArray(Gaussian[]::new);
    return Call.of(
        () -> {
          Arrays.setAll(
              states,
              i -> states[i].transform(f).plus(processNoise).observe(h, y[i], noise).posterior());
          return List.of(states);
        },
        posteriors ->
            List.of(
                posteriors.stream().map(Gaussian::mean).toList(),
                posteriors.stream().map(Gaussian::covarianceMatrix).toList()));
  }
}
