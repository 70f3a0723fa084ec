package io.github.covary.examples;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.ProbabilityEstimate;
import io.github.covary.RandomKey;
import io.github.covary.StandardNormal;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Prices joint defaults in a synthetic portfolio, under a Gaussian copula with a market factor and
 * two sector factors. An obligor defaults within the year if its asset return is below a threshold.
 */
public final class CreditPortfolio {
  private static final int OBLIGOR_COUNT = 1000;
  private static final int SECTOR_COUNT = 2;
  private static final double MARKET_CORRELATION = 0.2;
  private static final double SECTOR_CORRELATION = 0.1;

  /** The one-year default probability of each rating. Ratings and sectors repeat in turn. */
  private static final double[] DEFAULT_PROBABILITIES = {0.0002, 0.001, 0.003, 0.01, 0.03};

  /** The basket holds the first obligors: one of each rating in each sector. */
  private static final int BASKET_SIZE = 10;

  private static final double LOSS_GIVEN_DEFAULT = 0.6;
  private static final double BASIS_POINTS = 10_000;
  private static final int SCENARIO_COUNT = 4000;

  private CreditPortfolio() {}

  static void main() {
    Gaussian returns = createAssetReturns();
    double[] thresholds =
        IntStream.range(0, OBLIGOR_COUNT)
            .mapToDouble(i -> DEFAULT_PROBABILITIES[i % DEFAULT_PROBABILITIES.length])
            .map(StandardNormal::computeQuantile)
            .toArray();
    double[] noLower = createFilled(NEGATIVE_INFINITY);
    double[] noUpper = createFilled(POSITIVE_INFINITY);

    ProbabilityEstimate noDefault = returns.estimateProbability(thresholds, noUpper);
    Report.printNumbers("no default in the portfolio", Math.exp(noDefault.logProbability()));
    Report.printNumbers("its relative error", noDefault.relativeError());

    // A first-to-default basket pays the loss of one obligor unless all of them survive.
    double[] basketSurvives = restrictToBasket(thresholds, noLower);
    double survival =
        Math.exp(returns.estimateProbability(basketSurvives, noUpper).logProbability());
    Report.printNumbers(
        "first-to-default premium (bp)", BASIS_POINTS * LOSS_GIVEN_DEFAULT * (1 - survival));

    // Counting scenarios would need billions of them to see this event once.
    double[] basketDefaults = restrictToBasket(thresholds, noUpper);
    Report.printNumbers(
        "log10 P(whole basket defaults)", returns.computeLogCdf(basketDefaults) / Math.log(10));

    // Stress test: exact scenarios of all 1,000 returns, given that the whole basket defaults.
    double[][] scenarios =
        returns
            .truncateToBox(noLower, basketDefaults)
            .sample(RandomKey.of(1), SCENARIO_COUNT)
            .toRows();
    Report.printNumbers(
        "expected defaults in that event",
        Arrays.stream(scenarios)
            .mapToLong(x -> countDefaults(x, thresholds))
            .average()
            .orElseThrow());
  }

  private static Gaussian createAssetReturns() {
    double[][] loadings = new double[OBLIGOR_COUNT][1 + SECTOR_COUNT];
    for (int i = 0; i < OBLIGOR_COUNT; i++) {
      loadings[i][0] = Math.sqrt(MARKET_CORRELATION);
      loadings[i][1 + i % SECTOR_COUNT] = Math.sqrt(SECTOR_CORRELATION);
    }
    double[] ownVariances = createFilled(1 - MARKET_CORRELATION - SECTOR_CORRELATION);
    return new Gaussian(createFilled(0), Covariance.lowRankPlusDiagonal(loadings, ownVariances));
  }

  /** Returns the thresholds for the basket, and the infinite bounds for the other obligors. */
  private static double[] restrictToBasket(double[] thresholds, double[] infiniteBounds) {
    double[] bounds = infiniteBounds.clone();
    System.arraycopy(thresholds, 0, bounds, 0, BASKET_SIZE);
    return bounds;
  }

  private static long countDefaults(double[] returns, double[] thresholds) {
    return IntStream.range(0, OBLIGOR_COUNT).filter(i -> returns[i] <= thresholds[i]).count();
  }

  private static double[] createFilled(double value) {
    double[] values = new double[OBLIGOR_COUNT];
    Arrays.fill(values, value);
    return values;
  }
}
