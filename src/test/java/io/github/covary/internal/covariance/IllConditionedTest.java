package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.KernelMatrices;
import io.github.covary.testkit.Oracle;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Badly scaled structures for which the result is still well conditioned. */
@Tag("backend")
class IllConditionedTest {
  private static final Covariance SMALL_PIVOT_FACTOR =
      Covariance.fromCholesky(new double[][] {{1, 0}, {1, 1e-12}});

  private final InputGenerator inputs = new InputGenerator(1);

  /** A Heywood case of factor analysis: the factors explain one coordinate almost entirely. */
  @ParameterizedTest
  @ValueSource(doubles = {1e-8, 1e-16, 1e-30, 1e-200})
  void lowRankWithOneSmallDiagonalEntryMatchesOracle(double smallVariance) {
    double[][] w = inputs.nextNormals(6, 2);
    double[] d = createVector(6, i -> i == 4 ? smallVariance : 1);
    Oracle oracle = new Oracle(inputs.nextNormals(6), add(computeGram(w), createDiagonalMatrix(d)));
    Gaussian gaussian = new Gaussian(oracle.mean(), Covariance.lowRankPlusDiagonal(w, d));
    int[] observedIndices = {1, 4};
    double[] values = {1, 2};
    assertSameDistribution(gaussian, oracle);
    assertClose(gaussian.gradLogProb(new double[6]), oracle.gradLogProb(new double[6]));
    assertClose(
        computeGram(CovarianceContract.computeFactorMatrix(gaussian.covariance())),
        oracle.covariance());
    assertSameDistribution(
        gaussian.condition(observedIndices, values), oracle.condition(observedIndices, values));
  }

  /** A multi-output process on a grid, with one output multiplied by {@code scale}. */
  @ParameterizedTest
  @ValueSource(doubles = {1e3, 1e6, 1e9})
  void shiftedKroneckerWithBadlyScaledFactorMatchesOracle(double scale) {
    double[][] outputCovariance =
        rescaleCovariance(new double[] {1, 1, scale, 1}, inputs.nextPositiveDefiniteMatrix(4));
    double[][] timeCovariance = inputs.nextPositiveDefiniteMatrix(3);
    Oracle oracle =
        new Oracle(
            new double[12],
            add(computeKroneckerProduct(outputCovariance, timeCovariance), createIdentity(12)));
    Covariance grid =
        Covariance.kronecker(Covariance.dense(outputCovariance), Covariance.dense(timeCovariance));
    double[] x = multiply(computeCholesky(oracle.covariance()), inputs.nextNormals(12));
    assertClose(new Gaussian(new double[12], grid.plusDiagonal(1)).logProb(x), oracle.logProb(x));
  }

  @Test
  void shiftedKroneckerOfRbfKernelsMatchesOracle() {
    double[][] kernel = KernelMatrices.createRbfMatrix(KernelMatrices.createGrid(0, 1, 14), 1);
    Covariance rbf = Covariance.dense(kernel);
    Covariance grid = Covariance.kronecker(rbf, rbf).plusDiagonal(0.1);
    Oracle oracle =
        new Oracle(
            new double[196],
            add(computeKroneckerProduct(kernel, kernel), scale(0.1, createIdentity(196))));
    Gaussian gaussian = new Gaussian(new double[196], grid);
    assertSameDistribution(gaussian, oracle);
    assertClose(
        gaussian.klDivergence(gaussian.withCovariance(grid.times(2))), 98 * (Math.log(2) - 0.5));
  }

  @Test
  void kroneckerWithReciprocalFactorScalesMatchesOracle() {
    double[][] a = inputs.nextPositiveDefiniteMatrix(2);
    double[][] b = inputs.nextPositiveDefiniteMatrix(3);
    Covariance product =
        Covariance.kronecker(Covariance.dense(scale(1e200, a)), Covariance.dense(scale(1e-200, b)));
    Oracle oracle = new Oracle(new double[6], computeKroneckerProduct(a, b));
    Gaussian gaussian = new Gaussian(new double[6], product);
    Gaussian swapped =
        gaussian.withCovariance(
            Covariance.kronecker(
                Covariance.dense(scale(1e-200, a)), Covariance.dense(scale(2e200, b))));
    assertSameDistribution(gaussian, oracle);
    assertSameDistribution(
        gaussian.plus(Covariance.isotropic(6, 1)), oracle.plus(new double[6], createIdentity(6)));
    assertClose(gaussian.klDivergence(swapped), 3 * (Math.log(2) - 0.5));
  }

