package io.github.covary.examples;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Samples three correlations under a flat prior, where many proposals are not positive definite.
 */
public final class Metropolis {
  private static final int BURN_IN_COUNT = 5_000;
  private static final int STEP_COUNT = 100_000;
  private static final double PROPOSAL_STDDEV = 0.06;

  private Metropolis() {}

  static void main() {
    Points data = generateObservations();
    var random = new SplittableRandom(1);
    double[] current = {0, 0, 0};
    double currentLogLikelihood = computeLogLikelihood(current, data);
    double[][] chain = new double[BURN_IN_COUNT + STEP_COUNT][];
    int invalidCount = 0;
    for (int step = 0; step < chain.length; step++) {
      double[] proposal =
          Arrays.stream(current).map(c -> random.nextGaussian(c, PROPOSAL_STDDEV)).toArray();
      double logLikelihood = computeLogLikelihood(proposal, data);
      // An invalid covariance gives NaN, so the comparison is false and the proposal is rejected.
      if (Math.log(random.nextDouble()) < logLikelihood - currentLogLikelihood) {
        current = proposal;
        currentLogLikelihood = logLikelihood;
      }
      invalidCount += Double.isNaN(logLikelihood) ? 1 : 0;
      chain[step] = current;
    }

    Gaussian posterior =
        Gaussian.fit(Points.copyOf(Arrays.copyOfRange(chain, BURN_IN_COUNT, chain.length)));
    Report.printValue("invalid proposals", invalidCount + " of " + chain.length);
    Report.printNumbers("posterior means", posterior.mean());
    Report.printNumbers("posterior standard deviations", posterior.stddev());
  }

  static Points generateObservations() {
    return createModel(new double[] {0.8, 0.7, 0.2}).sample(RandomKey.of(3), 50);
  }

  private static double computeLogLikelihood(double[] correlations, Points data) {
    return Arrays.stream(createModel(correlations).logProb(data)).sum();
  }

  private static Gaussian createModel(double[] r) {
    return Gaussian.of(
        new double[3], new double[][] {{1, r[0], r[1]}, {r[0], 1, r[2]}, {r[1], r[2], 1}});
  }
}
