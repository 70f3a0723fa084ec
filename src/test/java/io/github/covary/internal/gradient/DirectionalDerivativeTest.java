package io.github.covary.internal.gradient;

import static io.github.covary.internal.gradient.FiniteDifferences.assertDerivativeAtZero;
import static io.github.covary.testkit.CovarianceFixtures.createBlockDiagonal;
import static io.github.covary.testkit.CovarianceFixtures.createKronecker;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.KernelMatrices;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("backend")
class DirectionalDerivativeTest {
  private static final RandomKey KEY = RandomKey.of(1);

  private final InputGenerator inputs = new InputGenerator(1);

  /** Compares with the dense G, which other tests compare with finite differences. */
  private void assertMatchesDenseGradient(
      CovarianceFixture fixture, CovarianceFixture other, List<CovarianceFixture> directions) {
    int n = fixture.getDimension();
    Gaussian gaussian = fixture.createGaussian();
    for (Gradient gradient :
        List.of(
            gaussian.parameterGradient(inputs.nextNormals(n)),
            gaussian.klGradient(other.createGaussian()).q(),
            other.createGaussian().klGradient(gaussian).p(),
            gaussian.backpropagateSample(KEY, inputs.nextPoints(3, n)))) {
      double[] derivatives =
          directions.stream()
              .mapToDouble(d -> gradient.computeDirectionalDerivative(d.createCovariance()))
              .toArray();
      double[][] g = gradient.covariance();
      assertClose(
          derivatives,
          directions.stream()
              .mapToDouble(d -> dot(flatten(g), flatten(d.getExpectedMatrix())))
              .toArray());
      assertClose(gradient.variance(), extractDiagonal(g));
    }
  }

  /** Returns a positive definite, a negative definite and an indefinite direction. */
  private static List<CovarianceFixture> varySigns(CovarianceFixture fixture) {
    double shift = -fixture.getExpectedMatrix()[0][0];
    return List.of(fixture, fixture.times(-1), fixture.plusDiagonal(shift));
  }

  @Test
  void matchesDenseGradientForEveryPairOfStructures() {
    List<CovarianceFixture> fixtures = CovarianceFixtures.createSmallFixtures();
    List<CovarianceFixture> others = new CovarianceFixtures(70).createEveryStructure(3, 4);
    List<CovarianceFixture> directions =
        new ArrayList<>(CovarianceFixtures.createSingularFixtures());
    new CovarianceFixtures(71)
        .createEveryStructure(3, 4)
        .forEach(direction -> directions.addAll(varySigns(direction)));
    for (int i = 0; i < fixtures.size(); i++) {
      assertMatchesDenseGradient(fixtures.get(i), others.get(i), directions);
      for (CovarianceFixture other : others) {
        assertMatchesDenseGradient(fixtures.get(i), other, List.of(others.get(i).times(-1)));
      }
    }
  }

  /** Each structure is the left and the right part of each kind of nesting. */
  @Test
  void matchesDenseGradientForIndefinitePartsOfNestings() {
    List<CovarianceFixture> parts = new CovarianceFixtures(72).createEveryStructure(3, 3);
    List<CovarianceFixture> others = new CovarianceFixtures(73).createEveryStructure(3, 3);
    CovarianceFixtures fixtures = new CovarianceFixtures(74);
    List<BinaryOperator<CovarianceFixture>> nestings =
        List.of(
            (a, b) -> createKronecker(a, b),
            (a, b) -> createKronecker(b, a),
            (a, b) -> createKronecker(a, b).plusDiagonal(0.5),
            (a, b) -> createBlockDiagonal(a, b));
    for (BinaryOperator<CovarianceFixture> nest : nestings) {
      for (int i = 0; i < parts.size(); i++) {
        CovarianceFixture indefinite = varySigns(fixtures.createDense(2)).getLast();
        assertMatchesDenseGradient(
            nest.apply(parts.get(i), fixtures.createDense(2)),
            nest.apply(others.get(i), fixtures.createDense(2)),
            varySigns(others.get(i)).stream().map(part -> nest.apply(part, indefinite)).toList());
      }
    }
  }

  /**
   * At n = 143 the structures cost less than a dense matrix, so G is applied to vectors instead.
   */
  @Test
  void matchesDenseGradientForUnlikeStructuresAcrossTiles() {
    CovarianceFixtures fixtures = new CovarianceFixtures(75);
    List<CovarianceFixture> structures =
        List.of(
            fixtures.createLowRank(143, 2),
            fixtures.createBanded(143, 1),
            fixtures.createBanded(143, 4),
            createKronecker(fixtures.createDense(11), fixtures.createBanded(13, 1)),
            createKronecker(fixtures.createDense(13), fixtures.createDense(11)).plusDiagonal(1));
    for (int i = 0; i < structures.size(); i++) {
      assertMatchesDenseGradient(
          structures.get(i), structures.get((i + 1) % structures.size()), structures);
    }
  }

