package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Banded and low-rank covariances whose form is not positive definite. */
class SingularStructuresTest {
  private static final RandomKey KEY = RandomKey.of(1);

  /** The Laplacian of a path: its null vector is constant, and its pseudo-determinant is n. */
  private static Covariance createLaplacian(int n) {
    return Covariance.banded(
        createVector(n, i -> i == 0 || i == n - 1 ? 1 : 2), createFilledVector(n - 1, -1));
  }

  private static void assertMatchesItsMatrix(Covariance covariance) {
    int n = covariance.dimension();
    double[][] matrix = covariance.toMatrix();
    double[] mean = createVector(n, i -> i);
    Gaussian gaussian = new Gaussian(mean, covariance.toSemidefinite());
    assertHasDensityOnItsSupport(gaussian, new Oracle(mean, matrix));
    Gaussian dense = new Gaussian(mean, Covariance.semidefinite(matrix));
    double[] x = new InputGenerator(n).nextNormals(n);
    assertClose(gaussian.covariance().solve(x), dense.covariance().solve(x), 1e-8);
    assertThat(gaussian.klDivergence(dense)).isCloseTo(0, within(1e-8));
    assertThat(dense.klDivergence(gaussian)).isCloseTo(0, within(1e-8));
  }

  @Test
  void zeroInTheDiagonalCanBePositiveDefinite() {
    assertClose(
        Covariance.lowRankPlusDiagonal(createIdentity(2), new double[] {1, 0}).logDeterminant(),
        Math.log(2));
  }

  @ParameterizedTest
  @CsvSource({"5, 2, 1", "5, 2, 2", "5, 2, 3", "5, 2, 5", "30, 4, 3", "30, 4, 11", "3, 5, 3"})
  void lowRankWithZerosMatchesItsMatrix(int n, int columnCount, int zeroCount) {
    InputGenerator generator = new InputGenerator(n + zeroCount);
    double[][] loadings = new double[n][];
    Arrays.setAll(loadings, _ -> generator.nextNormals(columnCount));
    double[] diagonal = createVector(n, i -> i * 7 % n < zeroCount ? 0 : 1 + i % 3);
    Covariance covariance = Covariance.lowRankPlusDiagonal(loadings, diagonal);
    assertThat(covariance.isPositiveDefinite()).isEqualTo(zeroCount <= columnCount);
    assertMatchesItsMatrix(covariance);
  }

  /** The determinant of (1, 2)(1, 2)ᵀ + diag(1, d) is 4 + 2 d. */
  @ParameterizedTest
  @ValueSource(doubles = {-0.5, -1.9, -2, -2.1, -5})
  void negativeDiagonalEntryIsJudgedByTheMatrix(double entry) {
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(new double[][] {{1}, {2}}, new double[] {1, entry});
    assertThat(covariance.isPositiveDefinite()).isEqualTo(entry > -2);
    if (entry >= -2) {
      assertMatchesItsMatrix(covariance);
    } else {
      assertThat(covariance.toSemidefinite().logDeterminant()).isNaN();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 17, 60})
  void singularBandMatchesItsMatrix(int n) {
    assertThat(createLaplacian(n).logDeterminant()).isNaN();
    assertMatchesItsMatrix(createLaplacian(n));
  }

  @Test
  void longSingularBandKeepsItsStructure() {
    int n = 1_000_000;
    Gaussian gaussian = new Gaussian(new double[n], createLaplacian(n).toSemidefinite());
    double[] draw = gaussian.sample(KEY);
    assertThat(gaussian.covariance().rank()).isEqualTo(n - 1);
    assertThat(gaussian.covariance().logDeterminant()).isCloseTo(Math.log(n), within(1e-6));
    assertThat(Arrays.stream(draw).sum()).isCloseTo(0, within(1e-6));
    assertThat(gaussian.logProb(draw)).isFinite();
    assertThat(gaussian.logProb(createFilledVector(n, 1))).isEqualTo(Double.NEGATIVE_INFINITY);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 500_000})
  void longLowRankWithZerosKeepsItsStructure(int zeroCount) {
    int n = 1_000_000;
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(n, 1, (_, _) -> 1), createVector(n, i -> i < zeroCount ? 0 : 1));
    Gaussian gaussian = new Gaussian(new double[n], covariance.toSemidefinite());
    double[] draw = gaussian.sample(KEY);
    assertThat(gaussian.covariance().rank()).isEqualTo(n - zeroCount + 1);
    assertThat(gaussian.covariance().logDeterminant()).isCloseTo(Math.log(zeroCount), within(1e-8));
    assertThat(draw[zeroCount - 1]).isEqualTo(draw[0]);
    assertThat(gaussian.logProb(draw)).isFinite();
  }
}
