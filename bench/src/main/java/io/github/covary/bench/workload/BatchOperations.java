package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianBatch;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The methods of a {@link GaussianBatch} of m members. A lazy result is forced by its entropy. */
final class BatchOperations {
  static final int SCAN_POINT_COUNT = 100;

  private BatchOperations() {}

  static List<Operation> listOperations() {
    return List.of(
        createFromInputs("batchLogProbFresh", 0.33, BatchOperations::prepareFreshLogProb),
        createFromInputs("batchKalman", 4, BatchOperations::prepareKalman),
        createFromInputs("batchObserveMasked", 1.33, BatchOperations::prepareMaskedObserve),
        createFromInputs(
            "batchFromGaussians",
            0,
            inputs -> {
              List<Gaussian> gaussians = inputs.createGaussians("p");
              return Call.of(() -> GaussianBatch.fromGaussians(gaussians), GaussianBatch::entropy);
            }),
        createMethod(
            "batchLogProb", inputs -> inputs.problem().getPoints(), GaussianBatch::logProb),
        createMethod(
            "batchMahalanobis",
            inputs -> inputs.problem().getPoints(),
            GaussianBatch::mahalanobisSquared),
        createMethod(
            "batchPairwise",
            BatchProblem::getScan,
            GaussianBatch::computePairwiseMahalanobisSquared),
        createMethod("batchKl", inputs -> inputs.createBatch("q"), GaussianBatch::klDivergence),
        createMethod("batchSample", _ -> RandomKey.of(1), GaussianBatch::sample),
        createMethod("batchEntropy", inputs -> inputs, (p, _) -> p.entropy()),
        createMethod(
            "batchGetMoments",
            inputs -> inputs,
            (p, _) -> List.of(p.getMeans(), p.getCovariances())),
        createMethod("batchGetGaussian", _ -> 0, (p, index) -> p.getGaussian(index).mean()),
        createMethod(
            "batchTransform", BatchProblem::getObservationRows, (p, h) -> p.transform(h).entropy()),
        createMethod("batchPlus", BatchProblem::createProcessNoise, (p, q) -> p.plus(q).entropy()));
  }

  /** An operation of at least coefficient × n³ flops per member. */
  private static Operation createFromInputs(
      String name, double coefficient, Function<BatchProblem, Call> callFactory) {
    return createOperation(
        name,
        benchmarkCase ->
            Cost.estimateCubic(benchmarkCase, coefficient).times(benchmarkCase.pointCount()),
        problem -> callFactory.apply(new BatchProblem(problem)));
  }

  /** A method of the batch "p", with one prepared argument. */
  private static <A> Operation createMethod(
      String name,
      Function<BatchProblem, A> argument,
      BiFunction<GaussianBatch, A, Object> method) {
    return createFromInputs(
        name,
        0,
        inputs -> {
          GaussianBatch p = inputs.createBatch("p");
          A prepared = argument.apply(inputs);
          return () -> method.apply(p, prepared);
        });
  }

  private static Call prepareFreshLogProb(BatchProblem inputs) {
    Points points = inputs.problem().getPoints();
    Points means = Points.wrap(inputs.getMeans("p"), points.dimension());
    double[] covariances = inputs.getCovariances("p");
    return () -> GaussianBatch.fromArrays(means, covariances).logProb(points);
  }

  /** One predict and update. Each call starts from the previous posterior, as a filter does. */
  private static Call prepareKalman(BatchProblem inputs) {
    double[][] f = inputs.getTransitionRows();
    double[][] h = inputs.getObservationRows();
    Points y = inputs.getMeasurements();
    Covariance processNoise = inputs.createProcessNoise();
    Covariance noise = inputs.createObservationNoise();
    GaussianBatch[] state = {inputs.createBatch("p")};
    return Call.of(
        () -> {
          state[0] = state[0].transform(f).plus(processNoise).observe(h, y, noise).posterior();
          return state[0];
        },
        posterior -> List.of(posterior.getMeans(), posterior.getCovariances()));
  }

  private static Call prepareMaskedObserve(BatchProblem inputs) {
    GaussianBatch p = inputs.createBatch("p");
    double[][] h = inputs.getObservationRows();
    Points y = inputs.getMeasurements();
    Covariance noise = inputs.createObservationNoise();
    boolean[] isObserved = new boolean[p.count()];
    for (int i = 0; i < isObserved.length; i++) {
      isObserved[i] = i % 5 != 0;
    }
    return () -> p.observe(h, y, noise, isObserved).logEvidence();
  }
}
