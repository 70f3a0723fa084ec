package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Scoring, sampling and fitting on each storage. The operation's name ends in the storage's. */
public final class StorageOperations {
  /** The storage that the others are compared with is first. */
  public static final List<String> STORAGE_NAMES =
      List.of("Doubles", "Floats", "DoubleSegment", "FloatSegment");

  private static final RandomKey KEY = RandomKey.of(42);

  private StorageOperations() {}

  static List<Operation> listOperations() {
    return STORAGE_NAMES.stream().flatMap(StorageOperations::streamOperations).toList();
  }

  private static Stream<Operation> streamOperations(String storageName) {
    Function<Problem, Points> factory = problem -> createPoints(problem, storageName);
    return Stream.of(
        createOperation(
            "logProb" + storageName, Cost::estimateBatchProduct, factory, Gaussian::logProb),
        createOperation(
            "sample" + storageName,
            Cost::estimateBatchProduct,
            problem -> {
              Gaussian p = problem.createGaussian("p");
              Points out = factory.apply(problem);
              return Call.of(
                  () -> {
                    p.sampleInto(KEY, 0, out);
                    return out;
                  },
                  Points::toRows);
            }),
        createOperation(
            "fit" + storageName,
            Cost::estimateBatchProduct,
            factory,
            (_, data) -> Gaussian.fit(data).entropy()));
  }

  private static Points createPoints(Problem problem, String storageName) {
    int n = problem.getDimension();
    int length = n * problem.getPointCount();
    Points points =
        switch (storageName) {
          case "Doubles" -> Points.wrap(new double[length], n);
          case "Floats" -> Points.wrap(new float[length], n);
          case "DoubleSegment" ->
              Points.wrap(Arena.ofAuto().allocate(JAVA_DOUBLE, length), JAVA_DOUBLE, n);
          default -> Points.wrap(Arena.ofAuto().allocate(JAVA_FLOAT, length), JAVA_FLOAT, n);
        };
    problem.createGaussian("p").sampleInto(KEY, 0, points);
    return points;
  }
}
