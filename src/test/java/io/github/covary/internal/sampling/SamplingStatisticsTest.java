package io.github.covary.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.stat.correlation.PearsonsCorrelation;
import org.apache.commons.math3.stat.inference.KolmogorovSmirnovTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys are fixed, so no test is flaky. Each bound is five standard errors, or p = 0.001. */
class SamplingStatisticsTest {
  private static final RandomKey KEY = RandomKey.of(2024);
  private static final NormalDistribution NORMAL = new NormalDistribution();

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void sampleMomentsMatchMeanAndCovariance(CovarianceFixture fixture) {
    int count = 40_000;
    double[][] draws = fixture.createGaussian().sample(KEY, count).toRows();
    double[] mean = fixture.createMean();
    double[][] sigma = fixture.getExpectedMatrix();
    for (int i = 0; i < mean.length; i++) {
      for (int j = 0; j <= i; j++) {
        double sum = 0;
        double productSum = 0;
        for (double[] draw : draws) {
          sum += draw[i] - mean[i];
          productSum += (draw[i] - mean[i]) * (draw[j] - mean[j]);
        }
        double productVariance = sigma[i][i] * sigma[j][j] + sigma[i][j] * sigma[i][j];
        assertThat(sum / count).isCloseTo(0, within(5 * Math.sqrt(sigma[i][i] / count)));
        assertThat(productSum / count)
            .isCloseTo(sigma[i][j], within(5 * Math.sqrt(productVariance / count)));
      }
    }
  }

  @Test
  void tailFrequenciesMatchNormalCdfBeyondZigguratBase() {
    double[] thresholds = {0, 0.5, 1, 2, 3, 3.5, 4, 4.25, 4.5, 5};
    long[][] counts = new long[2][thresholds.length];
    int batchCount = 30;
    for (RandomKey key : KEY.split(batchCount)) {
      for (double z : Gaussian.standard(50).sample(key, 20_000).data()) {
        for (int t = 0; t < thresholds.length && Math.abs(z) > thresholds[t]; t++) {
          counts[z < 0 ? 0 : 1][t]++;
        }
      }
    }
    for (int t = 0; t < thresholds.length; t++) {
      double probability = NORMAL.cumulativeProbability(-thresholds[t]);
      double expected = batchCount * 1e6 * probability;
      for (long[] tailCounts : counts) {
        assertThat((double) tailCounts[t])
            .as("draws beyond %s", thresholds[t])
            .isPositive()
            .isCloseTo(expected, within(5 * Math.sqrt(expected * (1 - probability))));
      }
    }
  }

  @Test
  void normalsPassKolmogorovSmirnovAcrossCoordinatesDrawsAndKeys() {
    assertPassesKolmogorovSmirnov(NORMAL, Gaussian.standard(200_000).sample(KEY));
    assertPassesKolmogorovSmirnov(NORMAL, Gaussian.standard(1).sample(KEY, 200_000).data());
    assertPassesKolmogorovSmirnov(NORMAL, drawFirstNormalPerKey(RandomKey::of));
    assertPassesKolmogorovSmirnov(NORMAL, drawFirstNormalPerKey(KEY::foldIn));
  }

  @Test
  void squaredMahalanobisDistancesOfDrawsAreChiSquared() {
    Gaussian gaussian = new CovarianceFixtures(1).createDense(19).createGaussian();
    assertPassesKolmogorovSmirnov(
        new ChiSquaredDistribution(19), gaussian.mahalanobisSquared(gaussian.sample(KEY, 50_000)));
  }

  @Test
  void derivedKeysAndConsecutiveDrawsAreUncorrelated() {
    List<RandomKey> children = KEY.split(20_000);
    double[] draws = Gaussian.standard(1).sample(KEY, 20_001).data();
    List<double[]> series =
        List.of(
            Arrays.copyOfRange(draws, 0, 20_000),
            Arrays.copyOfRange(draws, 1, 20_001),
            drawFirstNormalPerKey(children::get),
            drawFirstNormalPerKey(KEY::foldIn),
            drawFirstNormalPerKey(i -> KEY.foldIn(i + 1L)),
            drawFirstNormalPerKey(RandomKey::of));
    for (int i = 0; i < series.size(); i++) {
      for (int j = 0; j < i; j++) {
        assertThat(new PearsonsCorrelation().correlation(series.get(i), series.get(j)))
            .isCloseTo(0, within(5 / Math.sqrt(20_000)));
      }
    }
  }

  private static double[] drawFirstNormalPerKey(IntFunction<RandomKey> keys) {
    Gaussian standard = Gaussian.standard(1);
    return IntStream.range(0, 20_000).mapToDouble(i -> standard.sample(keys.apply(i))[0]).toArray();
  }

  private static void assertPassesKolmogorovSmirnov(
      RealDistribution distribution, double[] sample) {
    assertThat(new KolmogorovSmirnovTest().kolmogorovSmirnovTest(distribution, sample))
        .isGreaterThan(0.001);
  }
}
