package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createGetter;
import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.bench.LibraryInternals;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Densities, samples, divergences and the covariance's own methods. */
final class CoreOperations {
  private static final RandomKey KEY = RandomKey.of(42);

  /** Enough keys that the branch predictor cannot predict their samples. A power of two. */
  private static final int KEY_COUNT = 4096;

  private CoreOperations() {}

  static List<Operation> listGaussianOperations() {
    return List.of(
        createOperation(
            "logProb", Cost::estimateBatchProduct, Problem::getPoints, Gaussian::logProb),
        createOperation(
            "logProbRows", Cost::estimateBatchProduct, CoreOperations::getRows, Gaussian::logProb),
        createOperation(
            "logProbOne", Cost::estimateVectorProduct, CoreOperations::prepareLogProbOne),
        createOperation(
            "logProbInto", Cost::estimateBatchProduct, CoreOperations::prepareLogProbInto),
        createOperation(
            "logProbFresh",
            benchmarkCase ->
                Cost.estimateFactorization(benchmarkCase)
                    .plus(Cost.estimateVectorProduct(benchmarkCase)),
            CoreOperations::prepareLogProbFresh),
        createOperation(
            "mahalanobisSquared",
            Cost::estimateBatchProduct,
            Problem::getPoints,
            Gaussian::mahalanobisSquared),
        createOperation(
            "mahalanobisSquaredOne",
            Cost::estimateVectorProduct,
            Problem::getPoint,
            Gaussian::mahalanobisSquared),
        createOperation(
            "sample",
            Cost::estimateBatchProduct,
            problem -> new int[] {problem.getPointCount()},
            (p, shape) -> p.sample(KEY, shape)),
        createOperation("sampleOne", Cost::estimateVectorProduct, CoreOperations::prepareSampleOne),
        createOperation(
            "sampleInto",
            Cost::estimateBatchProduct,
            Problem::getPoints,
            CoreOperations::sampleInto),
        createOperation("kl", Cost::estimateFactorization, CoreOperations::prepareKl),
        createOperation(
            "klFromStandard",
            CoreOperations::estimateInverseDiagonal,
            CoreOperations::createStandardGaussian,
            (p, q) -> q.klDivergence(p)),
        createOperation(
            "klToStandard",
            Cost::estimateVectorProduct,
            CoreOperations::createStandardGaussian,
            Gaussian::klDivergence),
        createOperation(
                "klToDense",
                benchmarkCase ->
                    Cost.estimateVectorProducts(benchmarkCase, benchmarkCase.dimension())
                        .plus(Cost.estimateCubic(benchmarkCase, 1.0 / 3)),
                CoreOperations::createDenseGaussian,
                Gaussian::klDivergence)
            .withSquareOperand(),
        createOperation(
            "crossEntropy",
            Cost::estimateFactorization,
            problem -> problem.createGaussian("q"),
            Gaussian::crossEntropy),
        createOperation(
            "entropy",
            benchmarkCase -> new Cost(1, 1),
            problem -> Call.ofDouble(problem.createGaussian("p")::entropy)),
        createGetter("variance", Cost::estimateVectorCopy, Gaussian::variance),
        createGetter("stddev", Cost::estimateVectorCopy, Gaussian::stddev),
        createGetter("covarianceMatrix", Cost::estimateMatrixCopy, Gaussian::covarianceMatrix)
            .withSquareOperand(),
        createOperation(
            "equals",
            benchmarkCase -> Cost.estimateStorage(benchmarkCase).times(2),
            problem -> problem.createGaussian("p"),
            Gaussian::equals),
        createGetter(
            "hashCode",
            benchmarkCase ->
                Cost.estimateStorage(benchmarkCase).plus(Cost.estimateVectorCopy(benchmarkCase)),
            Gaussian::hashCode));
  }