  /** By Cauchy–Binet, the pseudo-determinant of W Wᵀ is the sum of W's squared minors. */
  @ParameterizedTest
  @ValueSource(doubles = {1e4, 1e10, 1e20, 1e100})
  void pseudoDeterminantIsAccurateWithBadlyScaledRow(double scale) {
    double[][] w = {{1, 2}, {3, 1}, {2 * scale, 5 * scale}, {1, -1}};
    double squaredMinorSum = 0;
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < i; j++) {
        squaredMinorSum += Math.pow(w[i][0] * w[j][1] - w[i][1] * w[j][0], 2);
      }
    }
    assertClose(
        Covariance.semidefinite(computeGram(w)).logDeterminant(), Math.log(squaredMinorSum));
    assertClose(
        Gaussian.standard(2).transform(w).covariance().logDeterminant(), Math.log(squaredMinorSum));
  }

  @Test
  void marginalOfNestedStructurePreservesSmallPivot() {
    Covariance scalar = Covariance.isotropic(1, 1);
    Gaussian product =
        new Gaussian(
            new double[4], Covariance.kronecker(Covariance.isotropic(2, 1), SMALL_PIVOT_FACTOR));
    Gaussian blocks =
        new Gaussian(new double[3], Covariance.blockDiagonal(SMALL_PIVOT_FACTOR, scalar));
    assertClose(
        product.marginal(0, 1).covariance().logDeterminant(), SMALL_PIVOT_FACTOR.logDeterminant());
    assertClose(
        blocks.marginal(0, 2, 1).covariance().logDeterminant(),
        SMALL_PIVOT_FACTOR.logDeterminant());
  }

  @Test
  void drawsHaveFiniteLogProbOnBothSidesOfRankThreshold() {
    for (int n : new int[] {2, 3, 10, 40}) {
      for (double minEigenvalue = 1e-17; minEigenvalue < 1e-11; minEigenvalue *= 1.3) {
        double[] direction = inputs.nextNormals(n);
        double[][] rankOneTerm =
            scale((1 - minEigenvalue) / dot(direction, direction), computeOuterProduct(direction));
        Gaussian gaussian =
            new Gaussian(
                new double[n], Covariance.semidefinite(subtract(createIdentity(n), rankOneTerm)));
        assertThat(gaussian.logProb(gaussian.sample(RandomKey.of(n))))
            .as("n = %d, smallest eigenvalue %s", n, minEigenvalue)
            .isFinite();
      }
    }
  }

  @Test
  void logProbIsAccurateAtExtremesOfNormalDoubleRange() {
    for (double variance : new double[] {Double.MIN_NORMAL, 0x1p1023}) {
      double[] x = createFilledVector(2, Math.sqrt(variance));
      double expected = -Oracle.LOG_TWO_PI - Math.log(variance) - 1;
      for (Covariance covariance :
          new Covariance[] {
            Covariance.isotropic(2, variance),
            Covariance.dense(scale(variance, createIdentity(2))),
            Covariance.banded(createFilledVector(2, variance), new double[1]),
            Covariance.lowRankPlusDiagonal(new double[2][1], createFilledVector(2, variance))
          }) {
        Gaussian gaussian = new Gaussian(new double[2], covariance);
        assertClose(gaussian.logProb(x), expected);
      }
    }
  }

  /** Second differences: the smallest eigenvalue falls as n⁻⁴, while every pivot stays near 1. */
  @Test
  void bandedDefinitenessDependsOnMinEigenvalueNotOnPivots() {
    double determinant = 1001.0 * 1002 * 1002 * 1003 / 12;
    assertThat(createSecondDifferenceCovariance(1000).logDeterminant())
        .isCloseTo(Math.log(determinant), within(1e-4));
    assertThat(createSecondDifferenceCovariance(100_000).logDeterminant()).isNaN();
  }

  private static Covariance createSecondDifferenceCovariance(int n) {
    return Covariance.banded(
        createFilledVector(n, 6), createFilledVector(n - 1, -4), createFilledVector(n - 2, 1));
  }
}
