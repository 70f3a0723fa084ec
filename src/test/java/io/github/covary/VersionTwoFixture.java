package io.github.covary;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes {@code version-2.ser}, which must not change once it is released. From the project root:
 *
 * <pre>
 * java -cp target/classes src/test/java/io/github/covary/VersionTwoFixture.java
 * </pre>
 */
final class VersionTwoFixture {
  private static final Path FILE = Path.of("src/test/resources/io/github/covary/version-2.ser");

  private VersionTwoFixture() {}

  public static void main(String[] args) throws IOException {
    ReleasedFixture.writeFixture(FILE, createGaussians(), createValues());
  }

  /** Add a case here for each kind that version 1 does not have. */
  static Map<String, Gaussian> createGaussians() {
    Map<String, Gaussian> gaussians = new LinkedHashMap<>(ReleasedFixture.createGaussians());
    double[] mean = {1, -2};
    double[][] residue = {{0.06, 0}, {-1.1e-16, 0}};
    Covariance singularBand = Covariance.banded(new double[] {1, 4}, new double[] {2});
    Covariance stored =
        Covariance.fromParameters(
            new CovarianceParameters(
                "denseWithResidue",
                2,
                null,
                null,
                Map.of("lowerTriangle", new double[][] {{2}, {1, 3}}),
                null));
    gaussians.put("denseWithResidue", new Gaussian(mean, stored));
    gaussians.put("semidefiniteWithResidue", new Gaussian(mean, Covariance.semidefinite(residue)));
    gaussians.put("toSemidefinite", new Gaussian(mean, singularBand.toSemidefinite()));
    return gaussians;
  }

  /** One value of each serializable type, built without rounding. */
  static List<Object> createValues() {
    Covariance covariance =
        Covariance.blockDiagonal(
            Covariance.lowRankPlusDiagonal(new double[][] {{1}, {2}}, new double[] {3, 4}),
            Covariance.isotropic(1, 5));
    Gaussian gaussian = new Gaussian(new double[] {1, -2, 3}, covariance);
    return List.of(
        covariance,
        covariance.toParameters(),
        gaussian,
        new Update(gaussian, -1.5),
        ReleasedFixture.KEY.foldIn(1),
        Points.wrap(new double[] {1, -0.0, Double.NaN, 4}, 2));
  }
}
