package io.github.covary.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Problem;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SurveySuiteTest {
  /** Factories, which "factor" times for each structure, and constant-time accessors. */
  private static final Set<String> METHODS_WITHOUT_OPERATION =
      Set.of(
          "dense",
          "diagonal",
          "isotropic",
          "fromCholesky",
          "fromPrecision",
          "blockDiagonal",
          "kronecker",
          "lowRankPlusDiagonal",
          "banded",
          "fromBandedPrecision",
          "fromAutocovariance",
          "semidefinite",
          "logDeterminant",
          "isPositiveDefinite",
          "requirePositiveDefinite",
          "rank",
          "dimension",
          "covariance",
          "wrap",
          "sliceRows",
          "shape",
          "count",
          "data",
          "from",
          "toString");

  @Test
  void everyPublicMethodHasAnOperation() {
    Set<String> coveredMethods = new HashSet<>(METHODS_WITHOUT_OPERATION);
    new SurveySuite()
        .listCases()
        .forEach(benchmarkCase ->
            coveredMethods.add(
                benchmarkCase.operation().name().replaceAll("^kl$", "klDivergence")));
    Stream<String> methods =
        Stream.of(
                Gaussian.class,
                Covariance.class,
                Gradient.class,
                Predictor.class,
                Points.class,
                RandomKey.class)
            .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .map(Method::getName);
    assertThat(methods).isSubsetOf(coveredMethods);
  }

  @Test
  void everySmallCaseRuns() {
    List<BenchmarkCase> smallCases =
        new SurveySuite()
            .listCases().stream().filter(benchmarkCase -> benchmarkCase.dimension() < 100).toList();
    assertThat(smallCases)
        .isNotEmpty()
        .allSatisfy(benchmarkCase ->
            assertThatNoException()
                .isThrownBy(
                    benchmarkCase.operation().callFactory().apply(new Problem(benchmarkCase))
                        ::run));
  }
}
