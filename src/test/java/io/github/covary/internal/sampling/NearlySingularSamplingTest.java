package io.github.covary.internal.sampling;

import static io.github.covary.testkit.KernelMatrices.*;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covariances that are semidefinite only up to rounding have no density, but can be sampled. */
@Tag("backend")
class NearlySingularSamplingTest {
  private static final RandomKey KEY = RandomKey.of(3);
  private static final double[][] RBF_MATRIX = createRbfMatrix(createGrid(0, 1, 40), 0.5);

  @Test
  void posteriorCovarianceFormedBySubtractionCanBeSampled() {
    int monthCount = 468;
    int n = 300;
    double[][] joint =
        createMaunaLoaMatrix(
            flatten(createGrid(1959, 1998 - 1.0 / 12, monthCount), createGrid(1998, 2010, n)));
    Covariance trainingCovariance =
        Covariance.dense(createMatrix(monthCount, monthCount, (i, j) -> joint[i][j]))
            .plusDiagonal(0.0625);
    double[][] whitenedCrossCovariance = new double[n][];
    IntStream.range(0, n)
        .forEach(i ->
            whitenedCrossCovariance[i] =
                trainingCovariance.whiten(createVector(monthCount, j -> joint[monthCount + i][j])));
    double[][] posterior =
        subtract(
            createMatrix(n, n, (i, j) -> joint[monthCount + i][monthCount + j]),
            computeGram(whitenedCrossCovariance));

    assertSampleCovarianceMatches(Covariance.dense(posterior), posterior);
    assertThat(Covariance.semidefinite(posterior).rank()).isBetween(10, n - 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void rbfKernelMatrixCanBeSampledAtAnyScale(int maxExponent) {
    double[][] matrix =
        rescaleCovariance(new InputGenerator(1).nextPowersOfTwo(40, maxExponent), RBF_MATRIX);
    assertSampleCovarianceMatches(Covariance.dense(matrix), matrix);
  }

  @Test
  void rbfKernelMatrixNestedInStructuresCanBeSampled() {
    Covariance rbf = Covariance.dense(RBF_MATRIX);
    Covariance isotropic = Covariance.isotropic(2, 1);
    assertSampleCovarianceMatches(rbf.times(3), scale(3, RBF_MATRIX));
    assertSampleCovarianceMatches(
        Covariance.blockDiagonal(isotropic, rbf), computeDirectSum(createIdentity(2), RBF_MATRIX));
    assertSampleCovarianceMatches(
        Covariance.kronecker(rbf, isotropic),
        computeKroneckerProduct(RBF_MATRIX, createIdentity(2)));
  }

  @Test
  void largeKroneckerProductWithInsufficientJitterCanBeSampled() {
    Covariance axis = Covariance.dense(createRbfMatrix(createGrid(0, 1, 100), 1));
    Covariance jittered = Covariance.kronecker(axis, axis).plusDiagonal(1e-12);
    double[] draw = new Gaussian(new double[10_000], jittered).sample(KEY);
    assertThat(draw[0]).isNotZero().isCloseTo(draw[1], within(0.05));
  }

  @Test
  void samplingAddsNoJitter() {
    Gaussian perfectlyCorrelated =
        Gaussian.of(new double[3], new double[][] {{4, 4, 0}, {4, 4, 0}, {0, 0, 0}});
    for (double[] draw : perfectlyCorrelated.sample(KEY, 20).toRows()) {
      assertClose(draw, new double[] {draw[0], draw[0], 0}, 1e-15);
      assertThat(draw[0]).isNotZero();
    }
  }

  @Test
  void zeroVarianceCoordinateIsSampledAtItsMean() {
    Gaussian degenerate =
        new Gaussian(new double[] {1, 2}, Covariance.diagonal(new double[] {1, 0}));
    assertThat(degenerate.sample(KEY)[1]).isEqualTo(2);
    assertThat(degenerate.withCovariance(Covariance.isotropic(2, 0)).sample(KEY))
        .containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-200, 1, 1e200})
  void residualToleranceIsRelativeToTheCorrelationScale(double scale) {
    double[][] accepted = scale(scale, new double[][] {{1, 1 + 1e-7}, {1 + 1e-7, 1}});
    double[][] rejected = scale(scale, new double[][] {{1, 1 + 1e-5}, {1 + 1e-5, 1}});
    assertSampleCovarianceMatches(Covariance.dense(accepted), accepted);
    assertThat(Covariance.semidefinite(accepted).rank()).isOne();
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> Gaussian.of(new double[2], rejected).sample(KEY));
    assertThat(new Gaussian(new double[2], Covariance.semidefinite(rejected)).entropy()).isNaN();
  }

  @Test
  void offDiagonalResidualAboveToleranceThrows() {
    double[][] indefinite = {{1, 1, 1}, {1, 1, 0.5}, {1, 0.5, 1}};
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> Gaussian.of(new double[3], indefinite).sample(KEY));
  }

  private static void assertSampleCovarianceMatches(Covariance covariance, double[][] expected) {
    int n = expected.length;
    int drawCount = 3000;
    Gaussian gaussian = new Gaussian(new double[n], covariance);
    double[] inverseStddev = createVector(n, i -> 1 / Math.sqrt(expected[i][i]));
    double[][] draws = gaussian.sample(KEY, drawCount).toRows();
    double[][] moments =
        computeGram(createMatrix(n, drawCount, (i, d) -> draws[d][i] * inverseStddev[i]));

    assertThat(gaussian.entropy()).isNaN();
    assertThat(flatten(scale(1.0 / drawCount, moments)))
        .containsExactly(
            flatten(rescaleCovariance(inverseStddev, expected)),
            within(5 * Math.sqrt(2.0 / drawCount)));
  }
}
