package io.github.covary.bench.workload;

import java.util.List;
import java.util.stream.Stream;

/** Every operation, by name. */
public final class Operations {
  /** The operations whose cost depends on the covariance's structure. */
  public static final List<Operation> STRUCTURED =
      Stream.of(
              CoreOperations.listGaussianOperations(),
              PredictionOperations.listStructuredOperations(),
              CoreOperations.listCovarianceOperations(),
              SpectralOperations.listStructuredOperations(),
              InferenceOperations.listStructuredOperations())
          .flatMap(List::stream)
          .toList();

  /** The operations whose cost is the same for every structure. */
  public static final List<Operation> UNSTRUCTURED =
      Stream.of(
              InferenceOperations.listFitOperations(),
              SpectralOperations.listCorrelationOperations(),
              CdfOperations.listStandardNormalOperations(),
              EstimationOperations.listOperations(),
              QuasiRandomAndTailOperations.listOperations(),
              BoxOperations.listOperations(),
              CoreOperations.listValueOperations())
          .flatMap(List::stream)
          .toList();

  /** The methods of {@code GaussianBatch}, on m members. */
  public static final List<Operation> BATCHED = BatchOperations.listOperations();

  public static final List<Operation> ALL =
      Stream.of(
              STRUCTURED,
              UNSTRUCTURED,
              BATCHED,
              ChainOperations.listOperations(),
              CdfOperations.listBivariateOperations(),
              StorageOperations.listOperations(),
              List.of(
                  InferenceOperations.createKalmanOperation(),
                  PredictionOperations.createVariationalStep(),
                  CoreOperations.createFrobeniusOperation()))
          .flatMap(List::stream)
          .toList();

  private Operations() {}

  public static Operation getByName(String name) {
    return ALL.stream()
        .filter(operation -> operation.name().equals(name))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "unknown operation '"
                    + name
                    + "'; choose from "
                    + ALL.stream().map(Operation::name).toList()));
  }
}
