package io.github.covary.internal.gradient;

import static io.github.covary.internal.gradient.FiniteDifferences.STEP;
import static io.github.covary.internal.gradient.FiniteDifferences.assertDerivativeAtZero;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.CovarianceParameters;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("backend")
class SamplePullbackTest {
  private static final RandomKey KEY = RandomKey.of(1);

  /** The kinds whose root is not triangular. */
  private static final Set<String> ROTATING_KINDS =
      Set.of("lowRankPlusDiagonal", "kroneckerPlusNoise");

  private final InputGenerator inputs = new InputGenerator(1);

  static Stream<CovarianceFixture> listNestings() {
    CovarianceFixtures fixtures = new CovarianceFixtures(80);
    return Stream.generate(() -> fixtures.createRandomNesting(12, 2)).limit(25);
  }

  /**
   * Moves every defining number along a fixed pseudo-random direction. A root that is not
   * triangular is only scaled, which does not rotate it.
   */
  private static CovarianceParameters moveParameters(
      CovarianceParameters start, double step, InputGenerator directions) {
    if (ROTATING_KINDS.contains(start.kind())) {
      return Covariance.fromParameters(start).times(1 + step).toParameters();
    }
    UnaryOperator<double[]> move = x -> add(x, scale(step, directions.nextNormals(x.length)));
    Map<String, Double> scalars = new TreeMap<>(start.scalars());
    Map<String, double[]> vectors = new TreeMap<>(start.vectors());
    Map<String, double[][]> matrices = new TreeMap<>(start.matrices());
    scalars.replaceAll((_, value) -> value * (1 + step));
    vectors.replaceAll((name, vector) -> name.endsWith("Errors") ? vector : move.apply(vector));
    matrices.replaceAll((name, rows) ->
        name.equals("meanError") ? rows : Arrays.stream(rows).map(move).toArray(double[][]::new));
    List<CovarianceParameters> parts =
        start.parts().stream().map(part -> moveParameters(part, step, directions)).toList();
    return new CovarianceParameters(
        start.kind(), start.dimension(), scalars, vectors, matrices, parts);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES, "listNestings"})
  void matchesFiniteDifferencesOfTheDrawsUnderOneKey(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    Points weights = inputs.nextPoints(19, n);
    double[] shift = inputs.nextNormals(n);
    CovarianceParameters parameters = fixture.createCovariance().toParameters();
    DoubleFunction<Gaussian> model =
        t ->
            new Gaussian(
                add(fixture.createMean(), scale(t, shift)),
                Covariance.fromParameters(moveParameters(parameters, t, new InputGenerator(2))));
    double[][] direction =
        scale(
            0.5 / STEP,
            subtract(model.apply(STEP).covarianceMatrix(), model.apply(-STEP).covarianceMatrix()));
    Gradient gradient = fixture.createGaussian().backpropagateSample(KEY, weights);
    double[][] g = gradient.covariance();

    assertDerivativeAtZero(
        dot(gradient.mean(), shift) + dot(flatten(g), flatten(direction)),
        t -> dot(weights.data(), model.apply(t).sample(KEY, 19).data()));
    assertThat(g).isDeepEqualTo(transpose(g));
    assertClose(gradient.variance(), extractDiagonal(g));
    Points products = gradient.multiply(weights);
    assertClose(products.toRows(), multiply(weights.toRows(), g));
    assertThat(gradient.multiply(weights.point(0))).isEqualTo(products.point(0));
    double[][] full = scale(2, multiply(g, fixture.createCovariance().cholesky()));
    assertClose(gradient.cholesky(), createMatrix(n, n, (i, j) -> j <= i ? full[i][j] : 0));
  }

  /**
   * For f(x) = ½ xᵀ B x, the expectation of g zᵀ is B R, and the gradient of E f is B / 2. The draw
   * gradients here are chosen so that their sum of g zᵀ is exactly that expectation.
   */
  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, "listNestings"})
  void isUnbiasedForEveryRoot(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    double[][] b = inputs.nextPositiveDefiniteMatrix(n, -1);
    double[][] normals = Gaussian.standard(n).sample(KEY, 4 * n).toRows();
    double[][] dualNormals = multiply(normals, invert(computeGram(transpose(normals))));
    double[][] deviations =
        fixture.createCovariance().unwhiten(Points.copyOf(dualNormals)).toRows();
    Gradient gradient =
        fixture.createGaussian().backpropagateSample(KEY, Points.copyOf(multiply(deviations, b)));
    assertClose(gradient.covariance(), scale(0.5, b));
  }

  @Test
  void choleskyGradientUsesSignsOfSuppliedFactor() {
    double[][] lower = {{-2, 0, 0}, {1, 3, 0}, {0.5, -1, -1}};
    double[][] direction = {{1, 0, 0}, {-2, 3, 0}, {1, 1, 2}};
    Points weights = inputs.nextPoints(2, 3);
    DoubleFunction<Gaussian> model =
        t -> new Gaussian(new double[3], Covariance.fromCholesky(add(lower, scale(t, direction))));
    assertDerivativeAtZero(
        dot(
            flatten(model.apply(0).backpropagateSample(KEY, weights).cholesky()),
            flatten(direction)),
        t -> dot(weights.data(), model.apply(t).sample(KEY, 2).data()));
  }

  @Test
  void drawGradientsAreCopiedAndMayHaveAnyShape() {
    Gaussian gaussian = new CovarianceFixtures(81).createDense(4).createGaussian();
    Points shaped = gaussian.sample(RandomKey.of(2), 2, 3);
    double[][] expected =
        gaussian.backpropagateSample(KEY, Points.copyOf(shaped.toRows())).covariance();
    Gradient gradient = gaussian.backpropagateSample(KEY, shaped);
    Arrays.fill(shaped.data(), Double.NaN);

    assertThat(gradient.covariance()).isDeepEqualTo(expected);
    Gradient empty = gaussian.backpropagateSample(KEY, Points.allocate(0, 4));
    assertThat(
            flatten(
                empty.mean(),
                empty.variance(),
                flatten(empty.cholesky()),
                empty.multiply(new double[4])))
        .containsOnly(0);
  }

  @Test
  void singularCovarianceAndWrongDimensionAreRefused() {
    Gaussian singular = new CovarianceFixtures(82).createSemidefinite(3, 2).createGaussian();
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> singular.backpropagateSample(KEY, Points.allocate(1, 3)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gaussian.standard(2).backpropagateSample(KEY, Points.allocate(1, 3)))
        .withMessageStartingWith("drawGradients must have dimension 2");
  }
}
