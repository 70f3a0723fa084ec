package io.github.covary.bench.peer;

import io.github.covary.bench.workload.BatchProblem;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.List;
import java.util.function.Function;

/**
 * Kalman filters in covariance form, as loops over flat arrays. They update in place, compute one
 * triangle of each symmetric product, and run every inner loop over contiguous entries.
 */
public final class PlainJavaKalman implements Call {
  private final int n;
  private final int k;
  private final double[] transition;
  private final double[] processNoise;
  private final double[] observation;
  private final double[] observationNoise;
  private final double[] measurements;
  private final double[] means;
  private final double[] covariances;

  private final double[] predictedMean;
  private final double[] product;
  private final double[] innovationFactor;
  private final double[] innovation;

  /** P Hᵀ, and then P Hᵀ L⁻ᵀ. */
  private final double[] gain;

  private PlainJavaKalman(Problem problem) {
    BatchProblem inputs = new BatchProblem(problem);
    n = problem.getDimension();
    k = problem.getObservationCount();
    transition = problem.getTransitionMatrix();
    processNoise = problem.getMatrix("q");
    observation = problem.getObservationMatrix();
    observationNoise = problem.getObservationNoise();
    measurements = inputs.getMeasurements().data();
    means = inputs.getMeans("p").clone();
    covariances = inputs.getCovariances("p").clone();
    predictedMean = new double[n];
    product = new double[n * n];
    innovationFactor = new double[k * k];
    innovation = new double[k];
    gain = new double[n * k];
  }

  public static List<Function<Problem, Call>> listVariants(BenchmarkCase benchmarkCase) {
    return benchmarkCase.operation().name().equals("batchKalman")
        ? List.of(PlainJavaKalman::new)
        : List.of();
  }

  @Override
  public Object run() {
    for (int member = 0; member < means.length / n; member++) {
      predictState(member * n, member * n * n);
      factorizeInnovation(member * k, member * n * n);
      updateState(member * n, member * n * n);
    }
    return List.of(means, covariances);
  }

  /** F μ, and P ← F P Fᵀ + Q. */
  private void predictState(int meanOffset, int offset) {
    for (int i = 0; i < n; i++) {
      predictedMean[i] = computeDot(transition, i * n, means, meanOffset, n);
      for (int j = 0; j < n; j++) {
        product[i * n + j] = computeDot(transition, i * n, covariances, offset + j * n, n);
      }
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        double entry = processNoise[i * n + j] + computeDot(product, i * n, transition, j * n, n);
        covariances[offset + i * n + j] = entry;
        covariances[offset + j * n + i] = entry;
      }
    }
  }

  /**
   * L Lᵀ = H P Hᵀ + R, with reciprocals on the diagonal, and then W = P Hᵀ L⁻ᵀ and L⁻¹ (y − H μ).
   */
  private void factorizeInnovation(int measurementOffset, int offset) {
    double[] lower = innovationFactor;
    for (int r = 0; r < k; r++) {
      for (int i = 0; i < n; i++) {
        product[i] = computeDot(observation, r * n, covariances, offset + i * n, n);
      }
      for (int c = 0; c <= r; c++) {
        double entry =
            observationNoise[r * k + c]
                + computeDot(product, 0, observation, c * n, n)
                - computeDot(lower, r * k, lower, c * k, c);
        lower[r * k + c] = c < r ? entry * lower[c * k + c] : 1 / Math.sqrt(entry);
      }
      double reciprocal = lower[r * k + r];
      for (int i = 0; i < n; i++) {
        gain[i * k + r] = (product[i] - computeDot(lower, r * k, gain, i * k, r)) * reciprocal;
      }
      double residual =
          measurements[measurementOffset + r] - computeDot(observation, r * n, predictedMean, 0, n);
      innovation[r] = (residual - computeDot(lower, r * k, innovation, 0, r)) * reciprocal;
    }
  }

  /** μ ← F μ + W L⁻¹ (y − H μ) and P ← P − W Wᵀ. */
  private void updateState(int meanOffset, int offset) {
    for (int i = 0; i < n; i++) {
      means[meanOffset + i] = predictedMean[i] + computeDot(gain, i * k, innovation, 0, k);
      for (int j = 0; j <= i; j++) {
        double entry = covariances[offset + i * n + j] - computeDot(gain, i * k, gain, j * k, k);
        covariances[offset + i * n + j] = entry;
        covariances[offset + j * n + i] = entry;
      }
    }
  }

  private static double computeDot(double[] x, int xOffset, double[] y, int yOffset, int length) {
    double sum = 0;
    for (int i = 0; i < length; i++) {
      sum += x[xOffset + i] * y[yOffset + i];
    }
    return sum;
  }
}
