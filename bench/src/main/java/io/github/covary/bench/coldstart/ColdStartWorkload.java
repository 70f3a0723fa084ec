package io.github.covary.bench.coldstart;

import java.util.Arrays;

/** The inputs and the output format that the cold-start programs share. */
final class ColdStartWorkload {
  static final int SAMPLE_COUNT = 100;

  private ColdStartWorkload() {}

  /**
   * A Cauchy kernel plus noise: dense, well conditioned, and fast to compute in the interpreter.
   */
  static double[][] createCovariance(int n) {
    double[] kernel = new double[2 * n];
    for (int i = 0; i < kernel.length; i++) {
      kernel[i] = 1 / (1 + 0.1 * (i - n) * (i - n));
    }
    kernel[n] += 1;
    double[][] matrix = new double[n][n];
    for (int i = 0; i < n; i++) {
      System.arraycopy(kernel, n - i, matrix[i], 0, n);
    }
    return matrix;
  }

  static double[] createConstantVector(int n, double value) {
    double[] vector = new double[n];
    Arrays.fill(vector, value);
    return vector;
  }

  /** The log-density, for a peer that has the whitened point's squared norm and Σ log Lᵢᵢ. */
  static double computeLogProb(int n, double squaredNorm, double halfLogDeterminant) {
    return -0.5 * (squaredNorm + n * Math.log(2 * Math.PI)) - halfLogDeterminant;
  }

  /**
   * Prints a sample value, so that sampling is not dead code, and last the log-density for
   * checking.
   */
  static void printResults(double sampleValue, double logProb) {
    System.out.println(sampleValue);
    System.out.println(logProb);
  }
}
