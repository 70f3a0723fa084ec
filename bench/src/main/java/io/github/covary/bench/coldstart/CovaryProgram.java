package io.github.covary.bench.coldstart;

import io.github.covary.Gaussian;
import io.github.covary.RandomKey;

/** The cold-start workload on Covary. */
public final class CovaryProgram {
  private CovaryProgram() {}

  public static void main(String[] arguments) {
    int n = Integer.parseInt(arguments[0]);
    Gaussian gaussian =
        Gaussian.of(
            ColdStartWorkload.createConstantVector(n, 1), ColdStartWorkload.createCovariance(n));
    double logProb = gaussian.logProb(ColdStartWorkload.createConstantVector(n, 2));
    ColdStartWorkload.printResults(
        gaussian.sample(RandomKey.of(1), ColdStartWorkload.SAMPLE_COUNT).data()[0], logProb);
  }
}
