package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createGetter;
import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import java.util.List;

/** Quasi-random draws, and the distribution of the Mahalanobis distance. */
final class QuasiRandomAndTailOperations {
  private static final RandomKey KEY = RandomKey.of(42);

  /** The Python peer assumes the same fit. */
  private static final int FIT_ROWS_PER_DIMENSION = 10;

  private QuasiRandomAndTailOperations() {}

  static List<Operation> listOperations() {
    return List.of(
        createOperation(
            "sampleQuasiRandom",
            Cost::estimateBatchProduct,
            Problem::getPointCount,
            (p, count) -> p.sampleQuasiRandom(KEY, count)),
        createOperation(
            "sampleQuasiRandomInto",
            Cost::estimateBatchProduct,
            Problem::getPoints,
            (p, out) -> {
              p.sampleQuasiRandomInto(KEY, 0, out);
              return out;
            }),
        createOperation(
            "computeTailProbability",
            Cost::estimateBatchProduct,
            Problem::getPoints,
            Gaussian::computeTailProbability),
        createOperation(
            "computeTailProbabilityOfFit",
            Cost::estimateBatchProduct,
            Problem::getPoints,
            (p, points) ->
                p.computeTailProbability(points, (long) FIT_ROWS_PER_DIMENSION * p.dimension())),
        createGetter(
            "computeMahalanobisSquaredQuantile",
            _ -> new Cost(1, 1),
            p -> p.computeMahalanobisSquaredQuantile(0.99)));
  }
}
