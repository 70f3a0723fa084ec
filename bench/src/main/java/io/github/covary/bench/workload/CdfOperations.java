package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Gaussian;
import io.github.covary.StandardNormal;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The functions of {@link StandardNormal} on n × m values, and batches of bivariate cdfs. */
final class CdfOperations {
  /** A rational function and an exponential. */
  private static final double FLOPS_PER_VALUE = 60;

  /** The shortest rule has 12 rational functions. */
  private static final double FLOPS_PER_BIVARIATE_CDF = 12 * FLOPS_PER_VALUE;

  private CdfOperations() {}

  static List<Operation> listStandardNormalOperations() {
    return List.of(
        createArrayOperation("standardNormalCdf", -6, 6, StandardNormal::computeCdf),
        createArrayOperation("standardNormalLogCdf", -6, 6, StandardNormal::computeLogCdf),
        createArrayOperation("standardNormalQuantile", 0, 1, StandardNormal::computeQuantile));
  }

  /**
   * One call under two names, for n = 2. The first is compared with SciPy's multivariate_normal,
   * and the second with formulas written from its ufuncs, which have only absolute accuracy.
   */
  static List<Operation> listBivariateOperations() {
    return Stream.of("bivariateLogCdf", "bivariateLogCdfByUfunc")
        .map(name ->
            createOperation(
                name,
                benchmarkCase ->
                    Cost.estimateBatchCopy(benchmarkCase)
                        .plusFlops(FLOPS_PER_BIVARIATE_CDF * benchmarkCase.pointCount()),
                Problem::getPoints,
                Gaussian::computeLogCdf))
        .toList();
  }

  private static Operation createArrayOperation(
      String name, double low, double high, UnaryOperator<double[]> function) {
    return createOperation(
        name,
        benchmarkCase ->
            new Cost(FLOPS_PER_VALUE, 2)
                .times((double) benchmarkCase.dimension() * benchmarkCase.pointCount()),
        problem -> {
          double[] values =
              problem
                  .getInputs()
                  .getUniform("values", low, high, problem.getPointCount(), problem.getDimension());
          return () -> function.apply(values);
        });
  }
}
