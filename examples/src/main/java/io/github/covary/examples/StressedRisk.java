package io.github.covary.examples;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.StandardNormal;
import java.util.Arrays;

/**
 * Computes a portfolio's value at risk under a stress scenario, whose edited correlations no longer
 * form a correlation matrix. The figures are synthetic.
 */
public final class StressedRisk {
  /** Three equity markets, corporate bonds, government bonds and gold, to three decimals. */
  private static final double[][] CORRELATION = {
    {1.000, 0.852, 0.731, 0.604, -0.318, 0.087},
    {0.852, 1.000, 0.768, 0.571, -0.274, 0.112},
    {0.731, 0.768, 1.000, 0.633, -0.196, 0.243},
    {0.604, 0.571, 0.633, 1.000, 0.058, 0.135},
    {-0.318, -0.274, -0.196, 0.058, 1.000, 0.296},
    {0.087, 0.112, 0.243, 0.135, 0.296, 1.000}
  };

  private static final double[] DAILY_STDDEV = {0.011, 0.012, 0.015, 0.005, 0.004, 0.009};
  private static final double[] POSITIONS_IN_MILLIONS = {30, 20, 10, 15, 20, 5};
  private static final int RISKY_ASSET_COUNT = 4;
  private static final int GOVERNMENT_BONDS = 4;
  private static final double CONFIDENCE = 0.99;

  private StressedRisk() {}

  static void main() {
    Report.printNumbers("value at risk", computeValueAtRisk(CORRELATION));

    double[][] stressed = applyStress();
    try {
      computeValueAtRisk(stressed);
    } catch (NotPositiveDefiniteException refusal) {
      Report.printValue("stressed matrix refused", refusal);
    }

    double[][] repaired = Covariance.computeNearestCorrelation(stressed, 1e-8);
    double[] eigenvalues = Covariance.dense(repaired).computeEigendecomposition().eigenvalues();
    Report.printNumbers("largest change by the repair", findMaxDifference(stressed, repaired));
    Report.printNumbers("share of the first component", eigenvalues[0] / repaired.length);
    Report.printNumbers("stressed value at risk", computeValueAtRisk(repaired));
  }

  /** The risky assets move together, and government bonds stop hedging the first market. */
  private static double[][] applyStress() {
    double[][] stressed = Arrays.stream(CORRELATION).map(double[]::clone).toArray(double[][]::new);
    for (int i = 0; i < RISKY_ASSET_COUNT; i++) {
      Arrays.fill(stressed[i], 0, RISKY_ASSET_COUNT, 0.95);
      stressed[i][i] = 1;
    }
    stressed[0][GOVERNMENT_BONDS] = 0.4;
    stressed[GOVERNMENT_BONDS][0] = 0.4;
    return stressed;
  }

  /** Returns the one-day loss, in millions, that is exceeded with probability 1 − CONFIDENCE. */
  private static double computeValueAtRisk(double[][] correlation) {
    Covariance covariance = Covariance.fromCorrelation(correlation, DAILY_STDDEV);
    Gaussian returns = new Gaussian(new double[correlation.length], covariance);
    Gaussian profit = returns.transform(new double[][] {POSITIONS_IN_MILLIONS});
    return StandardNormal.computeQuantile(CONFIDENCE) * Math.sqrt(profit.variance()[0]);
  }

  private static double findMaxDifference(double[][] a, double[][] b) {
    double max = 0;
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < i; j++) {
        max = Math.max(max, Math.abs(a[i][j] - b[i][j]));
      }
    }
    return max;
  }
}
