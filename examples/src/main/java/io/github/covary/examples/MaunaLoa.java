package io.github.covary.examples;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import java.io.IOException;
import java.util.Arrays;

/** Monthly CO₂ at Mauna Loa (Keeling and Whorf, Scripps), and a Gaussian-process prior for it. */
final class MaunaLoa {
  static final double NOISE_VARIANCE = 0.25 * 0.25;
  static final double DEFAULT_TIME_SCALE = 1;

  final double[] years;
  final double[] ppm;

  MaunaLoa() throws IOException {
    double[][] rows = Csv.readRows("mauna-loa-co2.csv", 1);
    years = Arrays.stream(rows).mapToDouble(row -> row[0] + (row[1] - 1) / 12).toArray();
    ppm = Arrays.stream(rows).mapToDouble(row -> row[2]).toArray();
  }

  /** Returns the distribution of the measurements: the prior at their dates, plus noise. */
  Gaussian createMeasurementModel(double timeScale, double noiseVariance) {
    return createPrior(years, timeScale).plus(Covariance.isotropic(years.length, noiseVariance));
  }

  /** Returns the prior of the noise-free CO₂ level at {@code years}. */
  static Gaussian createPrior(double[] years, double timeScale) {
    double[] mean = new double[years.length];
    Arrays.fill(mean, 340);
    return Gaussian.of(mean, computeKernelMatrix(years, years, timeScale));
  }

  /** Returns the covariances between the noise-free levels at two sets of dates. */
  static double[][] computeKernelMatrix(double[] rowYears, double[] columnYears, double timeScale) {
    double[][] matrix = new double[rowYears.length][columnYears.length];
    for (int i = 0; i < rowYears.length; i++) {
      for (int j = 0; j < columnYears.length; j++) {
        double lag = rowYears[i] - columnYears[j];
        matrix[i][j] =
            computeTrendKernel(lag)
                + computeSeasonalKernel(lag)
                + computeShortTermKernel(lag, timeScale);
      }
    }
    return matrix;
  }

  static double computeShortTermKernel(double lag, double timeScale) {
    return 0.6 * 0.6 * evaluateRbf(lag / timeScale);
  }

  private static double computeTrendKernel(double lag) {
    return 60 * 60 * evaluateRbf(lag / 60);
  }

  private static double computeSeasonalKernel(double lag) {
    return 2.5 * 2.5 * evaluateRbf(lag / 90) * evaluateRbf(2 * Math.sin(Math.PI * lag) / 1.3);
  }

  private static double evaluateRbf(double x) {
    return Math.exp(-x * x / 2);
  }
}
