package io.github.covary.examples;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;

/** Tracks the position and velocity of a randomly accelerated body for 100,000 steps. */
public final class KalmanFilter {
  private static final int STEP_COUNT = 100_000;
  private static final double ACCELERATION_STDDEV = 0.2;
  private static final double[][] TRANSITION_MATRIX = {{1, 1}, {0, 1}};
  private static final double[][] OBSERVATION_MATRIX = {{1, 0}};

  private KalmanFilter() {}

  static void main() {
    // A scalar acceleration drives both coordinates, so the process noise has rank 1.
    Gaussian processNoise =
        Gaussian.standard(1)
            .transform(new double[][] {{ACCELERATION_STDDEV / 2}, {ACCELERATION_STDDEV}});
    Gaussian observationNoise = Gaussian.standard(1);
    double[][] processNoiseDraws = processNoise.sample(RandomKey.of(1), STEP_COUNT).toRows();
    double[] observationNoiseDraws = observationNoise.sample(RandomKey.of(2), STEP_COUNT).data();

    double[] trueState = {0, 0};
    Gaussian stateEstimate = new Gaussian(trueState, Covariance.isotropic(2, 100));
    int positiveDefiniteCount = 0;
    double squaredErrorSum = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
      trueState =
          new double[] {
            trueState[0] + trueState[1] + processNoiseDraws[step][0],
            trueState[1] + processNoiseDraws[step][1]
          };
      double[] measurement = {trueState[0] + observationNoiseDraws[step]};

      Gaussian predicted = stateEstimate.transform(TRANSITION_MATRIX).plus(processNoise);
      stateEstimate =
          predicted
              .observe(OBSERVATION_MATRIX, measurement, observationNoise.covariance())
              .posterior();

      positiveDefiniteCount += stateEstimate.covariance().isPositiveDefinite() ? 1 : 0;
      squaredErrorSum += stateEstimate.mahalanobisSquared(trueState);
    }

    double[][] p = stateEstimate.covarianceMatrix();
    Report.printValue("positive definite steps", positiveDefiniteCount + " of " + STEP_COUNT);
    Report.printNumbers("final covariance (xx, xv, vv)", p[0][0], p[0][1], p[1][1]);
    Report.printNumbers("steady state (xx, xv, vv)", computeSteadyStateCovariance());
    // For a consistent filter, the expected value is the state's dimension, 2.
    Report.printNumbers("mean squared Mahalanobis error", squaredErrorSum / STEP_COUNT);
  }

  /** The alpha-beta filter's closed form, for a unit time step and unit observation noise. */
  private static double[] computeSteadyStateCovariance() {
    double lambda = ACCELERATION_STDDEV;
    double r = (4 + lambda - Math.sqrt(8 * lambda + lambda * lambda)) / 4;
    double alpha = 1 - r * r;
    double beta = 2 * (1 - r) * (1 - r);
    return new double[] {alpha, beta, beta * (alpha - beta / 2) / (1 - alpha)};
  }
}
