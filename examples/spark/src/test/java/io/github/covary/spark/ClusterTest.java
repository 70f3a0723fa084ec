package io.github.covary.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Backend;
import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianMixture;
import io.github.covary.MixtureFit;
import io.github.covary.MixtureOptions;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Serialization.class)
class ClusterTest {
  private static final int DRAW_COUNT = 5003;

  private static JavaSparkContext spark;

  @Parameter Serialization serialization;

  @BeforeParameterizedClassInvocation
  static void startCluster(Serialization serialization) throws IOException {
    spark = LocalCluster.start(serialization);
  }

  @AfterParameterizedClassInvocation
  static void stopCluster() {
    spark.close();
  }

  @Test
  void tasksRunInTwoOtherProcessesOnTheDriversBackEnd() {
    JavaRDD<Integer> tasks = spark.parallelize(List.of(0, 1, 2, 3), 4);
    Set<Long> processes = Set.copyOf(tasks.map(task -> ProcessHandle.current().pid()).collect());
    assertThat(processes).hasSize(2).doesNotContain(ProcessHandle.current().pid());
    assertThat(tasks.map(task -> describeBackend()).collect()).containsOnly(describeBackend());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, (1L << 31) - DRAW_COUNT / 2, 1L << 40})
  void drawsEqualOneJvmsBitForBitInAnyPartitioning(long firstDraw) {
    Gaussian lowRank = ValueAtRisk.createDailyReturns();
    Gaussian dense = Gaussian.of(lowRank.mean(), lowRank.covarianceMatrix());
    RandomKey key = RandomKey.of(5).foldIn(9);
    for (Gaussian gaussian : List.of(lowRank, dense)) {
      Points expected = Points.allocate(DRAW_COUNT, gaussian.dimension());
      gaussian.sampleInto(key, firstDraw, expected);
      for (int shardCount : new int[] {1, 2, 7}) {
        double[] actual =
            ShardedDraws.sampleShards(spark, gaussian, key, firstDraw, DRAW_COUNT, shardCount)
                .collect()
                .stream()
                .flatMapToDouble(batch -> Arrays.stream(batch.data()))
                .toArray();
        assertThat(Arrays.mismatch(actual, expected.data()))
            .as("first differing entry with %d shards and %s", shardCount, serialization)
            .isEqualTo(-1);
      }
    }
  }

  /** With 9 partitions, Spark merges on the executors too. 30 rows give a singular fit. */
  @ParameterizedTest
  @CsvSource({"5003, 1, 50", "5003, 9, 50", "30, 9, 29"})
  void treeAggregateMatchesOneJvmsFit(int rowCount, int shardCount, int expectedRank) {
    Gaussian returns = ValueAtRisk.createDailyReturns();
    Gaussian source =
        returns.withMean(Arrays.stream(returns.stddev()).map(stddev -> 1e9 * stddev).toArray());
    RandomKey key = RandomKey.of(5);
    Gaussian expected = Gaussian.fit(source.sample(key, rowCount));

    Gaussian actual =
        DistributedFit.fitGaussian(
            ShardedDraws.sampleShards(spark, source, key, 0, rowCount, shardCount),
            source.dimension());
    assertThat(actual.covariance().rank())
        .isEqualTo(expected.covariance().rank())
        .isEqualTo(expectedRank);

    for (int i = 0; i < source.dimension(); i++) {
      assertThat(Math.abs(actual.mean()[i] - expected.mean()[i]))
          .isLessThanOrEqualTo(Math.ulp(expected.mean()[i]));
      // About 1e-14 of a variance.
      assertThat(actual.covarianceMatrix()[i])
          .containsExactly(expected.covarianceMatrix()[i], within(3e-18));
    }
  }

  @Test
  void covarianceRoundTripsThroughAnExecutor() {
    Covariance covariance = ValueAtRisk.createDailyReturns().covariance();
    Broadcast<Covariance> shared = spark.broadcast(covariance);
    assertThat(spark.parallelize(List.of(0), 1).map(task -> shared.value()).first())
        .isEqualTo(covariance);
  }

  @Test
  void otherValuesRoundTripThroughAnExecutor() {
    Gaussian prior = ValueAtRisk.createDailyReturns();
    Update update =
        prior.observe(new int[] {0}, new double[] {0.01}, Covariance.isotropic(1, 1e-4));
    MixtureFit fit = GaussianMixture.fit(prior.sample(RandomKey.of(1), 200), 2, RandomKey.of(2));
    for (Object value :
        List.<Object>of(
            update,
            prior.covariance().toParameters(),
            fit,
            fit.mixture(),
            MixtureOptions.createDefault())) {
      Broadcast<Object> shared = spark.broadcast(value);
      assertThat(spark.parallelize(List.of(0), 1).map(task -> shared.value()).first())
          .isEqualTo(value);
    }
  }

  @Test
  void valueAtRiskIgnoresThePartitioningAndMatchesTheClosedForm() {
    double simulated = ValueAtRisk.simulateValueAtRisk(spark, 8);
    assertThat(ValueAtRisk.simulateValueAtRisk(spark, 5)).isEqualTo(simulated);
    // The quantile's relative standard error at a million scenarios is 0.16%.
    assertThat(simulated)
        .isCloseTo(
            ValueAtRisk.computeClosedForm(ValueAtRisk.createDailyReturns()),
            withinPercentage(4 * 0.16));
  }

  private static String describeBackend() {
    Backend backend = Backend.current();
    return backend.vectorized() + " " + backend.lanes() + " " + backend.fused();
  }
}
