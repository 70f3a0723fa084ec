package io.github.covary.internal.covariance;

import static io.github.covary.testkit.CovarianceFixtures.createBandedPrecision;
import static io.github.covary.testkit.CovarianceFixtures.expandBands;
import static io.github.covary.testkit.MarkovPrecisions.createDifferencePenalty;
import static io.github.covary.testkit.MarkovPrecisions.createLattice;
import static io.github.covary.testkit.Matrices.computeGram;
import static io.github.covary.testkit.Matrices.createDiagonalMatrix;
import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createIdentity;
import static io.github.covary.testkit.Matrices.createMatrix;
import static io.github.covary.testkit.Matrices.createSelectionMatrix;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Update;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import io.github.covary.testkit.Oracle;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class BandedPrecisionTest {
  private final InputGenerator inputs = new InputGenerator(1);

  static List<CovarianceFixture> createFields() {
    CovarianceFixtures fixtures = new CovarianceFixtures(1);
    return List.of(
        fixtures.createBandedPrecision(40, 0),
        fixtures.createBandedPrecision(40, 3),
        fixtures.createBandedPrecision(70, 21),
        createBandedPrecision(createLattice(13, 4.5)));
  }

  private static Gaussian createCentered(double[][] bands) {
    return new Gaussian(new double[bands[0].length], Covariance.fromBandedPrecision(bands));
  }

  @ParameterizedTest
  @MethodSource("createFields")
  void conditioningStaysBanded(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    for (int count : new int[] {1, n / 3, n - 1}) {
      int[] indices = inputs.nextDistinctIndices(count, n);
      double[] values = inputs.nextNormals(count);
      Gaussian conditional = fixture.createGaussian().condition(indices, values);
      assertThat(conditional.covariance().toParameters().kind()).isEqualTo("bandedPrecision");
      assertSameDistribution(conditional, fixture.createOracle().condition(indices, values));
    }
  }

  @ParameterizedTest
  @MethodSource("createFields")
  void observingCoordinatesStaysBanded(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    int[] indices = IntStream.range(0, n / 2).map(_ -> inputs.nextIntInclusive(0, n - 1)).toArray();
    double[] y = inputs.nextNormals(indices.length);
    double[] noise = createVector(y.length, i -> i % 2 == 0 ? 0.05 : 3);
    Update update = fixture.createGaussian().observe(indices, y, Covariance.diagonal(noise));
    double[][] h = createSelectionMatrix(n, indices);
    Oracle prior = fixture.createOracle();
    assertThat(update.posterior().covariance().toParameters().kind()).isEqualTo("bandedPrecision");
    assertSameDistribution(update.posterior(), prior.observe(h, y, createDiagonalMatrix(noise)));
    assertClose(
        update.logEvidence(), prior.predictObservation(h, createDiagonalMatrix(noise)).logProb(y));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-300, 1e-40, 1e-14, 1e14, 1e300})
  void extremeNoiseKeepsTheDigitsOfTheEvidence(double noise) {
    CovarianceFixture fixture = new CovarianceFixtures(2).createBandedPrecision(20, 2);
    int[] indices = {7, 3, 4, 19};
    double[] y = inputs.nextNormals(4);
    Update update = fixture.createGaussian().observe(indices, y, Covariance.isotropic(4, noise));
    double[][] h = createSelectionMatrix(20, indices);
    double[][] noiseMatrix = Matrices.scale(noise, createIdentity(4));
    Oracle prior = fixture.createOracle();
    assertClose(update.logEvidence(), prior.predictObservation(h, noiseMatrix).logProb(y));
    assertClose(update.posterior().mean(), prior.observe(h, y, noiseMatrix).mean());
  }

  @Test
  void aLongSecondDifferencePriorWithASmallRidgeIsPositiveDefinite() {
    int n = 200_000;
    double ridge = 0x1p-40;
    Gaussian prior = createCentered(createDifferencePenalty(n, ridge, 1, -2, 1));
    assertThat(prior.covariance().isPositiveDefinite()).isTrue();
    // Far from the ends, the variance is the integral of 1 / (2π (ω⁴ + ridge)).
    assertThat(prior.variance()[n / 2])
        .isCloseTo(Math.pow(ridge, -0.75) / Math.sqrt(8), withinPercentage(0.1));
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 100, 3000, 100_000})
  void aPenaltyWithoutARidgeHasNoDensity(int n) {
    for (double step : new double[] {1, 0.1, 0.37, 7e3}) {
      for (double[] stencil : new double[][] {{1, -1}, {1, -2, 1}, {1, -3, 3, -1}}) {
        Gaussian prior =
            createCentered(createDifferencePenalty(n, 0, Matrices.scale(1 / step, stencil)));
        assertThat(prior.logProb(new double[n])).isNaN();
      }
    }
  }

  @Test
  void aRandomWalkConditionedOnBothEndsIsABridge() {
    int stepCount = 10_000;
    Gaussian walk = createCentered(createDifferencePenalty(stepCount + 1, 0, 1, -1));
    Gaussian bridge = walk.condition(new int[] {stepCount, 0}, new double[] {stepCount, 0});
    assertClose(bridge.mean(), createVector(stepCount - 1, i -> i + 1), 1e-8);
    assertClose(
        bridge.variance(),
        createVector(stepCount - 1, i -> (i + 1.0) * (stepCount - i - 1) / stepCount),
        1e-8);
  }

  @Test
  void anImproperPriorIsObservedWithoutEvidence() {
    int n = 30;
    double[][] bands = createDifferencePenalty(n, 0, 1, -2, 1);
    int[] indices = {2, 11, 25};
    double[] y = inputs.nextNormals(3);
    Update update = createCentered(bands).observe(indices, y, Covariance.isotropic(3, 1));
    double[][] selection = Matrices.transpose(createSelectionMatrix(n, indices));
    double[][] expected = Matrices.invert(Matrices.add(expandBands(bands), computeGram(selection)));
    assertThat(update.logEvidence()).isNaN();
    assertClose(update.posterior().covarianceMatrix(), expected, 1e-9);
    assertClose(
        update.posterior().mean(),
        Matrices.multiply(expected, Matrices.multiply(selection, y)),
        1e-9);
  }

  @Test
  void aResultThatIsStillImproperIsRefused() {
    Gaussian prior = createCentered(createDifferencePenalty(30, 0, 1, -2, 1));
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> prior.condition(new int[] {4}, new double[1]))
        .withMessageContainingAll("the conditional covariance", "diagonal of the precision");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> prior.observe(new int[] {4}, new double[1], Covariance.isotropic(1, 1)))
        .withMessageContaining("the posterior covariance");
    assertThatExceptionOfType(NotPositiveDefiniteException.class).isThrownBy(prior::variance);
  }

  @Test
  void anIndefinitePrecisionIsRefusedEvenIfItsResultWouldBeProper() {
    Gaussian prior = createCentered(new double[][] {{1, 1}, {2}});
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> prior.condition(new int[] {0}, new double[1]))
        .withMessageContaining("the precision matrix of covariance");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> prior.observe(new int[] {0}, new double[1], Covariance.isotropic(1, 0.1)))
        .withMessageContaining("the precision matrix of the prior covariance");
  }

  /** The dense inverse of this precision would take 40 GB. */
  @Test
  void marginalsOfANestedChainReadOnlyTheirOwnEntries() {
    int n = 100_000;
    double[] diagonal = createVector(n, i -> i == 0 || i == n - 1 ? 1 : 1.25);
    Covariance chain =
        Covariance.fromBandedPrecision(diagonal, createFilledVector(n - 1, -0.5)).times(0.75);
    Gaussian pair =
        new Gaussian(new double[2 * n], Covariance.kronecker(chain, Covariance.isotropic(2, 1)));
    int[] indices = {1004, 1000, 1001, 1002, 7};
    assertClose(
        pair.marginal(indices).covarianceMatrix(),
        createMatrix(
            5,
            5,
            (i, j) -> {
              int distance = Math.abs(indices[i] - indices[j]);
              return distance % 2 == 0 ? Math.pow(0.5, distance / 2.0) : 0;
            }));
    assertThat(chain.times(0).variance()).containsOnly(0);
    assertThatIllegalArgumentException().isThrownBy(() -> chain.times(-1));
  }

  @Test
  void aMarginalKeepsTheSmallVarianceOfAStep() {
    double[][] bands = createDifferencePenalty(50, 0, 1, -1);
    bands[0][0] += 0x1p-36;
    Gaussian step = createCentered(bands).marginal(21, 20).transform(new double[][] {{1, -1}});
    assertClose(step.variance(), new double[] {1}, 1e-9);
  }

  @Test
  void aPointThatOverflowsTheQuadraticFormIsInfinitelyFar() {
    Gaussian pair = createCentered(new double[][] {{1, 1}, {-0.9}});
    for (double[] x : new double[][] {{1e200, 1e200}, {1e200, -1e200}, {1e154, 1e300}}) {
      assertThat(pair.logProb(x)).isEqualTo(Double.NEGATIVE_INFINITY);
    }
  }

  @Test
  void bandsOfZerosAreKeptInTheParameters() {
    double[][] bands = {{2, 2, 2, 2}, {-0.0, 0, 0}, {-1, 0}, {0}};
    Covariance covariance = Covariance.fromBandedPrecision(bands);
    assertClose(covariance.toParameters().getMatrix("bands"), bands, 0);
    assertThat(Covariance.fromParameters(covariance.toParameters())).isEqualTo(covariance);
    assertThat(covariance).isNotEqualTo(Covariance.banded(bands));
  }
}
