package io.github.covary;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes {@code version-2-series.ser}, with the kinds {@code bandedPrecision} and {@code toeplitz}.
 * The file must not change once it is released. From the project root:
 *
 * <pre>
 * java -cp target/classes src/test/java/io/github/covary/SeriesFixture.java
 * </pre>
 */
final class SeriesFixture {
  private static final Path FILE =
      Path.of("src/test/resources/io/github/covary/version-2-series.ser");

  private SeriesFixture() {}

  public static void main(String[] args) throws IOException {
    double[] mean = {1, -2, 0, 3};
    Covariance field =
        Covariance.fromBandedPrecision(
            new double[] {3, 4, 4, 3}, new double[3], new double[] {-1, 0.5});
    Covariance series = Covariance.fromAutocovariance(new double[] {2, 1, 0.25, -0.125});
    Covariance periodic = Covariance.fromAutocovariance(new double[] {1, 0, -1, 0});
    Map<String, Gaussian> gaussians = new LinkedHashMap<>();
    gaussians.put("bandedPrecision", new Gaussian(mean, field));
    gaussians.put("toeplitz", new Gaussian(mean, series));
    gaussians.put("singular toeplitz", new Gaussian(mean, periodic.toSemidefinite()));
    gaussians.put(
        "nested series", new Gaussian(new double[16], Covariance.kronecker(field, series)));
    ReleasedFixture.writeFixture(FILE, gaussians, List.of());
  }
}
