package io.github.covary.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Seeded random chains of every operation against {@link OracleGaussian}. The system properties
 * {@code covary.chainCount} and {@code covary.firstChainSeed} select the chains.
 */
@Tag("backend")
class RandomChainTest {
  private static final int DEFAULT_CHAIN_COUNT = 2000;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS) // The default timeout is too short for a large count.
  void chainsAgreeWithTheOracle() {
    int chainCount = Integer.getInteger("covary.chainCount", DEFAULT_CHAIN_COUNT);
    long firstSeed = Long.getLong("covary.firstChainSeed", 0);
    var report = new ChainReport();
    for (int i = 0; i < chainCount; i++) {
      Chain.runChain(firstSeed + i, report);
    }
    if (report.getCount(ChainReport.FAILED_CHAINS) > 0) {
      fail(report.formatReport());
    }
    if (chainCount != DEFAULT_CHAIN_COUNT) {
      System.out.print(report.formatReport());
    }
    if (chainCount >= DEFAULT_CHAIN_COUNT) {
      assertCoverage(report, chainCount);
    }
  }

  private static void assertCoverage(ChainReport report, int chainCount) {
    int stepCount = report.getCount(ChainReport.STEPS);
    assertThat(report.getCount(ChainReport.ILL_CONDITIONED_CHAINS)).isLessThan(chainCount / 20);
    assertThat(report.getCount(ChainReport.SINGULAR_STEPS)).isGreaterThan(stepCount / 3);
    assertThat(report.getCount(ChainReport.MULTI_TILE_STEPS)).isGreaterThan(stepCount / 200);
    assertThat(report.getCount(ChainReport.DENSITIES)).isGreaterThan(stepCount * 2 / 3);
    assertThat(report.getCount(ChainReport.IMPRECISE_DENSITIES)).isLessThan(stepCount / 5);
    Stream.of(CovarianceGenerator.NAMES, Starts.FIT_NAMES, Operations.NAMES, Observations.NAMES)
        .flatMap(List::stream)
        .forEach(
            name -> assertThat(report.getCount(name)).as(name).isGreaterThan(chainCount / 200));
  }
}