  @Test
  void negativeDefiniteKroneckerFactorsGiveTheGradientOfTheirProduct() {
    CovarianceFixtures fixtures = new CovarianceFixtures(76);
    CovarianceFixture negated =
        createKronecker(fixtures.createDense(3).times(-1), fixtures.createDense(4).times(-1));
    CovarianceFixture plain = createKronecker(fixtures.createDense(3), fixtures.createDense(4));
    assertMatchesDenseGradient(negated, plain, List.of(plain, negated));
    assertMatchesDenseGradient(plain, negated, List.of(plain, negated));
  }

  @Test
  void lowRankPriorWithNearlyNoiseFreeCoordinateKeepsItsDigits() {
    double[][] w = inputs.nextNormals(20, 2);
    double[] d = createVector(20, i -> i == 7 ? 1e-13 : 1);
    Gaussian q = new CovarianceFixtures(77).createLowRank(20, 3).createGaussian();
    Gaussian p = new Gaussian(new double[20], Covariance.lowRankPlusDiagonal(w, d));
    Gaussian denseP = Gaussian.of(p.mean(), p.covarianceMatrix());
    assertClose(q.klGradient(p).p().variance(), q.klGradient(denseP).p().variance());
  }

  /** A covariance as a function of a parameter, and its derivative at 0. */
  record Family(DoubleFunction<Covariance> covariance, Covariance derivative) {
    static Family ofLine(Covariance start, Covariance direction) {
      return new Family(t -> start.plus(direction.times(t)), direction);
    }

    Family nest(Function<Covariance, Covariance> nest) {
      return new Family(t -> nest.apply(covariance.apply(t)), nest.apply(derivative));
    }

    Family plusNoise() {
      return new Family(t -> covariance.apply(t).plusDiagonal(0.1), derivative);
    }
  }

  /** A squared-exponential kernel in its length scale: singular, with an indefinite derivative. */
  private static Family createSmoothKernel(int n) {
    double[] x = KernelMatrices.createGrid(0, 10, n);
    double[][] kernel = KernelMatrices.createRbfMatrix(x, 1);
    return new Family(
        t -> Covariance.dense(KernelMatrices.createRbfMatrix(x, 1 + t)),
        Covariance.dense(
            createMatrix(n, n, (i, j) -> kernel[i][j] * (x[i] - x[j]) * (x[i] - x[j]))));
  }

  /** Dimensions of 20,000 or more, whose G would not fit the heap of the tests. */
  static Stream<Named<Family>> listLargeFamilies() {
    InputGenerator inputs = new InputGenerator(2);
    int n = 20_000;
    Covariance smooth = createSmoothKernel(20).covariance.apply(0);
    Covariance dense = Covariance.dense(inputs.nextPositiveDefiniteMatrix(20));
    Family denseLine = Family.ofLine(dense, createSmoothKernel(20).derivative);
    Covariance indefinite = Covariance.diagonal(inputs.nextNormals(n));
    Covariance lowRank =
        Covariance.lowRankPlusDiagonal(inputs.nextNormals(n, 2), inputs.nextPositiveVector(n));
    Covariance offDiagonal =
        Covariance.banded(new double[n], new double[n - 1], inputs.nextNormals(n - 2));
    return Stream.of(
        Named.of("diagonal", Family.ofLine(Covariance.isotropic(n, 2), indefinite)),
        Named.of("low rank", Family.ofLine(lowRank, indefinite)),
        Named.of("banded", Family.ofLine(Covariance.banded(inputs.nextBands(n, 1)), offDiagonal)),
        Named.of(
            "blocks",
            denseLine.nest(block ->
                Covariance.blockDiagonal(
                    Stream.generate(() -> block).limit(n / 20).toArray(Covariance[]::new)))),
        Named.of(
            "Kronecker",
            denseLine
                .nest(a -> Covariance.kronecker(a, Covariance.kronecker(dense, dense)))
                .nest(b -> Covariance.kronecker(Covariance.isotropic(3, 1), b))),
        Named.of(
            "noisy Kronecker, left",
            createSmoothKernel(50)
                .nest(a -> Covariance.kronecker(a, Covariance.kronecker(smooth, smooth)))
                .plusNoise()),
        Named.of(
            "noisy Kronecker, right",
            createSmoothKernel(50)
                .nest(b -> Covariance.kronecker(Covariance.kronecker(smooth, dense), b))
                .plusNoise()),
        Named.of(
            "noise of a Kronecker product",
            Family.ofLine(
                Covariance.kronecker(
                        createSmoothKernel(50).covariance.apply(0),
                        Covariance.kronecker(smooth, dense))
                    .plusDiagonal(1),
                Covariance.isotropic(n, 1))));
  }

