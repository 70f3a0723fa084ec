package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class NotPositiveDefiniteTest {
  private static final double[][] INDEFINITE = {{1, 2}, {2, 1}};
  private static final Covariance IDENTITY = Covariance.isotropic(2, 1);

  static Stream<Covariance> createInvalidCovariances() {
    return Stream.concat(
        DoubleStream.of(-3, NaN, POSITIVE_INFINITY)
            .boxed()
            .flatMap(NotPositiveDefiniteTest::createWithInvalidVariance),
        Stream.of(
            Covariance.dense(INDEFINITE),
            Covariance.semidefinite(INDEFINITE),
            Covariance.semidefinite(new double[][] {{0, 1}, {1, 0}}),
            Covariance.banded(new double[] {1, 1}, new double[] {2}),
            Covariance.fromCholesky(new double[][] {{1, 0}, {NaN, 1}}),
            Covariance.fromCholesky(new double[][] {{1, 0}, {POSITIVE_INFINITY, 1}}),
            Covariance.lowRankPlusDiagonal(new double[][] {{1}, {NaN}}, createFilledVector(2, 1)),
            Covariance.lowRankPlusDiagonal(
                new double[][] {{1}, {POSITIVE_INFINITY}}, createFilledVector(2, 1)),
            Covariance.kronecker(Covariance.dense(INDEFINITE), IDENTITY).plusDiagonal(0.5)));
  }

  private static Stream<Covariance> createWithInvalidVariance(double invalidValue) {
    double[] variances = {1, invalidValue};
    Covariance dense = Covariance.dense(createDiagonalMatrix(variances));
    return Stream.of(
        dense,
        Covariance.diagonal(variances),
        Covariance.isotropic(2, invalidValue),
        Covariance.semidefinite(createDiagonalMatrix(variances)),
        Covariance.banded(variances, new double[1]),
        Covariance.lowRankPlusDiagonal(new double[][] {{1}, {1}}, variances),
        Covariance.blockDiagonal(IDENTITY, dense),
        Covariance.kronecker(IDENTITY, dense),
        Covariance.kronecker(dense, IDENTITY).plusDiagonal(0.5));
  }

  @ParameterizedTest
  @MethodSource("createInvalidCovariances")
  void invalidCovarianceGivesNaNDensityAndThrowsWhereTheFactorIsRequired(Covariance covariance) {
    int n = covariance.dimension();
    Gaussian gaussian = new Gaussian(createFilledVector(n, 1), covariance);
    assertThat(gaussian.mean()).isEqualTo(createFilledVector(n, 1));
    assertThat(gaussian.variance()).isEqualTo(extractDiagonal(gaussian.covarianceMatrix()));
    assertHasNoDensity(covariance);
    assertThrowsNotPositiveDefinite(() -> gaussian.sample(RandomKey.of(1)));
    assertThrowsNotPositiveDefinite(() -> gaussian.sample(RandomKey.of(1), 20));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void validityAfterScaleOrShiftDependsOnlyOnTheResultingMatrix(CovarianceFixture fixture) {
    for (double invalidValue : new double[] {-1000, NaN, POSITIVE_INFINITY}) {
      assertHasNoDensity(fixture.createCovariance().times(invalidValue));
      assertHasNoDensity(fixture.createCovariance().plusDiagonal(invalidValue));
      assertHasNoDensity(
          fixture
              .createCovariance()
              .plusDiagonal(createVector(12, i -> i == 5 ? invalidValue : 1)));
    }
    assertThat(fixture.createCovariance().times(0).isPositiveDefinite()).isFalse();
    assertClose(fixture.createCovariance().times(0).toMatrix(), new double[12][12]);
    assertClose(
        fixture.createCovariance().times(-2).toMatrix(), scale(-2, fixture.getExpectedMatrix()));
    for (CovarianceFixture valid :
        new CovarianceFixture[] {
          fixture.plusDiagonal(-0.01),
          fixture.times(-1).times(-2),
          fixture.times(0).plusDiagonal(2),
          fixture.times(-1).plusDiagonal(1000),
          fixture.plusDiagonal(-8).plusDiagonal(9),
          CovarianceFixtures.createKronecker(
              fixture.times(-1), new CovarianceFixtures(1).createDense(2).times(-1))
        }) {
      assertThat(valid.createCovariance().logDeterminant())
          .as("%s", valid)
          .isCloseTo(computeLogDeterminant(valid.getExpectedMatrix()), within(1e-10));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 15, 16, 17, 299, 399})
  void exceptionReportsIndexValueAndRemedy(int index) {
    double[] variances = createVector(400, i -> i == index ? -2.5 : 1);
    for (Covariance covariance :
        new Covariance[] {
          Covariance.dense(createDiagonalMatrix(variances)),
          Covariance.diagonal(variances),
          Covariance.banded(variances, new double[399])
        }) {
      assertThatThrownBy(Covariance.blockDiagonal(IDENTITY, covariance)::requirePositiveDefinite)
          .isInstanceOfSatisfying(
              NotPositiveDefiniteException.class, e -> assertThat(e.index()).isEqualTo(index + 2));
      assertThatThrownBy(covariance::requirePositiveDefinite)
          .hasMessageContainingAll(String.valueOf(index), "-2.5", "plusDiagonal")
          .isInstanceOfSatisfying(
              NotPositiveDefiniteException.class, e -> assertThat(e.index()).isEqualTo(index));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 21})
  void subnormalVariancesAreValid(int n) {
    double scale = 0x1p-1030;
    double[][] bands = {Matrices.createFilledVector(n, 4), Matrices.createFilledVector(n - 1, 1)};
    Covariance banded = Covariance.banded(bands);
    double expected = banded.logDeterminant() - n * 1030 * Math.log(2);
    for (Covariance covariance : List.of(banded, Covariance.dense(banded.toMatrix()))) {
      assertThat(covariance.times(scale).logDeterminant()).isCloseTo(expected, within(1e-9));
    }
  }

  @Test
  void exactlySingularIntegerMatrixIsNotPositiveDefinite() {
    InputGenerator inputs = new InputGenerator(1);
    for (int trial = 0; trial < 3000; trial++) {
      int n = inputs.nextIntInclusive(2, trial % 10 == 0 ? 70 : 12);
      int rank = trial % 3 == 0 ? inputs.nextIntInclusive(1, n - 1) : n - 1;
      double[][] singular =
          rescaleCovariance(
              inputs.nextPowersOfTwo(n, 40), computeGram(inputs.nextIntegerMatrix(n, rank)));
      double[][] bands = new double[n][];
      for (int k = 0; k < n; k++) {
        int offset = k;
        bands[k] = createVector(n - k, i -> singular[i + offset][i]);
      }
      assertThat(Covariance.dense(singular).isPositiveDefinite()).as("trial %d", trial).isFalse();
      assertThat(Covariance.banded(bands).isPositiveDefinite()).as("trial %d", trial).isFalse();
      assertThat(Covariance.fromPrecision(singular).isPositiveDefinite()).isFalse();
      assertThat(Covariance.semidefinite(singular).rank()).as("trial %d", trial).isLessThan(n);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-6, 1e-10, 1e-13})
  void eigenvalueAboveRoundingLevelIsPositiveDefiniteAtAnyScale(double minEigenvalue) {
    double[][] correlation = createMatrix(20, 20, (i, j) -> i == j ? 1 : 1 - minEigenvalue);
    double[][] matrix =
        rescaleCovariance(new InputGenerator(1).nextPowersOfTwo(20, 400), correlation);
    Covariance covariance = Covariance.dense(matrix);
    assertThat(covariance.requirePositiveDefinite()).isSameAs(covariance);
    assertThat(Covariance.semidefinite(matrix, 0).rank()).isEqualTo(20);
  }

  @Test
  void fromCholeskyAcceptsSmallPivotAndRejectsZeroPivot() {
    Covariance illConditioned = Covariance.fromCholesky(new double[][] {{1, 0}, {1, 1e-12}});
    assertClose(illConditioned.logDeterminant(), 2 * Math.log(1e-12));
    assertClose(illConditioned.times(4).logDeterminant(), 2 * Math.log(4e-12));
    assertHasNoDensity(Covariance.fromCholesky(new double[][] {{1, 0}, {1, 0}}));
  }

  @Test
  void fromCholeskyAcceptsNegativeDiagonalEntries() {
    double[][] lower = {{-2, 0, 0}, {1, 3, 0}, {0.5, -1, -1}};
    Covariance covariance = Covariance.fromCholesky(lower);
    assertClose(covariance.toMatrix(), computeGram(lower));
    assertClose(computeGram(covariance.cholesky()), computeGram(lower));
    assertClose(covariance.logDeterminant(), Math.log(36));
  }

  @Test
  void singularPrecisionHasUndefinedCovariance() {
    Covariance improper = Covariance.fromPrecision(new double[][] {{1, -1}, {-1, 1}});
    Gaussian gaussian = new Gaussian(new double[2], improper);
    assertHasNoDensity(improper);
    assertThrowsNotPositiveDefinite(gaussian::variance);
    assertThrowsNotPositiveDefinite(gaussian::covarianceMatrix);
    assertThrowsNotPositiveDefinite(() -> gaussian.sample(RandomKey.of(1)));
  }

  @Test
  void indefinitePrecisionPlusNoiseGivesNaNDensity() {
    Covariance invalid = Covariance.fromPrecision(INDEFINITE);
    assertHasNoDensity(invalid.plusDiagonal(1));
    assertHasNoDensity(invalid.plus(Covariance.dense(createIdentity(2))));
  }

  private static void assertHasNoDensity(Covariance covariance) {
    int n = covariance.dimension();
    double[] x = new double[n];
    Gaussian gaussian = new Gaussian(x, covariance);
    Gaussian valid = Gaussian.standard(n);
    assertThat(covariance.isPositiveDefinite()).as("%s", covariance).isFalse();
    assertThat(
            new double[] {
              covariance.logDeterminant(),
              gaussian.logProb(x),
              gaussian.mahalanobisSquared(x),
              gaussian.entropy(),
              gaussian.klDivergence(gaussian),
              gaussian.klDivergence(valid),
              valid.klDivergence(gaussian),
              gaussian.crossEntropy(valid),
              valid.crossEntropy(gaussian)
            })
        .isEqualTo(createFilledVector(9, NaN));
    assertThat(gaussian.logProb(Points.allocate(20, n))).isEqualTo(createFilledVector(20, NaN));
    assertThat(gaussian.logProb(new double[20][n])).isEqualTo(createFilledVector(20, NaN));
    assertThrowsNotPositiveDefinite(covariance::requirePositiveDefinite);
    assertThrowsNotPositiveDefinite(covariance::cholesky);
    assertThrowsNotPositiveDefinite(() -> covariance.whiten(x));
    assertThrowsNotPositiveDefinite(() -> covariance.solve(x));
    assertThrowsNotPositiveDefinite(() -> gaussian.gradLogProb(x));
  }

  private static void assertThrowsNotPositiveDefinite(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(NotPositiveDefiniteException.class);
  }
}
