package io.github.covary.bench.workload;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceResultTest {
  @ParameterizedTest
  @ValueSource(doubles = {1e-6, Double.NaN})
  void rejectsOneWrongLogProb(double error) {
    ReferenceResult reference = new ReferenceResult(BenchmarkCase.parse("logProb:5:40"));
    double[] logProbs =
        reference.getProblem().createGaussian("p").logProb(reference.getProblem().getPoints());
    logProbs[17] += error;
    assertThatIllegalStateException()
        .isThrownBy(() -> reference.check(_ -> logProbs))
        .withMessageContaining("entry 17");
  }

  @Test
  void rejectsResultOfWrongLength() {
    ReferenceResult reference = new ReferenceResult(BenchmarkCase.parse("logProb:5:40"));
    assertThatIllegalStateException()
        .isThrownBy(() -> reference.check(_ -> new double[39]))
        .withMessageContaining("length 39");
  }

  @Test
  void rejectsSamplesThatIgnoreCorrelation() {
    ReferenceResult reference = new ReferenceResult(BenchmarkCase.parse("sample:32:10000"));
    Gaussian p = reference.getProblem().createGaussian("p");
    Points samples =
        p.withCovariance(Covariance.diagonal(p.variance())).sample(RandomKey.of(3), 10_000);
    assertThatIllegalStateException()
        .isThrownBy(() -> reference.check(_ -> samples.data()))
        .withMessageContaining("variance");
  }

  @Test
  void acceptsSmallSampleFromFixedKey() {
    BenchmarkCase benchmarkCase = BenchmarkCase.parse("sample:3:5");
    Call call = benchmarkCase.operation().callFactory().apply(new Problem(benchmarkCase));
    assertThatNoException()
        .isThrownBy(() -> new ReferenceResult(benchmarkCase).check(call::computeResults));
  }
}