  @ParameterizedTest
  @MethodSource("listLargeFamilies")
  void largeStructuresMatchFiniteDifferences(Family family) {
    int n = family.derivative.dimension();
    DoubleFunction<Gaussian> model = t -> new Gaussian(new double[n], family.covariance.apply(t));
    Gaussian gaussian = model.apply(0);
    Gaussian other = new Gaussian(new double[n], family.covariance.apply(0.02).times(1.5));
    double[] y = other.sample(KEY);
    KlGradient toOther = gaussian.klGradient(other);
    KlGradient fromOther = other.klGradient(gaussian);

    // The division keeps the rounding error of sums of n terms within the absolute tolerance.
    assertDerivativeAtZero(
        gaussian.parameterGradient(y).computeDirectionalDerivative(family.derivative) / n,
        t -> model.apply(t).logProb(y) / n);
    assertDerivativeAtZero(
        toOther.q().computeDirectionalDerivative(family.derivative) / n,
        t -> model.apply(t).klDivergence(other) / n);
    assertDerivativeAtZero(
        fromOther.p().computeDirectionalDerivative(family.derivative) / n,
        t -> other.klDivergence(model.apply(t)) / n);
    Points weights = inputs.nextPoints(2, n);
    assertThat(
            gaussian
                .backpropagateSample(KEY, weights)
                .computeDirectionalDerivative(gaussian.covariance()))
        .as("scaling Σ by 1 + t scales the draws by √(1 + t)")
        .isCloseTo(dot(weights.data(), gaussian.sample(KEY, 2).data()) / 2, within(1e-8));
  }

  /** A factor above 512 rows keeps its structure under noise, and is not decomposed. */
  @Test
  void noisyKroneckerWithStructuredFactorMatchesFiniteDifferences() {
    int p = 2000;
    Covariance dense = Covariance.dense(inputs.nextPositiveDefiniteMatrix(10));
    Covariance indefinite = Covariance.diagonal(inputs.nextNormals(p));
    double[] y = inputs.nextNormals(10 * p);
    for (Covariance factor :
        List.of(
            Covariance.banded(inputs.nextBands(p, 2)),
            Covariance.lowRankPlusDiagonal(
                inputs.nextNormals(p, 2), inputs.nextPositiveVector(p)))) {
      for (Family family :
          List.of(
              Family.ofLine(factor, indefinite).nest(a -> Covariance.kronecker(a, dense)),
              createSmoothKernel(10).nest(b -> Covariance.kronecker(factor, b)))) {
        DoubleFunction<Gaussian> model =
            t -> new Gaussian(new double[y.length], family.plusNoise().covariance.apply(t));
        assertDerivativeAtZero(
            model.apply(0).parameterGradient(y).computeDirectionalDerivative(family.derivative) / p,
            t -> model.apply(t).logProb(y) / p);
      }
    }
  }

  @Test
  void longSeriesMatchFiniteDifferences() {
    int n = 20_000;
    double[] y = inputs.nextNormals(n);
    Covariance series = Covariance.fromAutocovariance(createVector(n, lag -> Math.max(0, 4 - lag)));
    Covariance change = Covariance.fromAutocovariance(createVector(n, lag -> lag == 2 ? 1 : 0));
    DoubleFunction<Gaussian> model =
        t -> new Gaussian(new double[n], series.plusDiagonal(1).plus(change.times(t)));
    assertDerivativeAtZero(
        model.apply(0).parameterGradient(y).computeDirectionalDerivative(change) / n,
        t -> model.apply(t).logProb(y) / n);

    Covariance chain = Covariance.fromBandedPrecision(inputs.nextBands(n, 2));
    assertDerivativeAtZero(
        new Gaussian(new double[n], chain).parameterGradient(y).computeDirectionalDerivative(chain)
            / n,
        t -> new Gaussian(new double[n], chain.times(1 + t)).logProb(y) / n);
  }

  @Test
  void invalidDirectionIsRefusedOrGivesNan() {
    Gradient gradient = Gaussian.standard(2).parameterGradient(new double[2]);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gradient.computeDirectionalDerivative(Covariance.isotropic(3, 1)))
        .withMessage("direction must have dimension 2, but has dimension 3");
    assertThat(gradient.computeDirectionalDerivative(Covariance.isotropic(2, Double.NaN))).isNaN();
  }
}
