package io.github.covary.examples;

import static io.github.covary.examples.MaunaLoa.DEFAULT_TIME_SCALE;
import static io.github.covary.examples.MaunaLoa.NOISE_VARIANCE;

import io.github.covary.Backend;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Supplier;

/** Evaluates a Gaussian process's log-density on the Mauna Loa series and on 100,000 draws. */
public final class GaussianProcess {
  private GaussianProcess() {}

  static void main() throws IOException {
    Report.printValue("back end", Backend.current());

    var data = new MaunaLoa();
    Gaussian model = data.createMeasurementModel(DEFAULT_TIME_SCALE, NOISE_VARIANCE);
    Gaussian noisier = data.createMeasurementModel(DEFAULT_TIME_SCALE, 0.5 * 0.5);
    Report.printValue("dimension", model.dimension());
    Report.printNumbers("log-density", model.logProb(data.ppm));
    Report.printNumbers("entropy", model.entropy());
    Report.printNumbers("KL to a noisier model", model.klDivergence(noisier));

    Points draws =
        runAndPrintTime("sampling 100,000 series", () -> model.sample(RandomKey.of(42), 100_000));
    double[] logProbs = runAndPrintTime("logProb of the draws", () -> model.logProb(draws));
    // E[log p(x)] = -entropy
    Report.printNumbers(
        "mean log-density of the draws", Arrays.stream(logProbs).average().orElseThrow());
  }

  private static <T> T runAndPrintTime(String label, Supplier<T> computation) {
    long startNanos = System.nanoTime();
    T result = computation.get();
    Report.printValue(label, (System.nanoTime() - startNanos) / 1_000_000 + " ms");
    return result;
  }
}
