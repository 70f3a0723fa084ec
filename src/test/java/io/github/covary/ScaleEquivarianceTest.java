package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every result is equivariant under a rescaling of the coordinates. */
@Tag("backend")
class ScaleEquivarianceTest {
  private static final int N = 12;
  private static final int[] INDICES = {7, 2, 5};

  /** A Gaussian, and its covariance once coordinate i is multiplied by scales[i]. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Rescaling(String name, Gaussian original, double[] scales, Covariance covariance) {
    Gaussian createRescaled() {
      return new Gaussian(rescaleVector(original.mean()), covariance);
    }

    double[] rescaleVector(double[] x) {
      return createVector(N, i -> scales[i] * x[i]);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Rescaling> createPositiveDefiniteCases() {
    InputGenerator inputs = new InputGenerator(1);
    double[] scales = inputs.nextPowersOfTwo(N, 450);
    double[] inverseScales = createVector(N, i -> 1 / scales[i]);
    Gaussian dense = new CovarianceFixtures(1).createDense(N).createGaussian();
    double[][] sigma = dense.covarianceMatrix();
    double[][] rescaledInput = rescaleCovariance(scales, sigma);
    double[][] w = inputs.nextNormals(N, 3);
    Gaussian lowRank =
        dense.withCovariance(Covariance.lowRankPlusDiagonal(w, createFilledVector(N, 1)));
    return Stream.concat(
        CovarianceFixtures.createSmallFixtures().stream()
            .flatMap(ScaleEquivarianceTest::createUniformRescalings),
        Stream.of(
            new Rescaling("mixed dense", dense, scales, Covariance.dense(rescaledInput)),
            new Rescaling(
                "mixed semidefinite", dense, scales, Covariance.semidefinite(rescaledInput)),
            new Rescaling(
                "mixed factor",
                dense,
                scales,
                Covariance.fromCholesky(computeCholesky(rescaledInput))),
            new Rescaling(
                "mixed precision",
                dense,
                scales,
                Covariance.fromPrecision(rescaleCovariance(inverseScales, invert(sigma)))),
            new Rescaling(
                "mixed low rank",
                lowRank,
                scales,
                Covariance.lowRankPlusDiagonal(
                    multiply(createDiagonalMatrix(scales), w),
                    createVector(N, i -> scales[i] * scales[i])))));
  }

  static Stream<Rescaling> createSingularCases() {
    double[] scales = new InputGenerator(2).nextPowersOfTwo(N, 450);
    CovarianceFixture fixture = new CovarianceFixtures(2).createSemidefinite(N, 5);
    Covariance mixed =
        Covariance.semidefinite(rescaleCovariance(scales, fixture.getExpectedMatrix()));
    return Stream.concat(
        CovarianceFixtures.createSingularFixtures().stream()
            .flatMap(ScaleEquivarianceTest::createUniformRescalings),
        Stream.of(new Rescaling("mixed singular", fixture.createGaussian(), scales, mixed)));
  }

  private static Stream<Rescaling> createUniformRescalings(CovarianceFixture fixture) {
    return Stream.of(1e-150, 1e150)
        .map(scale ->
            new Rescaling(
                fixture + " scaled by " + scale,
                fixture.createGaussian(),
                createFilledVector(N, scale),
                fixture.createCovariance().times(scale * scale)));
  }

  @ParameterizedTest
  @MethodSource({"createPositiveDefiniteCases", "createSingularCases"})
  void rankDistanceAndDivergenceAreScaleInvariant(Rescaling rescaling) {
    Gaussian original = rescaling.original();
    Gaussian rescaled = rescaling.createRescaled();
    double[] x = original.sample(RandomKey.of(1));
    assertThat(rescaled.covariance().rank()).isEqualTo(original.covariance().rank());
    assertClose(
        rescaled.mahalanobisSquared(rescaling.rescaleVector(x)), original.mahalanobisSquared(x));
    assertThat(rescaled.logProb(rescaled.sample(RandomKey.of(1)))).isFinite();
    assertClose(
        rescaled.klDivergence(
            new Gaussian(rescaling.rescaleVector(x), rescaled.covariance().times(2))),
        original.klDivergence(new Gaussian(x, original.covariance().times(2))));
  }

  @ParameterizedTest
  @MethodSource("createPositiveDefiniteCases")
  void densityAndGradientsTransformByJacobian(Rescaling rescaling) {
    double[] scales = rescaling.scales();
    double[] x = new InputGenerator(3).nextNormals(N);
    double logJacobian = dot(createFilledVector(N, 1), createVector(N, i -> Math.log(scales[i])));
    assertClose(
        rescaling.createRescaled().logProb(rescaling.rescaleVector(x)),
        rescaling.original().logProb(x) - logJacobian);
    assertEquivariant(
        rescaling,
        rescaling.createRescaled().parameterGradient(rescaling.rescaleVector(x)),
        rescaling.original().parameterGradient(x));

    Gaussian p = new Gaussian(x, Covariance.isotropic(N, 1));
    Gaussian rescaledInput =
        new Gaussian(
            rescaling.rescaleVector(x), Covariance.diagonal(rescaling.rescaleVector(scales)));
    assertClose(
        rescaling.createRescaled().klDivergence(rescaledInput),
        rescaling.original().klDivergence(p));
    assertClose(
        rescaledInput.klDivergence(rescaling.createRescaled()),
        p.klDivergence(rescaling.original()));
    assertEquivariant(
        rescaling,
        rescaledInput.klGradient(rescaling.createRescaled()).p(),
        p.klGradient(rescaling.original()).p());
    assertEquivariant(
        rescaling,
        rescaling.createRescaled().klGradient(rescaledInput).q(),
        rescaling.original().klGradient(p).q());
  }

  @ParameterizedTest
  @MethodSource({"createPositiveDefiniteCases", "createSingularCases"})
  void inferenceCommutesWithRescaling(Rescaling rescaling) {
    Gaussian original = rescaling.original();
    Gaussian rescaled = rescaling.createRescaled();
    double[] scales = rescaling.scales();
    double[][] selectionMatrix = createSelectionMatrix(N, INDICES);
    double[] x = original.sample(RandomKey.of(1));
    double[] values = selectEntries(x, INDICES);
    double[] rescaledInput = selectEntries(rescaling.rescaleVector(x), INDICES);
    Covariance noise = Covariance.diagonal(selectEntries(rescaling.rescaleVector(scales), INDICES));
    Gaussian posterior = original.observe(INDICES, values, Covariance.isotropic(3, 1)).posterior();

    assertEquivariant(
        selectEntries(scales, INDICES), rescaled.marginal(INDICES), original.marginal(INDICES));
    assertEquivariant(
        selectEntries(scales, complementIndices(N, INDICES)),
        rescaled.condition(INDICES, rescaledInput),
        original.condition(INDICES, values));
    assertEquivariant(
        scales, rescaled.observe(INDICES, rescaledInput, noise).posterior(), posterior);
    assertEquivariant(
        scales, rescaled.observe(selectionMatrix, rescaledInput, noise).posterior(), posterior);
    assertEquivariant(scales, original.transform(createDiagonalMatrix(scales)), original);
    assertEquivariant(
        scales,
        rescaled.withCovariance(rescaled.covariance().plusOuter(rescaling.rescaleVector(x))),
        original.withCovariance(original.covariance().plusOuter(x)));

    double[][] data = original.sample(RandomKey.of(2), 50).toRows();
    assertEquivariant(
        scales,
        Gaussian.fit(Points.copyOf(multiply(data, createDiagonalMatrix(scales)))),
        Gaussian.fit(Points.copyOf(data)));
  }

  private static void assertEquivariant(double[] scales, Gaussian rescaled, Gaussian original) {
    double[] inverseScales = createVector(scales.length, i -> 1 / scales[i]);
    assertClose(multiply(createDiagonalMatrix(inverseScales), rescaled.mean()), original.mean());
    assertClose(
        rescaleCovariance(inverseScales, rescaled.covarianceMatrix()), original.covarianceMatrix());
    assertThat(rescaled.covariance().rank()).isEqualTo(original.covariance().rank());
  }

  private static void assertEquivariant(Rescaling rescaling, Gradient rescaled, Gradient original) {
    assertClose(rescaling.rescaleVector(rescaled.mean()), original.mean());
    assertClose(
        rescaling.rescaleVector(rescaling.rescaleVector(rescaled.variance())), original.variance());
    assertClose(
        rescaleCovariance(rescaling.scales(), rescaled.covariance()), original.covariance());
  }
}
