package io.github.covary.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Measurement;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.workload.BenchmarkCase;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UntunedSuiteTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 7, 100})
  void trendFollowsPowerLaw(int size) {
    var interpolation =
        UntunedSuite.createInterpolation(size, n -> BenchmarkCase.createDense("factor", n, 1));
    Results results = new Results();
    for (BenchmarkCase benchmarkCase :
        List.of(interpolation.lowerCase(), interpolation.upperCase())) {
      results.put(
          benchmarkCase,
          Implementation.COVARY,
          Measurement.fromNanos(List.of(Math.pow(benchmarkCase.dimension(), 3))));
    }
    assertThat(interpolation.computeTrendNanos(results))
        .isCloseTo(Math.pow(size, 3), withinPercentage(1e-9));
  }
}
