package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.add;
import static io.github.covary.testkit.Matrices.computeOuterProduct;
import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.scale;
import static io.github.covary.testkit.Matrices.subtract;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianMixture;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class GaussianMixtureTest {
  private static final RandomKey KEY = RandomKey.of(3);

  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @CsvSource({"1, 1", "3, 17", "3, 200", "16, 300", "21, 700", "40, 515"})
  void logProbAndResponsibilitiesFollowFromTheComponents(int n, int pointCount) {
    GaussianMixture mixture = createMixedStructures(n);
    Points points = inputs.nextPoints(pointCount, n);
    double[] logProbs = mixture.logProb(points);
    Points responsibilities = mixture.computeResponsibilities(points);
    for (int i = 0; i < pointCount; i++) {
      double[] x = points.point(i);
      double[] terms =
          createVector(
              3, k -> mixture.weights()[k] * Math.exp(mixture.components().get(k).logProb(x)));
      double density = Arrays.stream(terms).sum();
      assertClose(logProbs[i], Math.log(density));
      assertClose(mixture.logProb(x), Math.log(density));
      assertClose(responsibilities.point(i), scale(1 / density, terms));
    }
    assertThat(mixture.logProb(points.toRows())).isEqualTo(logProbs);
  }

  @Test
  void distantAndNonFinitePointsAffectOnlyThemselves() {
    Gaussian unit = Gaussian.standard(1);
    var mixture =
        new GaussianMixture(new double[] {1, 3}, List.of(unit, unit.withMean(new double[] {2})));
    Points points =
        Points.wrap(new double[] {1000, Double.NaN, Double.POSITIVE_INFINITY, 1e200, 1}, 1);
    assertThat(mixture.logProb(points))
        .containsExactly(
            new double[] {
              Math.log(0.75) + unit.logProb(new double[] {998}),
              Double.NaN,
              Double.NEGATIVE_INFINITY,
              Double.NEGATIVE_INFINITY,
              unit.logProb(new double[] {1})
            },
            within(1e-9));
    assertThat(createVector(5, i -> mixture.logProb(points.point(i))))
        .containsExactly(mixture.logProb(points), within(1e-9));
    Points inFullPanel = Points.wrap(Arrays.copyOf(points.data(), 20), 1);
    assertThat(mixture.logProb(inFullPanel)).startsWith(mixture.logProb(points));
    Points responsibilities = mixture.computeResponsibilities(points);
    assertThat(responsibilities.point(0)).containsExactly(0, 1);
    assertThat(responsibilities.point(1)[0]).isNaN();
    assertThat(responsibilities.point(2)[0]).isNaN();
    assertClose(responsibilities.point(4), new double[] {0.25, 0.75});
    assertThat(mixture.computeResponsibilities(mixture.sample(KEY, 4, 0)).shape())
        .containsExactly(4, 0, 2);
  }

  /** Many rows share one centre, unless a component is so far from it that digits would cancel. */
  @ParameterizedTest
  @ValueSource(doubles = {1, 30, 1e9})
  void largeBatchAgreesWithSinglePointsAtAnySeparation(double separation) {
    Gaussian first = Gaussian.of(createFilledVector(7, 1e6), inputs.nextPositiveDefiniteMatrix(7));
    GaussianMixture mixture =
        createPair(first, first.withMean(createFilledVector(7, 1e6 + separation)), 1);
    double[][] rows = mixture.sample(KEY, 300).toRows();
    rows[5][2] = Double.NaN;
    rows[6][2] = Double.POSITIVE_INFINITY;
    assertThat(mixture.logProb(rows))
        .containsExactly(createVector(300, i -> mixture.logProb(rows[i])), within(2e-13));
  }

  @Test
  void densityNeedsComponentsOfEqualRank() {
    Gaussian line = Gaussian.standard(1).transform(new double[][] {{1}, {1}});
    Gaussian indefinite = Gaussian.of(new double[2], new double[][] {{1, 2}, {2, 1}});
    double[] x = {0.5, 0.5};
    assertClose(createPair(line, line, 1).logProb(x), line.logProb(x));
    assertThat(createPair(line, line, 1).logProb(new double[] {0, 1}))
        .isEqualTo(Double.NEGATIVE_INFINITY);
    for (Gaussian other : List.of(Gaussian.standard(2), indefinite)) {
      assertThat(createPair(line, other, 1).logProb(x)).isNaN();
      assertThat(createPair(line, other, 1).computeResponsibilities(Points.wrap(x, 2)).point(0)[0])
          .isNaN();
      assertThat(createPair(line, other, 0).logProb(x)).isEqualTo(line.logProb(x));
      assertThat(createPair(line, other, 0).sample(KEY, 50)).isEqualTo(line.sample(KEY, 50));
      assertThat(createPair(line, other, 0).matchMoments()).isEqualTo(line);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 16, 40, 70})
  void eachDrawIsThatOfOneComponentInAnyShard(int n) {
    GaussianMixture mixture = createMixedStructures(n);
    int drawCount = 3000;
    Points draws = mixture.sample(KEY, drawCount);
    int matchTotal = 0;
    for (int k = 0; k < 3; k++) {
      Points own = mixture.components().get(k).sample(KEY, drawCount);
      long matchCount =
          IntStream.range(0, drawCount)
              .filter(i -> Arrays.equals(draws.point(i), own.point(i)))
              .count();
      double weight = mixture.weights()[k];
      assertThat((double) matchCount)
          .isCloseTo(weight * drawCount, within(4 * Math.sqrt(weight * (1 - weight) * drawCount)));
      matchTotal += Math.toIntExact(matchCount);
    }
    assertThat(matchTotal).isEqualTo(drawCount);
    Points shard = Points.allocate(7, n);
    mixture.sampleInto(KEY, 1234, shard);
    assertThat(shard.toRows()).isDeepEqualTo(Arrays.copyOfRange(draws.toRows(), 1234, 1241));
    assertThat(mixture.sample(KEY)).isEqualTo(draws.point(0));
  }

  @Test
  void drawsHaveTheMatchedMoments() {
    GaussianMixture mixture = createMixedStructures(3);
    // The divergence of a fit to m draws is about 9 / 2m.
    assertThat(Gaussian.fit(mixture.sample(KEY, 50_000)).klDivergence(mixture.matchMoments()))
        .isLessThan(4e-4);
  }

  @Test
  void invalidComponentIsNamedBeforeAnyDrawIsWritten() {
    Gaussian unit = Gaussian.standard(1);
    Points out = Points.allocate(40, 1);
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() ->
            createPair(unit, unit.withCovariance(Covariance.isotropic(1, -1)), 1e-9)
                .sampleInto(KEY, 0, out))
        .withMessageContaining("components[1]");
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            createPair(unit, unit.withMean(new double[] {Double.NaN}), 1).sampleInto(KEY, 0, out))
        .withMessage("components[1] must have a finite mean, but mean[0] is NaN");
    assertThat(out).isEqualTo(Points.allocate(40, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 20})
  void matchMomentsAddsTheSpreadOfTheMeans(int n) {
    GaussianMixture mixture = createMixedStructures(n);
    double[] mean = new double[n];
    double[][] secondMoment = new double[n][n];
    for (int k = 0; k < 3; k++) {
      Gaussian component = mixture.components().get(k);
      double weight = mixture.weights()[k];
      mean = add(mean, scale(weight, component.mean()));
      secondMoment =
          add(
              secondMoment,
              scale(
                  weight,
                  add(component.covarianceMatrix(), computeOuterProduct(component.mean()))));
    }
    assertSameDistribution(
        mixture.matchMoments(),
        new Oracle(mean, subtract(secondMoment, computeOuterProduct(mean))));
  }

  @Test
  void matchMomentsKeepsLowRankAndTheRankOfPointMasses() {
    Gaussian wide = Gaussian.standard(100_000);
    Gaussian matched =
        createPair(wide, wide.withMean(createFilledVector(100_000, 2)), 1).matchMoments();
    assertClose(matched.marginal(0, 7).covarianceMatrix(), new double[][] {{2, 1}, {1, 2}});
    Gaussian pointMass = Gaussian.fit(inputs.nextPoints(1, 3));
    assertThat(
            createPair(pointMass, pointMass.withMean(new double[3]), 2)
                .matchMoments()
                .covariance()
                .rank())
        .isOne();
  }

  @Test
  void constructorNormalizesCopiesAndChecks() {
    Gaussian unit = Gaussian.standard(1);
    double[] weights = {1e308, 1e308, -0.0};
    List<Gaussian> components = new ArrayList<>(List.of(unit, unit, unit));
    var mixture = new GaussianMixture(weights, components);
    weights[0] = 7;
    mixture.weights()[1] = 7;
    components.clear();
    var expected = new GaussianMixture(new double[] {0.5, 0.5, 0}, List.of(unit, unit, unit));
    assertThat(mixture)
        .isEqualTo(expected)
        .hasSameHashCodeAs(expected)
        .isNotEqualTo(createPair(unit, unit, 1));
    Map<String, Runnable> refusedCalls =
        Map.of(
            "weights[1] must be finite and not negative, but is NaN",
                () -> createPair(unit, unit, Double.NaN),
            "components[1] must have dimension 1", () -> createPair(unit, Gaussian.standard(2), 1),
            "weights must have length 1", () -> new GaussianMixture(new double[2], List.of(unit)),
            "all 1 are zero", () -> new GaussianMixture(new double[1], List.of(unit)),
            "number of components must be at least 1",
                () -> new GaussianMixture(new double[0], List.of()));
    refusedCalls.forEach((message, call) ->
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message));
  }

  private static GaussianMixture createPair(Gaussian first, Gaussian second, double secondWeight) {
    return new GaussianMixture(new double[] {1, secondWeight}, List.of(first, second));
  }

  private GaussianMixture createMixedStructures(int n) {
    return new GaussianMixture(
        new double[] {2, 5, 3},
        Stream.of(
                Covariance.dense(inputs.nextPositiveDefiniteMatrix(n)),
                Covariance.diagonal(inputs.nextPositiveVector(n)),
                Covariance.lowRankPlusDiagonal(
                    inputs.nextNormals(n, 2), inputs.nextPositiveVector(n)))
            .map(covariance -> new Gaussian(inputs.nextNormals(n), covariance))
            .toList());
  }
}
