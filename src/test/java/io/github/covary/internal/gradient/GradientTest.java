package io.github.covary.internal.gradient;

import static io.github.covary.internal.gradient.FiniteDifferences.assertDerivativeAtZero;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import io.github.covary.Points;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares each component of a gradient with central differences along a random direction. */
@Tag("backend")
class GradientTest {

  private final InputGenerator inputs = new InputGenerator(1);

  static List<CovarianceFixture> createLargeFixtures() {
    return List.of(new CovarianceFixtures(50).createDense(131));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES, "createLargeFixtures"})
  void logProbGradientMatchesFiniteDifferences(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    double[] x = inputs.nextNormals(fixture.getDimension());
    double[] direction = inputs.nextNormals(x.length);
    assertDerivativeAtZero(
        dot(gaussian.gradLogProb(x), direction),
        t -> gaussian.logProb(add(x, scale(t, direction))));
    assertGradient(
        gaussian.parameterGradient(x), fixture.createOracle(), perturbed -> perturbed.logProb(x));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void klGradientMatchesFiniteDifferencesForEveryPairOfStructures(CovarianceFixture q) {
    new CovarianceFixtures(51).createEveryStructure(3, 4).forEach(p -> assertKlGradient(q, p));
  }

  @Test
  void klGradientMatchesFiniteDifferencesAcrossTiles() {
    List<CovarianceFixture> pFixtures = new CovarianceFixtures(52).createEveryStructure(7, 5);
    List<CovarianceFixture> qFixtures = new CovarianceFixtures(53).createEveryStructure(7, 5);
    for (int i = 0; i < qFixtures.size(); i++) {
      assertKlGradient(qFixtures.get(i), pFixtures.get(i));
    }
    assertKlGradient(createLargeFixtures().getFirst(), new CovarianceFixtures(54).createDense(131));
  }

  @Test
  void choleskyGradientUsesSignsOfSuppliedFactor() {
    double[][] lower = {{-2, 0, 0}, {1, 3, 0}, {0.5, -1, -1}};
    double[] mean = inputs.nextNormals(3);
    double[] x = inputs.nextNormals(3);
    Gaussian gaussian = new Gaussian(mean, Covariance.fromCholesky(lower));
    CovarianceFixture other = new CovarianceFixtures(55).createDense(3);
    assertFactorGradient(
        gaussian.parameterGradient(x), mean, lower, perturbed -> perturbed.logProb(x));
    assertFactorGradient(
        gaussian.klGradient(other.createGaussian()).q(),
        mean,
        lower,
        q -> q.klDivergence(other.createOracle()));
    assertFactorGradient(
        other.createGaussian().klGradient(gaussian).p(),
        mean,
        lower,
        other.createOracle()::klDivergence);
  }

  @Test
  void lowRankLoadingGradientEqualsTwiceGTimesW() {
    double[][] w = inputs.nextNormals(20, 3);
    double[][] direction = inputs.nextNormals(20, 3);
    double[] d = inputs.nextPositiveVector(20);
    double[] x = inputs.nextNormals(20);
    Gaussian gaussian = new Gaussian(new double[20], Covariance.lowRankPlusDiagonal(w, d));
    Points columns = gaussian.parameterGradient(x).multiply(Points.copyOf(transpose(w)));
    assertDerivativeAtZero(
        2 * dot(columns.data(), flatten(transpose(direction))),
        t ->
            gaussian
                .withCovariance(Covariance.lowRankPlusDiagonal(add(w, scale(t, direction)), d))
                .logProb(x));
  }

  private void assertKlGradient(CovarianceFixture q, CovarianceFixture p) {
    KlGradient gradient = q.createGaussian().klGradient(p.createGaussian());
    assertClose(gradient.value(), q.createOracle().klDivergence(p.createOracle()));
    assertGradient(
        gradient.q(), q.createOracle(), perturbed -> perturbed.klDivergence(p.createOracle()));
    assertGradient(gradient.p(), p.createOracle(), q.createOracle()::klDivergence);
  }

  private void assertGradient(Gradient gradient, Oracle oracle, ToDoubleFunction<Oracle> f) {
    int n = oracle.mean().length;
    double[] u = inputs.nextNormals(n);
    double[] v = inputs.nextNormals(n);
    double[][] direction = scale(0.5 / n, createMatrix(n, n, (i, j) -> u[i] * v[j] + v[i] * u[j]));
    DoubleUnaryOperator alongDirection =
        t -> f.applyAsDouble(oracle.plus(new double[n], scale(t, direction)));
    double[][] g = gradient.covariance();
    double[][] batch = inputs.nextNormals(19, n);

    assertDerivativeAtZero(
        dot(gradient.mean(), u), t -> f.applyAsDouble(oracle.plus(scale(t, u), new double[n][n])));
    assertDerivativeAtZero(dot(flatten(g), flatten(direction)), alongDirection);
    assertDerivativeAtZero(dot(u, gradient.multiply(v)) / n, alongDirection);
    assertDerivativeAtZero(
        dot(gradient.variance(), v),
        t -> f.applyAsDouble(oracle.plus(new double[n], createDiagonalMatrix(scale(t, v)))));
    assertFactorGradient(gradient, oracle.mean(), computeCholesky(oracle.covariance()), f);
    assertThat(g).isDeepEqualTo(transpose(g));
    assertClose(gradient.variance(), extractDiagonal(g));
    assertClose(gradient.multiply(Points.copyOf(batch)).toRows(), multiply(batch, g));
  }

  private void assertFactorGradient(
      Gradient gradient, double[] mean, double[][] lower, ToDoubleFunction<Oracle> f) {
    int n = mean.length;
    double[][] full = scale(1.0 / n, inputs.nextNormals(n, n));
    double[][] direction = createMatrix(n, n, (i, j) -> j <= i ? full[i][j] : 0);
    // The inner product with the full matrix also checks that the gradient is zero above its
    // diagonal.
    assertDerivativeAtZero(
        dot(flatten(gradient.cholesky()), flatten(full)),
        t -> f.applyAsDouble(new Oracle(mean, computeGram(add(lower, scale(t, direction))))));
  }
}
