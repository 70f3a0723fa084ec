package io.github.covary;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes Gaussians of every kind, each with the results that the writing release computed. It uses
 * only the API of 0.1.0, with whose classes it wrote {@code version-1-gaussians.ser}.
 */
final class ReleasedFixture {
  static final RandomKey KEY = RandomKey.of(42);

  /** Cases with this name prefix have a correlation matrix with a condition number above 1e8. */
  static final String ILL_CONDITIONED = "ill-conditioned ";

  private ReleasedFixture() {}

  public static void main(String[] args) throws IOException {
    writeFixture(Path.of(args[0]), createGaussians(), List.of());
  }

  /** Writes rows of {name, Gaussian, rank, logDeterminant, draw, logProb}, and then the values. */
  static void writeFixture(Path file, Map<String, Gaussian> gaussians, List<Object> values)
      throws IOException {
    List<Object[]> rows = new ArrayList<>();
    gaussians.forEach((name, gaussian) -> {
      Covariance covariance = gaussian.covariance();
      double[] draw = gaussian.sample(KEY);
      rows.add(
          new Object[] {
            name,
            gaussian,
            covariance.rank(),
            covariance.logDeterminant(),
            draw,
            gaussian.logProb(draw)
          });
    });
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(new Object[] {rows.toArray(Object[][]::new), values.toArray()});
    }
  }

  static Map<String, Gaussian> createGaussians() {
    Map<String, Gaussian> cases = new LinkedHashMap<>();
    createCovariances()
        .forEach((name, covariance) -> {
          double[] mean = new double[covariance.dimension()];
          Arrays.setAll(mean, i -> 0.5 * i - 1);
          cases.put(name, new Gaussian(mean, covariance));
        });
    Gaussian dense = cases.get("dense");
    double[][] tall = createNormals(5, 3, 1);
    Gaussian singular = dense.transform(tall, new double[] {1e3, -2, 3, 0, 5});
    double[] draw = singular.sample(KEY.foldIn(1));
    Covariance noNoise = Covariance.semidefinite(new double[1][1]);
    cases.put("full-rank transform", dense.transform(createNormals(2, 3, 2)));
    cases.put("singular transform", singular);
    cases.put("singular marginal", singular.marginal(4, 0, 2, 1));
    cases.put("singular conditional", singular.condition(new int[] {1}, new double[] {draw[1]}));
    cases.put(
        "singular sum", singular.plus(Gaussian.standard(1).transform(createNormals(5, 1, 3))));
    cases.put("singular plus noise", singular.plus(Covariance.isotropic(5, 0.25)));
    cases.put(
        "singular posterior",
        singular.observe(new int[] {2}, new double[] {1}, Covariance.isotropic(1, 2)).posterior());
    cases.put(
        "exact linear observation",
        dense.observe(new double[][] {{1, 1, 1}}, new double[] {2}, noNoise).posterior());
    cases.put(
        "exact coordinate observation",
        dense.observe(new int[] {1}, new double[] {2}, noNoise).posterior());
    cases.put("full-rank fit", Gaussian.fit(Points.copyOf(createNormals(30, 4, 4))));
    cases.put("singular fit", Gaussian.fit(Points.copyOf(createNormals(4, 6, 5))));
    cases.put(
        "semidefiniteDiagonal",
        Gaussian.fitDiagonal(Points.copyOf(new double[][] {{1, 2, 7}, {3, 2, 8}})));
    cases.put(ILL_CONDITIONED + "diffuse track", createDiffuseTrack());
    return cases;
  }

  private static Map<String, Covariance> createCovariances() {
    double[][] matrix = {{4, 2, -1}, {2, 5, 0.5}, {-1, 0.5, 3}};
    double[] variances = {2, 3, 0.7};
    Covariance dense = Covariance.dense(matrix);
    Covariance banded = Covariance.banded(variances, new double[] {1, -0.3});
    Covariance lowRank = Covariance.lowRankPlusDiagonal(createNormals(3, 2, 6), variances);
    Covariance singular = Covariance.semidefinite(computeGram(createNormals(4, 2, 7), 0));
    Covariance product =
        Covariance.kronecker(dense, Covariance.dense(new double[][] {{2, 0.3}, {0.3, 1}}));
    Map<String, Covariance> cases = new LinkedHashMap<>();
    cases.put("dense", dense);
    cases.put("dense over two tiles", Covariance.dense(computeGram(createNormals(35, 40, 8), 1)));
    cases.put("diagonal", Covariance.diagonal(variances));
    cases.put("isotropic", Covariance.isotropic(3, 2));
    cases.put("cholesky", Covariance.fromCholesky(new double[][] {{2, 0}, {1, -2}}));
    cases.put("precision", Covariance.fromPrecision(matrix));
    cases.put("banded", banded);
    cases.put("lowRankPlusDiagonal", lowRank);
    cases.put(
        "low rank without columns", Covariance.lowRankPlusDiagonal(new double[3][0], variances));
    cases.put("negative signs", Covariance.kronecker(lowRank.times(-1), dense.times(-1)));
    cases.put("blockDiagonal", Covariance.blockDiagonal(dense, singular, dense, lowRank));
    cases.put("kronecker", product);
    cases.put("singular kronecker", Covariance.kronecker(singular, banded));
    cases.put("kroneckerPlusNoise", product.plusDiagonal(0.5));
    cases.put("full-rank semidefinite", Covariance.semidefinite(matrix));
    cases.put("singular semidefinite", singular);
    cases.put("zero semidefinite", Covariance.semidefinite(new double[2][2]));
    double correlation = 1 - 1e-9;
    double[][] pair = {{1e6, correlation}, {correlation, 1e-6}};
    cases.put(ILL_CONDITIONED + "semidefinite pair", Covariance.semidefinite(pair));
    cases.put(
        ILL_CONDITIONED + "full-rank semidefinite",
        Covariance.semidefinite(computeGram(createNormals(6, 3, 9), 3e-9)));
    cases.put(
        ILL_CONDITIONED + "singular semidefinite",
        Covariance.semidefinite(
            new double[][] {
              {1, correlation, 1}, {correlation, 1, correlation}, {1, correlation, 1}
            }));
    cases.put(
        "semidefinite with a negative eigenvalue of 1e-9",
        Covariance.semidefinite(new double[][] {{1, 1 + 1e-9}, {1 + 1e-9, 1}}));
    return cases;
  }

  /** A position and velocity with prior variance 1e12, after one measurement and one time step. */
  static Gaussian createDiffuseTrack() {
    return new Gaussian(new double[2], Covariance.isotropic(2, 1e12))
        .observe(new double[][] {{1, 0}}, new double[] {5}, Covariance.isotropic(1, 1e-6))
        .posterior()
        .transform(new double[][] {{1, 1}, {0, 1}})
        .plus(Covariance.isotropic(2, 1e-6));
  }

  private static double[][] createNormals(int rowCount, int columnCount, long seed) {
    return Gaussian.standard(columnCount).sample(RandomKey.of(seed), rowCount).toRows();
  }

  /** Returns W Wᵀ + {@code ridge} I. */
  private static double[][] computeGram(double[][] w, double ridge) {
    double[] diagonal = IntStream.range(0, w.length).mapToDouble(_ -> ridge).toArray();
    return Covariance.lowRankPlusDiagonal(w, diagonal).toMatrix();
  }
}
