package io.github.covary.examples;

import static io.github.covary.examples.MaunaLoa.DEFAULT_TIME_SCALE;
import static io.github.covary.examples.MaunaLoa.NOISE_VARIANCE;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Fits a kernel's time scale by its gradient, then forecasts CO₂ at Mauna Loa and plots it. */
public final class Forecast {
  static final Path PLOT_FILE = Path.of("target", "mauna-loa-forecast.png");

  private Forecast() {}

  static void main() throws IOException {
    var data = new MaunaLoa();
    Gaussian forecastFor2000 = computeForecast(data, DEFAULT_TIME_SCALE, 2000);
    Report.printNumbers(
        "unfitted 2000 ppm (mean, sd)", forecastFor2000.mean()[0], forecastFor2000.stddev()[0]);

    double timeScale = fitTimeScale(data);
    Report.printNumbers("fitted time scale in years", timeScale);
    Report.printNumbers(
        "log-density at the fit",
        data.createMeasurementModel(timeScale, NOISE_VARIANCE).logProb(data.ppm));

    double[] futureYears = IntStream.range(0, 20 * 12).mapToDouble(m -> 1998 + m / 12.0).toArray();
    Gaussian forecast = computeForecast(data, timeScale, futureYears);
    ForecastPlot.writePng(
        PLOT_FILE, data, futureYears, forecast, forecast.sample(RandomKey.of(7), 3));
    Report.printValue("plot", PLOT_FILE);
  }

  /** Returns the posterior of the noise-free CO₂ level at {@code futureYears}. */
  private static Gaussian computeForecast(MaunaLoa data, double timeScale, double... futureYears) {
    Predictor predictor =
        data.createMeasurementModel(timeScale, NOISE_VARIANCE).createPredictor(data.ppm);
    Points crossCovariance =
        Points.copyOf(MaunaLoa.computeKernelMatrix(futureYears, data.years, timeScale));
    return predictor.predictJoint(crossCovariance, MaunaLoa.createPrior(futureYears, timeScale));
  }

  /** Finds the zero of the log-density's derivative in the time scale, by bisection. */
  private static double fitTimeScale(MaunaLoa data) {
    double low = 0.1;
    double high = 2;
    while (high - low > 1e-4) {
      double middle = (low + high) / 2;
      if (computeDerivative(data, middle) > 0) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return (low + high) / 2;
  }

  /** d log p / dℓ = tr(G dΣ/dℓ), where dΣ/dℓ = k(lag) lag² / ℓ³ for the short-term kernel k. */
  private static double computeDerivative(MaunaLoa data, double timeScale) {
    double[][] direction = new double[data.years.length][data.years.length];
    for (int i = 0; i < direction.length; i++) {
      for (int j = 0; j < direction.length; j++) {
        double lag = data.years[i] - data.years[j];
        direction[i][j] =
            MaunaLoa.computeShortTermKernel(lag, timeScale) * lag * lag / Math.pow(timeScale, 3);
      }
    }
    return data.createMeasurementModel(timeScale, NOISE_VARIANCE)
        .parameterGradient(data.ppm)
        .computeDirectionalDerivative(Covariance.dense(direction));
  }
}
