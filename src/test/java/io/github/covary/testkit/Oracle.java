package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

import java.util.Arrays;

/** A reference Gaussian that uses the dense formulas. Requires a well-conditioned covariance. */
public final class Oracle {
  public static final double LOG_TWO_PI = Math.log(2 * Math.PI);

  private final double[] mean;
  private final double[][] covariance;
  private final double cancellationScale;
  private double[][] precision;

  public Oracle(double[] mean, double[][] covariance) {
    this(mean, covariance, 0);
  }

  private Oracle(double[] mean, double[][] covariance, double cancellationScale) {
    this.cancellationScale = cancellationScale;
    this.mean = mean;
    this.covariance = covariance;
  }

  public double[] mean() {
    return mean;
  }

  public double[][] covariance() {
    return covariance;
  }

  /** Returns the largest variance that {@link #observe} subtracted from, or 0 without it. */
  double getCancellationScale() {
    return cancellationScale;
  }

  public double[][] getPrecision() {
    if (precision == null) {
      precision = invert(covariance);
    }
    return precision;
  }

  public double[] gradLogProb(double[] x) {
    return multiply(getPrecision(), subtract(mean, x));
  }

  public double mahalanobisSquared(double[] x) {
    return dot(subtract(mean, x), gradLogProb(x));
  }

  public double logProb(double[] x) {
    return 0.5 * (mean.length - mahalanobisSquared(x)) - entropy();
  }

  public double entropy() {
    return 0.5 * (mean.length * (1 + LOG_TWO_PI) + computeLogDeterminant(covariance));
  }

  public double crossEntropy(Oracle p) {
    return 0.5 * dot(flatten(p.getPrecision()), flatten(covariance)) - p.logProb(mean);
  }

  public double klDivergence(Oracle p) {
    return crossEntropy(p) - entropy();
  }

  public Oracle transform(double[][] a) {
    return new Oracle(multiply(a, mean), computeCongruence(a, covariance), cancellationScale);
  }

  public Oracle plus(double[] shift, double[][] noise) {
    return new Oracle(add(mean, shift), add(covariance, noise), cancellationScale);
  }

  public Oracle marginal(int... indices) {
    return transform(createSelectionMatrix(mean.length, indices));
  }

  /** Returns the distribution of y = H x + noise. */
  public Oracle predictObservation(double[][] h, double[][] noise) {
    return transform(h).plus(new double[h.length], noise);
  }

  /** Requires only the covariance of y to be positive definite. */
  public Oracle observe(double[][] h, double[] y, double[][] noise) {
    Oracle predicted = predictObservation(h, noise);
    double[][] crossCovariance = multiply(covariance, transpose(h));
    return new Oracle(
        subtract(mean, multiply(crossCovariance, predicted.gradLogProb(y))),
        subtract(covariance, computeCongruence(crossCovariance, predicted.getPrecision())),
        Arrays.stream(extractDiagonal(covariance)).reduce(cancellationScale, Math::max));
  }

  public Oracle condition(int[] indices, double[] values) {
    double[][] zeroNoise = new double[indices.length][indices.length];
    return observe(createSelectionMatrix(mean.length, indices), values, zeroNoise)
        .marginal(complementIndices(mean.length, indices));
  }
}
