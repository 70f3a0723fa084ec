package io.github.covary.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.StandardNormal;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class QuasiRandomSamplingTest {
  private static final RandomKey KEY = RandomKey.of(11);

  /** Each bound is a fraction of the standard error that independent draws would have. */
  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void momentsAreCloserThanForIndependentDraws(CovarianceFixture fixture) {
    int count = 1 << 14;
    Gaussian fit = Gaussian.fit(fixture.createGaussian().sampleQuasiRandom(KEY, count));
    double[][] expected = fixture.getExpectedMatrix();
    double[][] actual = fit.covarianceMatrix();
    for (int i = 0; i < expected.length; i++) {
      assertThat(fit.mean()[i])
          .isCloseTo(fixture.createMean()[i], within(0.05 * Math.sqrt(expected[i][i] / count)));
      for (int j = 0; j <= i; j++) {
        assertThat(actual[i][j])
            .isCloseTo(
                expected[i][j], within(0.5 * Math.sqrt(expected[i][i] * expected[j][j] / count)));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 70, 21_201})
  void eachCoordinateHasOneDrawInEachStratum(int n) {
    int count = 32;
    double[] draws = Gaussian.standard(n).sampleQuasiRandom(KEY, count).data();
    int[] occupiedStrata = new int[n];
    for (int i = 0; i < draws.length; i++) {
      occupiedStrata[i % n] |= 1 << (int) (count * StandardNormal.computeCdf(draws[i]));
    }
    assertThat(occupiedStrata).containsOnly(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8, 9, 64, 130})
  void shardsEqualOneLargeSampleOnAnyThreadCount(int n) {
    Gaussian gaussian = new CovarianceFixtures(n).createDense(n).createGaussian();
    int count = OverlappedAllocator.MIN_ENTRY_COUNT / n + 1;
    Points shards = Points.allocate(count, n);
    int[] bounds = {0, 1, 3, 21, 150, count};
    for (int i = 1; i < bounds.length; i++) {
      int from = bounds[i - 1];
      Points shard = shards.sliceRows(from, bounds[i]);
      Parallelism.sequential().run(() -> gaussian.sampleQuasiRandomInto(KEY, from, shard));
    }
    assertThat(Arrays.mismatch(gaussian.sampleQuasiRandom(KEY, count).data(), shards.data()))
        .isEqualTo(-1);
  }

  /** E exp(Σ zᵢ / 4) = exp(n / 32). */
  @Test
  void keysGiveIndependentUnbiasedEstimates() {
    int keyCount = 200;
    double sum = 0;
    double sumOfSquares = 0;
    for (RandomKey key : KEY.split(keyCount)) {
      double error =
          Arrays.stream(Gaussian.standard(4).sampleQuasiRandom(key, 256).toRows())
                      .mapToDouble(z -> Math.exp(Arrays.stream(z).sum() / 4))
                      .sum()
                  / 256
              - Math.exp(4.0 / 32);
      sum += error;
      sumOfSquares += error * error;
    }
    assertThat(Math.abs(sum)).isLessThan(4 * Math.sqrt(sumOfSquares));
    double independentError = Math.sqrt((Math.exp(0.5) - Math.exp(0.25)) / 256);
    assertThat(Math.sqrt(sumOfSquares / keyCount)).isLessThan(independentError / 4);
  }

  @Test
  void limitsAreEnforced() {
    Gaussian gaussian = Gaussian.standard(2);
    Points out = Points.allocate(5, 2);
    gaussian.sampleQuasiRandomInto(KEY, (1L << 32) - 5, out);
    assertThat(out.data()).doesNotHaveDuplicates();
    assertThat(gaussian.sampleQuasiRandom(KEY, 0).shape()).containsExactly(0, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.sampleQuasiRandomInto(KEY, (1L << 32) - 4, out))
        .withMessageContaining("5 quasi-random draws below 2^32");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.sampleQuasiRandomInto(KEY, -1, out))
        .withMessageContaining("firstDraw");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.sampleQuasiRandom(KEY, -1))
        .withMessageContaining("count");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gaussian.standard(21_202).sampleQuasiRandom(KEY, 1))
        .withMessageContaining("at most 21201");
  }
}
