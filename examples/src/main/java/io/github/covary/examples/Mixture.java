package io.github.covary.examples;

import static java.util.Comparator.comparingDouble;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianMixture;
import io.github.covary.MixtureFit;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits a Gaussian mixture to two clusters and a set of identical points, onto which one component
 * collapses, and plots it.
 */
public final class Mixture {
  static final Path PLOT_FILE = Path.of("target", "mixture.png");

  private Mixture() {}

  static void main() throws IOException {
    Points data = generateData();
    // EM finds a local maximum, so keep the best of several starts.
    MixtureFit fit =
        RandomKey.of(2).split(4).stream()
            .map(key -> GaussianMixture.fit(data, 3, key))
            .max(comparingDouble(MixtureFit::logLikelihood))
            .orElseThrow();
    Report.printValue("converged", fit.isConverged());
    Report.printNumbers("variances of the data", Gaussian.fit(data).variance());

    double[] weights = fit.mixture().weights();
    List<Integer> order =
        IntStream.range(0, weights.length)
            .boxed()
            .sorted(comparingDouble(k -> -weights[k]))
            .toList();
    List<Gaussian> components = order.stream().map(fit.mixture().components()::get).toList();
    for (int k = 0; k < components.size(); k++) {
      Report.printNumbers("weight " + k, weights[order.get(k)]);
      Report.printNumbers("mean " + k, components.get(k).mean());
      Report.printNumbers("standard deviations " + k, components.get(k).stddev());
    }
    MixturePlot.writePng(PLOT_FILE, data, components);
    Report.printValue("plot", PLOT_FILE);
  }

  private static Points generateData() {
    var source =
        new GaussianMixture(
            new double[] {0.6, 0.35, 0.05},
            List.of(
                Gaussian.of(new double[] {0, 0}, new double[][] {{1, 0.6}, {0.6, 1}}),
                new Gaussian(new double[] {4, 3}, Covariance.diagonal(new double[] {2, 0.25})),
                new Gaussian(new double[] {5, -3}, Covariance.isotropic(2, 0))));
    return source.sample(RandomKey.of(1), 10_000);
  }
}