  static List<Operation> listCovarianceOperations() {
    List<Operation> operations = new ArrayList<>();
    operations.addAll(listProductOperations("whiten", 1, Covariance::whiten, Covariance::whiten));
    operations.addAll(
        listProductOperations("unwhiten", 1, Covariance::unwhiten, Covariance::unwhiten));
    operations.addAll(listProductOperations("solve", 2, Covariance::solve, Covariance::solve));
    operations.addAll(
        listProductOperations("multiply", 2, Covariance::multiply, Covariance::multiply));
    operations.addAll(
        List.of(
            createOperation("factor", Cost::estimateFactorization, CoreOperations::prepareFactor),
            // Lambdas link on their first call. A method reference to a method that a baseline
            // build
            // lacks would fail here, for every case.
            createGetter("toParameters", Cost::estimateStorage, p -> p.covariance().toParameters()),
            createOperation(
                "fromParameters",
                Cost::estimateFactorization,
                problem -> problem.createGaussian("p").covariance().toParameters(),
                (_, parameters) -> Covariance.fromParameters(parameters).logDeterminant()),
            createGetter(
                "toSemidefinite",
                _ -> new Cost(1, 1),
                p -> p.covariance().toSemidefinite().logDeterminant()),
            createGetter("toMatrix", Cost::estimateMatrixCopy, p -> p.covariance().toMatrix())
                .withSquareOperand(),
            createGetter("cholesky", Cost::estimateMatrixCopy, p -> p.covariance().cholesky())
                .withSquareOperand(),
            createGetter(
                "times",
                Cost::estimateFactorization,
                p -> p.covariance().times(2).logDeterminant()),
            createGetter(
                "plusDiagonal",
                benchmarkCase ->
                    Cost.estimateFactorization(
                        switch (benchmarkCase.structure()) {
                          case KRONECKER -> benchmarkCase.withStructure(Structure.NOISY_KRONECKER);
                          case BANDED_PRECISION -> benchmarkCase.withStructure(Structure.DENSE);
                          default -> benchmarkCase;
                        }),
                p -> p.covariance().plusDiagonal(1).logDeterminant()),
            createOperation(
                    "plusDiagonalVector",
                    benchmarkCase ->
                        Cost.estimateResultFactorization(
                            benchmarkCase,
                            Structure.BANDED_PRECISION,
                            Structure.TOEPLITZ,
                            Structure.KRONECKER,
                            Structure.NOISY_KRONECKER),
                    problem ->
                        problem.getInputs().getUniform("added", 1, 2, problem.getDimension()),
                    (p, variances) -> p.covariance().plusDiagonal(variances).logDeterminant())
                .withSquareOperand()));
    return operations;
  }

  /** Points, keys, and the Gaussian's methods that do not read its covariance. */
  static List<Operation> listValueOperations() {
    return List.of(
        createOperation(
            "of",
            Cost::estimateMatrixCopy,
            problem -> Inputs.splitRows(problem.getMatrix("p"), problem.getDimension()),
            (p, matrix) -> Gaussian.of(matrix[0], matrix)),
        createGetter("mean", Cost::estimateVectorCopy, Gaussian::mean),
        createGetter("median", Cost::estimateVectorCopy, Gaussian::median),
        createGetter("mode", Cost::estimateVectorCopy, Gaussian::mode),
        createOperation(
            "withMean", Cost::estimateVectorCopy, Problem::getPoint, Gaussian::withMean),
        createGetter(
            "withCovariance", Cost::estimateVectorCopy, p -> p.withCovariance(p.covariance())),
        createGetter("standard", Cost::estimateVectorCopy, p -> Gaussian.standard(p.dimension())),
        createOperation(
            "allocate",
            Cost::estimateBatchCopy,
            Problem::getPointCount,
            (p, m) -> Points.allocate(m, p.dimension())),
        createOperation(
            "copyOf",
            Cost::estimateBatchCopy,
            CoreOperations::getRows,
            (p, rows) -> Points.copyOf(rows)),
        createOperation(
            "toRows", Cost::estimateBatchCopy, Problem::getPoints, (p, points) -> points.toRows()),
        createOperation(
            "point", Cost::estimateVectorCopy, Problem::getPoints, (p, points) -> points.point(0)),
        createOperation(
            "foldIn",
            benchmarkCase -> new Cost(Cost.RANDOM_VALUE_FLOPS, 2),
            Problem::getPointCount,
            (p, m) -> KEY.foldIn(m)),
        createOperation(
            "split",
            benchmarkCase -> new Cost(Cost.RANDOM_VALUE_FLOPS, 2).times(benchmarkCase.pointCount()),
            Problem::getPointCount,
            (p, m) -> KEY.split(m).toArray()));
  }

