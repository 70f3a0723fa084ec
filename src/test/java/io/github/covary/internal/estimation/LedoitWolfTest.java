package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.computeGram;
import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createIdentity;
import static io.github.covary.testkit.Matrices.createMatrix;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.dot;
import static io.github.covary.testkit.Matrices.flatten;
import static io.github.covary.testkit.Matrices.multiply;
import static io.github.covary.testkit.Matrices.scale;
import static io.github.covary.testkit.Matrices.transpose;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class LedoitWolfTest {
  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @CsvSource({
    "3, lowRankPlusDiagonal",
    "17, lowRankPlusDiagonal",
    "29, lowRankPlusDiagonal",
    "30, dense",
    "569, dense"
  })
  void matchesScikitLearnOnWdbc(int rowCount, String expectedKind) {
    Points data = Points.copyOf(Wdbc.selectRows(rowCount, Wdbc.FEATURE_COUNT));
    Gaussian fitted = Gaussian.fitLedoitWolf(data);
    String prefix = "ledoitWolf." + rowCount;
    assertThat(fitted.covariance().toParameters().kind()).isEqualTo(expectedKind);
    assertThat(fitted.mean()).isEqualTo(Gaussian.fit(data).mean());
    assertClose(fitted.covarianceMatrix()[0], Wdbc.getExpected(prefix + ".covariance"));
    assertClose(fitted.variance(), Wdbc.getExpected(prefix + ".variance"));
    assertClose(
        fitted.logProb(Wdbc.selectAll().point(Wdbc.ROW_COUNT - 1)),
        Wdbc.getExpected(prefix + ".lastLogProb")[0]);
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 40})
  void matchesHighPrecisionArithmeticOnWdbc(int rowCount) {
    assertClose(
        Gaussian.fitLedoitWolf(Points.copyOf(Wdbc.selectRows(rowCount, Wdbc.FEATURE_COUNT)))
            .variance(),
        Wdbc.getExpected("precise.ledoitWolf." + rowCount + ".variance"),
        1e-14);
  }

  @ParameterizedTest
  @CsvSource({"5, 1", "50, 2", "2100, 5", "33, 32", "20, 2100", "195, 197"})
  void matchesTheDefinitionAtAnyMeanAndScale(int rowCount, int n) {
    double[][] normals = inputs.nextNormals(rowCount, n);
    // Multiples of 2⁻²⁰, so that adding 1e9 is exact.
    double[][] rows =
        createMatrix(
            rowCount, n, (i, j) -> Math.rint(0x1p20 * (1 + j % 3) * normals[i][j]) / 0x1p20);
    double[] expected = computeShrunkVariance(rows);
    for (double scale : new double[] {1, 0x1p400, 0x1p-400}) {
      Points data = Points.copyOf(createMatrix(rowCount, n, (i, j) -> scale * (1e9 + rows[i][j])));
      assertClose(Gaussian.fitLedoitWolf(data).variance(), scale(scale * scale, expected));
    }
  }

  @Test
  void intensityIsAtMostOne() {
    Gaussian fitted =
        Gaussian.fitLedoitWolf(
            Points.copyOf(new double[][] {{1, 0}, {-1, 0}, {0, 1.1}, {0, -1.1}}));
    assertClose(fitted.covarianceMatrix(), scale(0.5525, createIdentity(2)));
  }

  @ParameterizedTest
  @CsvSource({"1, 4", "2, 1", "2, 4", "2, 300", "1000, 3"})
  void twoAlternatingRowsGiveTheUnshrunkFit(int rowCount, int n) {
    double[][] pair = inputs.nextNormals(2, n);
    Points data = Points.copyOf(createMatrix(rowCount, n, (i, j) -> pair[i % 2][j]));
    assertThat(Gaussian.fitLedoitWolf(data)).isEqualTo(Gaussian.fit(data));
  }

  @Test
  void tinyIntensityStillGivesFullRank() {
    double[] direction = inputs.nextNormals(5);
    Points data =
        Points.copyOf(
            createMatrix(1000, 5, (i, j) -> (i % 2 - 0.5) * (1 + 1e-9 * i) * direction[j]));
    Gaussian fitted = Gaussian.fitLedoitWolf(data);
    assertThat(fitted.covariance().isPositiveDefinite()).isTrue();
    assertClose(fitted.covarianceMatrix(), Gaussian.fit(data).covarianceMatrix());
  }

  @Test
  void nonFiniteRowIsRefusedWithItsIndex() {
    double[][] rows = inputs.nextNormals(9, 20);
    rows[7][3] = Double.NaN;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gaussian.fitLedoitWolf(Points.copyOf(rows)))
        .withMessage("data must be finite, but row 7 holds NaN in column 3");
  }

  @Test
  void twoHundredRowsOfFiftyThousandColumnsFitInSmallHeap() throws Exception {
    assertThat(ChildJvm.run(List.of("-Xmx512m"), LedoitWolfTest.class).requireSuccessOutput())
        .contains("lowRankPlusDiagonal", "finite: true");
  }

  public static void main(String[] arguments) {
    int n = 50_000;
    Gaussian source =
        new Gaussian(
            new double[n],
            Covariance.lowRankPlusDiagonal(
                new InputGenerator(1).nextNormals(n, 2), createFilledVector(n, 1)));
    Points data = source.sample(RandomKey.of(1), 200);
    Gaussian fitted = Gaussian.fitLedoitWolf(data);
    double logProbSum =
        fitted.logProb(fitted.sample(RandomKey.of(2))) + fitted.logProb(data.point(0));
    System.out.println(fitted.covariance() + ", finite: " + Double.isFinite(logProbSum));
  }

  /** Works on the inner products of the centred rows, so that n may be large. */
  private static double[] computeShrunkVariance(double[][] rows) {
    int m = rows.length;
    int n = rows[0].length;
    double[] mean = multiply(transpose(rows), createFilledVector(m, 1.0 / m));
    double[][] centered = createMatrix(m, n, (i, j) -> rows[i][j] - mean[j]);
    double[][] columns = transpose(centered);
    double[] variance = createVector(n, j -> dot(columns[j], columns[j]) / m);
    double meanVariance = Arrays.stream(variance).sum() / n;
    double[] gram = flatten(computeGram(m < n ? centered : columns));
    double squaredNorm = dot(gram, gram) / m / m;
    double error =
        Arrays.stream(centered).mapToDouble(x -> dot(x, x) * dot(x, x) - squaredNorm).sum() / m / m;
    double distance = squaredNorm - n * meanVariance * meanVariance;
    double intensity = error >= distance ? 1 : error / distance;
    return createVector(n, j -> (1 - intensity) * variance[j] + intensity * meanVariance);
  }
}
