package io.github.covary.internal.probability;

import static io.github.covary.testkit.Matrices.*;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;

import io.github.covary.Covariance;
import io.github.covary.CovarianceAccess;
import io.github.covary.Gaussian;
import io.github.covary.IntegrationOptions;
import io.github.covary.ProbabilityEstimate;
import io.github.covary.RandomKey;
import io.github.covary.TruncatedGaussian;
import io.github.covary.internal.covariance.Moments;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** A Gaussian and a box, with reference probabilities that use no code under test. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BoxCase(Gaussian gaussian, double[] lower, double[] upper) {
  private static final double LOG_SQRT_TWO_PI = 0.5 * Math.log(2 * Math.PI);

  static BoxCase createCube(Covariance covariance, double lower, double upper) {
    int n = covariance.dimension();
    return new BoxCase(
        new Gaussian(new double[n], covariance),
        createFilledVector(n, lower),
        createFilledVector(n, upper));
  }

  /** A box around the mean, with two-sided, one-sided and unbounded coordinates. */
  static BoxCase createMixedBox(Gaussian gaussian) {
    double[] mean = gaussian.mean();
    double[] stddev = gaussian.stddev();
    int n = mean.length;
    return new BoxCase(
        gaussian,
        createVector(
            n,
            i ->
                i % 5 == 1 || i % 5 == 4
                    ? NEGATIVE_INFINITY
                    : mean[i] - (0.8 + 0.1 * i) * stddev[i]),
        createVector(
            n,
            i ->
                i % 5 == 2 || i % 5 == 4
                    ? POSITIVE_INFINITY
                    : mean[i] + (1.3 + 0.1 * i) * stddev[i]));
  }

  static Covariance createAutoregressive(int n, double correlation) {
    return Covariance.dense(createMatrix(n, n, (i, j) -> Math.pow(correlation, Math.abs(i - j))));
  }

  static Covariance createEquicorrelated(int n, double correlation) {
    return Covariance.dense(createMatrix(n, n, (i, j) -> i == j ? 1 : correlation));
  }

  ProbabilityEstimate estimateProbability() {
    return gaussian.estimateProbability(lower, upper);
  }

  ProbabilityEstimate estimateProbability(double tolerance, long maxSampleCount, long seed) {
    return gaussian.estimateProbability(
        lower, upper, new IntegrationOptions(tolerance, maxSampleCount, RandomKey.of(seed)));
  }

  TruncatedGaussian truncateToBox() {
    return gaussian.truncateToBox(lower, upper);
  }

  GaussianBox toInternalBox() {
    return new GaussianBox(
        new Moments(gaussian.mean(), CovarianceAccess.getMatrix(gaussian.covariance())),
        lower,
        upper);
  }

  boolean containsPoint(double[] x) {
    for (int i = 0; i < x.length; i++) {
      if (!(lower[i] <= x[i] && x[i] <= upper[i])) {
        return false;
      }
    }
    return true;
  }

  /** Returns those of {@code drawCount} untruncated draws that lie in the box. */
  double[][] sampleByRejection(int drawCount) {
    return Arrays.stream(gaussian.sample(RandomKey.of(99), drawCount).toRows())
        .filter(this::containsPoint)
        .toArray(double[][]::new);
  }

  /** Returns log P(lower ≤ x ≤ upper) for an AR(1) process, by iterating its transition kernel. */
  static double computeAutoregressiveReference(
      int n, double correlation, double lower, double upper) {
    int nodeCount = 301;
    double[] nodes = createVector(nodeCount, i -> lower + (upper - lower) * i / (nodeCount - 1));
    double[] weights =
        createVector(nodeCount, i -> getSimpsonWeight(i, nodeCount) * (nodes[1] - nodes[0]));
    double stddev = Math.sqrt(1 - correlation * correlation);
    double[][] kernel =
        createMatrix(
            nodeCount,
            nodeCount,
            (i, j) ->
                weights[j] * computeDensity((nodes[i] - correlation * nodes[j]) / stddev) / stddev);
    double[] density = createVector(nodeCount, i -> computeDensity(nodes[i]));
    double logProbability = 0;
    for (int step = 0; step < n; step++) {
      double mass = dot(weights, density);
      logProbability += Math.log(mass);
      density = multiply(kernel, scale(1 / mass, density));
    }
    return logProbability;
  }

  /** Returns log E[exp(f(z))] for a standard normal z, whose mass must lie in [from, to]. */
  static double computeLogExpectation(DoubleUnaryOperator f, double from, double to) {
    int nodeCount = 20_001;
    double step = (to - from) / (nodeCount - 1);
    double[] logs =
        createVector(
            nodeCount, i -> f.applyAsDouble(from + i * step) - Math.pow(from + i * step, 2) / 2);
    double max = Arrays.stream(logs).max().orElseThrow();
    double sum = 0;
    for (int i = 0; i < nodeCount; i++) {
      sum += getSimpsonWeight(i, nodeCount) * Math.exp(logs[i] - max);
    }
    return max + Math.log(sum * step) - LOG_SQRT_TWO_PI;
  }

  private static double getSimpsonWeight(int index, int nodeCount) {
    return (index == 0 || index == nodeCount - 1 ? 1 : 2 + 2 * (index % 2)) / 3.0;
  }

  private static double computeDensity(double x) {
    return Math.exp(-x * x / 2 - LOG_SQRT_TWO_PI);
  }
}