  /** The squared norm of an n × n matrix, which no public method exposes alone. */
  static Operation createFrobeniusOperation() {
    return createOperation(
        "frobenius",
        benchmarkCase ->
            Cost.estimateMatrixCopy(benchmarkCase)
                .plusFlops(2.0 * benchmarkCase.dimension() * benchmarkCase.dimension()),
        problem -> {
          double[] matrix = problem.getMatrix("p");
          return Call.ofDouble(() -> LibraryInternals.computeSquaredNorm(matrix));
        });
  }

  /** A method of Covariance on a batch and on one vector, which applies factorCount factors. */
  private static List<Operation> listProductOperations(
      String name,
      int factorCount,
      BiFunction<Covariance, Points, Points> batch,
      BiFunction<Covariance, double[], double[]> single) {
    return List.of(
        createOperation(
            name,
            benchmarkCase -> Cost.estimateBatchProduct(benchmarkCase).times(factorCount),
            Problem::getPoints,
            (p, x) -> batch.apply(p.covariance(), x)),
        createOperation(
            name + "One",
            benchmarkCase -> Cost.estimateVectorProduct(benchmarkCase).times(factorCount),
            Problem::getPoint,
            (p, x) -> single.apply(p.covariance(), x)));
  }

  private static Call prepareFactor(Problem problem) {
    Supplier<Covariance> factory = problem.createCovarianceFactory("p");
    return Call.ofDouble(() -> factory.get().logDeterminant());
  }

  private static Call prepareKl(Problem problem) {
    Gaussian p = problem.createGaussian("p");
    Gaussian q = problem.createGaussian("q");
    return Call.ofDouble(() -> q.klDivergence(p));
  }

  private static Call prepareLogProbOne(Problem problem) {
    Gaussian p = problem.createGaussian("p");
    double[] x = problem.getPoint();
    return Call.ofDouble(() -> p.logProb(x));
  }

  private static Call prepareLogProbFresh(Problem problem) {
    Supplier<Gaussian> factory = problem.createGaussianFactory("p");
    double[] x = problem.getPoint();
    return Call.ofDouble(() -> factory.get().logProb(x));
  }

  private static Call prepareLogProbInto(Problem problem) {
    Gaussian p = problem.createGaussian("p");
    Points points = problem.getPoints();
    double[] output = new double[problem.getPointCount()];
    return () -> {
      p.logProbInto(points, output);
      return output;
    };
  }

  private static Call prepareSampleOne(Problem problem) {
    Gaussian p = problem.createGaussian("p");
    RandomKey[] keys = KEY.split(KEY_COUNT).toArray(RandomKey[]::new);
    int[] callCount = {0};
    return () -> p.sample(keys[callCount[0]++ & (KEY_COUNT - 1)]);
  }

  private static Points sampleInto(Gaussian p, Points output) {
    p.sampleInto(KEY, 0, output);
    return output;
  }

  private static Cost estimateInverseDiagonal(BenchmarkCase benchmarkCase) {
    return Cost.estimateFactorization(benchmarkCase)
        .plus(Cost.estimateVectorProduct(benchmarkCase));
  }

  private static Gaussian createStandardGaussian(Problem problem) {
    return Gaussian.standard(problem.getDimension());
  }

  private static Gaussian createDenseGaussian(Problem problem) {
    return new Problem(BenchmarkCase.createDense("kl", problem.getDimension(), 1))
        .createGaussian("q");
  }

  private static double[][] getRows(Problem problem) {
    return Inputs.splitRows(problem.getBatch(), problem.getDimension());
  }
}
