package io.github.covary.spark;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Estimates a synthetic portfolio's one-day 99% value at risk on Spark: by Monte Carlo, and from a
 * Gaussian fitted to the scenarios.
 */
public final class ValueAtRisk {
  private static final int ASSET_COUNT = 50;
  private static final int SECTOR_COUNT = 5;
  private static final double POSITION_VALUE = 20_000;
  private static final int SCENARIO_COUNT = 1_000_000;
  private static final double NORMAL_QUANTILE_99 = 2.3263478740408408;

  private ValueAtRisk() {}

  public static void main(String[] args) throws IOException {
    try (JavaSparkContext spark = LocalCluster.start(Serialization.KRYO)) {
      System.out.printf(
          Locale.ROOT,
          "99%% value at risk: %,.0f from %,d scenarios, %,.0f from their fit, %,.0f in closed form%n",
          simulateValueAtRisk(spark, 8),
          SCENARIO_COUNT,
          computeClosedForm(DistributedFit.fitGaussian(sampleScenarios(spark, 8), ASSET_COUNT)),
          computeClosedForm(createDailyReturns()));
    }
  }

  /** The smallest loss among the worst 1% of scenarios. */
  static double simulateValueAtRisk(JavaSparkContext spark, int shardCount) {
    int tailCount = SCENARIO_COUNT / 100;
    return sampleScenarios(spark, shardCount)
        .flatMap(ValueAtRisk::computeLosses)
        .top(tailCount)
        .get(tailCount - 1);
  }

  private static JavaRDD<Points> sampleScenarios(JavaSparkContext spark, int shardCount) {
    return ShardedDraws.sampleShards(
        spark, createDailyReturns(), RandomKey.of(42), 0, SCENARIO_COUNT, shardCount);
  }

  /** The loss is linear in the returns, so it is Gaussian too. */
  static double computeClosedForm(Gaussian returns) {
    double[] exposure = new double[ASSET_COUNT];
    Arrays.fill(exposure, -POSITION_VALUE);
    Gaussian loss = returns.transform(new double[][] {exposure});
    return loss.mean()[0] + NORMAL_QUANTILE_99 * loss.stddev()[0];
  }

  /** A factor model: one market factor, one factor per sector, and independent residuals. */
  static Gaussian createDailyReturns() {
    double[][] loadings = new double[ASSET_COUNT][1 + SECTOR_COUNT];
    double[] residualVariances = new double[ASSET_COUNT];
    for (int asset = 0; asset < ASSET_COUNT; asset++) {
      loadings[asset][0] = 0.008 + 0.0001 * asset;
      loadings[asset][1 + asset % SECTOR_COUNT] = 0.006;
      residualVariances[asset] = 0.012 * 0.012;
    }
    return new Gaussian(
        new double[ASSET_COUNT], Covariance.lowRankPlusDiagonal(loadings, residualVariances));
  }

  private static Iterator<Double> computeLosses(Points scenarios) {
    return IntStream.range(0, scenarios.count())
        .mapToDouble(i -> -POSITION_VALUE * Arrays.stream(scenarios.point(i)).sum())
        .iterator();
  }
}
