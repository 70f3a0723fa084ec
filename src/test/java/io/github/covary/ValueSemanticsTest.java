package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.OperationSuite;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Defensive copies of argument and result arrays, and equality. */
class ValueSemanticsTest {
  private static final Gaussian GAUSSIAN_2D = Gaussian.standard(2);

  static Stream<Named<Function<double[][], Gaussian>>> createArrayFactories() {
    Covariance identity = GAUSSIAN_2D.covariance();
    return Stream.of(
        named("of", a -> Gaussian.of(a[0], a)),
        named("withMean", a -> GAUSSIAN_2D.withMean(a[0])),
        named("transform", a -> GAUSSIAN_2D.transform(a, a[0])),
        named("observe", a -> GAUSSIAN_2D.observe(a, a[0], identity).posterior()),
        named("fitDiagonal", a -> Gaussian.fitDiagonal(Points.copyOf(a), a[0])),
        createCase("dense", Covariance::dense),
        createCase("diagonal", a -> Covariance.diagonal(a[0])),
        createCase("fromPrecision", Covariance::fromPrecision),
        createCase("semidefinite", Covariance::semidefinite),
        createCase("lowRankPlusDiagonal", a -> Covariance.lowRankPlusDiagonal(a, a[0])),
        createCase("banded", a -> Covariance.banded(a[0])),
        createCase("plusDiagonal", a -> Covariance.dense(createIdentity(2)).plusDiagonal(a[0])),
        createCase("plusOuter", a -> identity.plusOuter(a[0])),
        createCase("minusOuter", a -> identity.times(50).minusOuter(a[0])));
  }

  private static Named<Function<double[][], Gaussian>> createCase(
      String name, Function<double[][], Covariance> factory) {
    return named(name, factory.andThen(GAUSSIAN_2D::withCovariance));
  }

  @ParameterizedTest
  @MethodSource("createArrayFactories")
  void argumentsAreNeitherModifiedNorRetained(Function<double[][], Gaussian> factory) {
    double[][] original = {{4, 1}, {1, 3}};
    double[][] argument = scale(1, original);
    Gaussian gaussian = factory.apply(argument);
    assertThat(argument).isDeepEqualTo(original);
    overwriteArrays(argument);
    assertThat(computeResults(gaussian)).isEqualTo(computeResults(factory.apply(original)));
  }

  @Test
  void rowMajorMatrixFactorAndBlockArrayAreCopied() {
    double[] rowMajor = {4, 2, 2, 5};
    double[][] lower = {{2, 0}, {1, 2}};
    Covariance[] blocks = {Covariance.dense(2, rowMajor), Covariance.fromCholesky(lower)};
    Covariance blockDiagonal = Covariance.blockDiagonal(blocks);
    overwriteArrays(rowMajor, lower[0], lower[1]);
    blocks[0] = GAUSSIAN_2D.covariance();
    double[][] block = {{4, 2}, {2, 5}};
    assertThat(blockDiagonal.toMatrix()).isDeepEqualTo(computeDirectSum(block, block));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void accessorsReturnCopies(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    Covariance covariance = gaussian.covariance();
    overwriteArrays(gaussian.mean(), gaussian.median(), gaussian.mode());
    overwriteArrays(gaussian.variance(), gaussian.stddev(), covariance.variance());
    overwriteArrays(gaussian.covarianceMatrix());
    overwriteArrays(covariance.cholesky());
    assertThat(computeResults(gaussian)).isEqualTo(computeResults(fixture.createGaussian()));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void operandsAreNeitherModifiedNorAliased(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    Covariance covariance = gaussian.covariance();
    for (int count : new int[] {1, 20}) {
      Points points = new InputGenerator(1).nextPoints(count, covariance.dimension());
      // Overwriting a result that shares the operand's array would modify the operand.
      overwriteArrays(
          covariance.whiten(points).data(),
          covariance.unwhiten(points).data(),
          covariance.solve(points).data(),
          covariance.multiply(points).data(),
          gaussian.gradLogProb(points).data(),
          gaussian.logProb(points),
          Gaussian.fit(points).mean());
      assertThat(points).isEqualTo(new InputGenerator(1).nextPoints(count, covariance.dimension()));
    }
    double[] x = fixture.createMean();
    overwriteArrays(
        covariance.whiten(x),
        covariance.unwhiten(x),
        covariance.solve(x),
        covariance.multiply(x),
        gaussian.gradLogProb(x));
    assertThat(x).isEqualTo(fixture.createMean());
  }

  @Test
  void gradientCopiesItsPointAndResults() {
    double[] x = {1, 2};
    Gradient gradient = GAUSSIAN_2D.parameterGradient(x);
    overwriteArrays(x);
    overwriteArrays(gradient.mean(), gradient.variance());
    overwriteArrays(gradient.covariance());
    assertThat(gradient.mean()).containsExactly(1, 2);
    assertThat(gradient.variance()).containsExactly(0, 1.5);
    assertThat(gradient.covariance()).isDeepEqualTo(new double[][] {{0, 1}, {1, 1.5}});
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void equalsComparesParametersAndIgnoresCachedFactor(CovarianceFixture fixture) {
    Gaussian factored = fixture.createGaussian();
    assertThat(factored.entropy()).isFinite();
    assertThat(factored)
        .isEqualTo(fixture.createGaussian())
        .hasSameHashCodeAs(fixture.createGaussian())
        .hasToString(fixture.createGaussian().toString())
        .isNotEqualTo(factored.withMean(new double[12]))
        .isNotEqualTo(factored.withCovariance(factored.covariance().times(2)));
  }

  @Test
  void differentStructuresOfSameMatrixAreNotEqual() {
    Covariance scalar = Covariance.isotropic(1, 1);
    assertThat(
            List.of(
                Covariance.dense(createIdentity(2)),
                Covariance.diagonal(createFilledVector(2, 1)),
                Covariance.isotropic(2, 1),
                Covariance.fromCholesky(createIdentity(2)),
                Covariance.fromPrecision(createIdentity(2)),
                Covariance.semidefinite(createIdentity(2)),
                Covariance.banded(createFilledVector(2, 1), new double[1]),
                Covariance.lowRankPlusDiagonal(new double[2][1], createFilledVector(2, 1)),
                Covariance.blockDiagonal(scalar, scalar),
                Covariance.kronecker(scalar, Covariance.dense(createIdentity(2)))))
        .doesNotHaveDuplicates();
    assertThat(Covariance.isotropic(2, 1)).isNotEqualTo(Covariance.isotropic(3, 1));
  }

  @Test
  void rowMajorAndNestedDenseFactoriesAreEqual() {
    double[][] matrix = new InputGenerator(1).nextPositiveDefiniteMatrix(20);
    assertThat(Covariance.dense(20, flatten(matrix))).isEqualTo(Covariance.dense(matrix));
  }

  @Test
  void withMeanSharesCovarianceInstance() {
    assertThat(GAUSSIAN_2D.withMean(new double[] {1, 2}).covariance())
        .isSameAs(GAUSSIAN_2D.covariance());
  }

  @Test
  void toStringIsBoundedAtLargeDimension() {
    assertThat(Gaussian.standard(100_000).toString()).hasSizeLessThan(500);
  }

  private static double[] computeResults(Gaussian gaussian) {
    return OperationSuite.computeResults(gaussian, Gaussian.standard(gaussian.dimension()), 20);
  }

  private static void overwriteArrays(double[]... arrays) {
    for (double[] array : arrays) {
      Arrays.fill(array, -7);
    }
  }
}
