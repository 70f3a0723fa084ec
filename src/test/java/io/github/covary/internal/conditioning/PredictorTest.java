package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Marginals;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.JavaSerialization;
import io.github.covary.testkit.Oracle;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares predictions with conditioning the dense joint Gaussian. */
@Tag("backend")
class PredictorTest {
  /** One full panel, and a remainder that is processed point by point. */
  private static final int TEST_COUNT = 19;

  private static final double[] UNIT = {1};

  private final InputGenerator inputs = new InputGenerator(1);

  /** Appends further values A x + noise to the fixture's own values x. */
  private Oracle createJoint(CovarianceFixture fixture, int extraCount) {
    int n = fixture.getDimension();
    double[][] a = scale(1 / Math.sqrt(n), inputs.nextNormals(extraCount, n));
    double[][] map =
        createMatrix(n + extraCount, n, (i, j) -> i < n ? (i == j ? 1 : 0) : a[i - n][j]);
    double[][] noise =
        computeDirectSum(new double[n][n], inputs.nextPositiveDefiniteMatrix(extraCount));
    return fixture
        .createOracle()
        .transform(map)
        .plus(flatten(new double[n], inputs.nextNormals(extraCount)), noise);
  }

  private static int[] createRange(int from, int to) {
    return IntStream.range(from, to).toArray();
  }

  private static Points selectCrossCovariance(Oracle joint, int trainingCount) {
    int testCount = joint.mean().length - trainingCount;
    return Points.copyOf(
        createMatrix(testCount, trainingCount, (i, j) -> joint.covariance()[trainingCount + i][j]));
  }

  private static Predictor appendValues(Predictor start, Oracle joint, double[] y, int from) {
    Predictor predictor = start;
    for (int i = from; i < y.length; i++) {
      double[] row = joint.covariance()[i];
      predictor = predictor.appendObservation(Arrays.copyOf(row, i), joint.mean()[i], row[i], y[i]);
    }
    return predictor;
  }

  private static void assertPredictions(Predictor predictor, Oracle joint, int n, Oracle expected) {
    Oracle prior = joint.marginal(createRange(n, joint.mean().length));
    Points cross = selectCrossCovariance(joint, n);
    Marginals marginals =
        predictor.predictMarginals(cross, prior.mean(), extractDiagonal(prior.covariance()));
    assertClose(marginals.mean(), expected.mean());
    assertClose(marginals.variance(), extractDiagonal(expected.covariance()));
    assertSameDistribution(
        predictor.predictJoint(cross, Gaussian.of(prior.mean(), prior.covariance())), expected);
  }

  private static void assertMatchesJoint(Predictor predictor, Oracle joint, double[] y) {
    int n = y.length;
    assertPredictions(predictor, joint, n, joint.condition(createRange(0, n), y));
    Marginals leaveOneOut = predictor.predictLeaveOneOut();
    Oracle training = joint.marginal(createRange(0, n));
    for (int i : new int[] {0, n / 2, n - 1}) {
      int[] others = complementIndices(n, i);
      Oracle expected = n == 1 ? training : training.condition(others, selectEntries(y, others));
      assertClose(leaveOneOut.mean()[i], expected.mean()[0]);
      assertClose(leaveOneOut.variance()[i], expected.covariance()[0][0]);
    }
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES})
  void predictionsMatchDenseJointBeforeAndAfterAppending(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    Oracle joint = createJoint(fixture, 2 * TEST_COUNT);
    double[] y = inputs.nextNormals(n + TEST_COUNT);
    Predictor original = fixture.createGaussian().createPredictor(Arrays.copyOf(y, n));
    assertMatchesJoint(appendValues(original, joint, y, n), joint, y);
    assertMatchesJoint(original, joint, Arrays.copyOf(y, n));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void singularTrainingCovariancePredictsOnItsSupport(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    Gaussian training = fixture.createGaussian();
    double[] y = training.sample(RandomKey.of(1));
    Oracle joint = createJoint(fixture, TEST_COUNT + 1);
    Gaussian conditional =
        Gaussian.of(joint.mean(), joint.covariance()).condition(createRange(0, n), y);
    Oracle expected = new Oracle(conditional.mean(), conditional.covarianceMatrix());
    Predictor predictor = training.createPredictor(y);

    assertPredictions(predictor, joint, n, expected);
    assertPredictions(
        appendValues(predictor, joint, flatten(y, UNIT), n),
        joint,
        n + 1,
        expected.condition(new int[1], UNIT));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> training.createPredictor(inputs.nextNormals(n)))
        .withMessageContaining("y must lie on the support");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(predictor::predictLeaveOneOut);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void zeroCrossCovarianceReturnsTestPriorOfAnyStructure(CovarianceFixture fixture) {
    Gaussian posterior =
        Gaussian.standard(2)
            .createPredictor(inputs.nextNormals(2))
            .predictJoint(Points.allocate(fixture.getDimension(), 2), fixture.createGaussian());
    assertSameDistribution(posterior, fixture.createOracle());
  }

  @Test
  void branchesOfOnePredictorAreIndependent() {
    CovarianceFixture fixture = new CovarianceFixtures(2).createDense(5);
    Oracle joint = createJoint(fixture, 8);
    double[] y = inputs.nextNormals(9);
    Predictor root = fixture.createGaussian().createPredictor(Arrays.copyOf(y, 5));
    Predictor shared = appendValues(root, joint, Arrays.copyOf(y, 8), 5);
    Predictor first = appendValues(shared, joint, y, 8);
    Predictor second = shared.appendObservation(new double[8], 0, 1, 7);

    assertMatchesJoint(first, joint, y);
    assertMatchesJoint(shared, joint, Arrays.copyOf(y, 8));
    assertThat(second.predictLeaveOneOut().variance()[8]).isEqualTo(1);
  }

  /** From 700 rows on, the base factor and the appended one each solve groups of panels. */
  @ParameterizedTest
  @CsvSource({"710, 0", "705, 5", "5, 705"})
  void resultsDoNotDependOnBlocksThreadsOrStorage(int baseCount, int appendedCount) {
    int n = baseCount + appendedCount;
    int testCount = 75;
    double[][] matrix =
        createMatrix(n, n, (i, j) -> 1.0 / (1 + Math.abs(i - j)) + (i == j ? 1 : 0));
    Oracle training = new Oracle(new double[n], matrix);
    double[] y = inputs.nextNormals(n);
    Gaussian whole = Gaussian.of(new double[n], matrix);
    Predictor base =
        whole.marginal(createRange(0, baseCount)).createPredictor(Arrays.copyOf(y, baseCount));
    Predictor predictor = appendValues(base, training, y, baseCount);
    Points cross = inputs.nextPoints(testCount, n);
    double[] priorMean = new double[testCount];
    double[] priorVariance = createFilledVector(testCount, 2 * n);
    Marginals all = predictor.predictMarginals(cross, priorMean, priorVariance);

    assertClose(all.mean(), multiply(cross.toRows(), whole.covariance().solve(y)));
    assertClose(all.variance(), subtract(priorVariance, whole.mahalanobisSquared(cross)));
    Gaussian testPrior = new Gaussian(priorMean, Covariance.diagonal(priorVariance));
    assertClose(predictor.predictJoint(cross, testPrior).variance(), all.variance());
    for (int count : new int[] {1, 20}) {
      Marginals block =
          predictor.predictMarginals(
              cross.sliceRows(0, count), new double[count], Arrays.copyOf(priorVariance, count));
      assertThat(block.mean()).isEqualTo(Arrays.copyOf(all.mean(), count));
      assertThat(block.variance()).isEqualTo(Arrays.copyOf(all.variance(), count));
    }
    assertThat(
            Parallelism.sequential()
                .call(() -> predictor.predictMarginals(cross, priorMean, priorVariance)))
        .isEqualTo(all);
    try (Arena arena = Arena.ofConfined()) {
      Points confined =
          Points.wrap(
              arena.allocateFrom(ValueLayout.JAVA_DOUBLE, cross.data()),
              ValueLayout.JAVA_DOUBLE,
              n);
      assertThat(predictor.predictMarginals(confined, priorMean, priorVariance)).isEqualTo(all);
      assertThat(predictor.predictJoint(confined, testPrior))
          .isEqualTo(predictor.predictJoint(cross, testPrior));
    }
  }

  /** The factors have 50 rows or more, so one vector fills the lanes and no panel is formed. */
  @Test
  void largeGridPredictsItsOwnNoiseFreeValues() {
    Covariance axis = new CovarianceFixtures(3).createDense(50).createCovariance();
    Covariance signal = Covariance.kronecker(axis, axis);
    int n = signal.dimension();
    double[] y = inputs.nextNormals(n);
    Covariance noisy = signal.plusDiagonal(0.5);
    int[] indices = inputs.nextDistinctIndices(TEST_COUNT, n);
    Points cross = signal.multiply(Points.copyOf(createSelectionMatrix(n, indices)));
    Predictor predictor = new Gaussian(new double[n], noisy).createPredictor(y);
    Gaussian prior = new Gaussian(new double[n], signal).marginal(indices);
    Marginals marginals = predictor.predictMarginals(cross, prior.mean(), prior.variance());

    double[] leaveOneOut = predictor.predictLeaveOneOut().variance();
    assertClose(marginals.mean(), selectEntries(signal.multiply(noisy.solve(y)), indices));
    assertClose(
        marginals.variance(), createVector(TEST_COUNT, i -> 0.5 - 0.25 / leaveOneOut[indices[i]]));
    assertClose(predictor.predictJoint(cross, prior).variance(), marginals.variance());
  }

  @Test
  void nonFinitePointGivesNanForThatPointAlone() {
    Predictor predictor = Gaussian.standard(1).createPredictor(new double[] {2});
    Points cross = Points.wrap(new double[] {0.5, Double.NaN, Double.NEGATIVE_INFINITY, 0, 1}, 1);
    Marginals marginals =
        predictor.predictMarginals(cross, new double[5], new double[] {1, 1, 1, Double.NaN, 1});

    assertThat(marginals.mean()).containsExactly(1, Double.NaN, Double.NaN, 0, 2);
    assertThat(marginals.variance()).containsExactly(0.75, Double.NaN, Double.NaN, Double.NaN, 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predictor.predictJoint(cross, Gaussian.standard(5)))
        .withMessage("crossCovariance must be finite, but entry 0 of point 1 is NaN");
    assertThat(predictor.predictMarginals(Points.allocate(0, 1), new double[0], new double[0]))
        .isEqualTo(new Marginals(new double[0], new double[0]));
  }

  @Test
  void inconsistentCovariancesAreRefusedByName() {
    Predictor predictor = Gaussian.standard(1).createPredictor(UNIT);
    Points tooLarge = Points.wrap(new double[] {0.5, 2}, 1);
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> predictor.predictMarginals(tooLarge, new double[2], new double[] {1, 1}))
        .withMessageContainingAll("priorVariance[1]", "4.0", "but is 1.0");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> predictor.predictJoint(tooLarge, Gaussian.standard(2)))
        .withMessageContaining("the variance of testPrior at index 1");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() ->
            predictor.predictJoint(Points.wrap(new double[] {0.9, 0.9}, 1), Gaussian.standard(2)))
        .withMessageContaining("the posterior covariance must be positive semidefinite");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> predictor.appendObservation(new double[] {2}, 0, 1, 0))
        .withMessageStartingWith("variance must be at least");
    for (double variance : new double[] {-1, Double.NaN, Double.POSITIVE_INFINITY}) {
      Gaussian invalid = new Gaussian(UNIT, Covariance.isotropic(1, variance));
      assertThatExceptionOfType(NotPositiveDefiniteException.class)
          .isThrownBy(() -> invalid.createPredictor(UNIT))
          .withMessageContaining("the training covariance");
      assertThatExceptionOfType(NotPositiveDefiniteException.class)
          .isThrownBy(() -> predictor.predictJoint(Points.allocate(1, 1), invalid))
          .withMessageContaining("testPrior");
    }
  }

  @Test
  void invalidArgumentsAreRefusedByName() {
    Predictor predictor = Gaussian.standard(1).createPredictor(UNIT);
    double[] nan = {Double.NaN};
    Points one = Points.allocate(1, 1);
    record Call(String name, Runnable action) {}
    for (Call call :
        List.of(
            new Call("y", () -> Gaussian.standard(2).createPredictor(UNIT)),
            new Call("y", () -> Gaussian.standard(1).createPredictor(nan)),
            new Call(
                "crossCovariance",
                () -> predictor.predictMarginals(Points.allocate(1, 2), UNIT, UNIT)),
            new Call("priorMean", () -> predictor.predictMarginals(one, new double[2], UNIT)),
            new Call("priorVariance", () -> predictor.predictMarginals(one, UNIT, new double[2])),
            new Call("testPrior", () -> predictor.predictJoint(one, Gaussian.standard(2))),
            new Call("crossCovariance", () -> predictor.appendObservation(new double[2], 0, 2, 0)),
            new Call("crossCovariance", () -> predictor.appendObservation(nan, 0, 2, 0)),
            new Call("priorMean", () -> predictor.appendObservation(UNIT, nan[0], 2, 0)),
            new Call("variance", () -> predictor.appendObservation(UNIT, 0, nan[0], 0)),
            new Call("y", () -> predictor.appendObservation(UNIT, 0, 2, nan[0])),
            new Call("variance", () -> new Marginals(UNIT, new double[2])))) {
      assertThatIllegalArgumentException()
          .isThrownBy(call.action::run)
          .withMessageStartingWith(call.name + " must ");
    }
  }

  @Test
  void argumentsAndResultsAreCopied() {
    double[] y = {1};
    double[] cross = {0.5};
    Predictor predictor = Gaussian.standard(1).createPredictor(y).appendObservation(cross, 0, 1, 2);
    Marginals before = predictor.predictLeaveOneOut();
    Marginals copied = new Marginals(y, cross);
    y[0] = cross[0] = before.mean()[0] = before.variance()[0] = 9;

    assertThat(predictor.predictLeaveOneOut()).isEqualTo(before).hasSameHashCodeAs(before);
    assertThat(copied).isEqualTo(new Marginals(UNIT, new double[] {0.5}));
    assertThat(copied).isNotEqualTo(new Marginals(UNIT, UNIT));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void serializedCopyIsEqualAndPredictsTheSameBits(CovarianceFixture fixture) throws Exception {
    int n = fixture.getDimension();
    double[] y = inputs.nextNormals(n + 3);
    Predictor base = fixture.createGaussian().createPredictor(Arrays.copyOf(y, n));
    Predictor original = appendValues(base, createJoint(fixture, 3), y, n);
    Marginals marginals = original.predictLeaveOneOut();
    var copy = (Predictor) JavaSerialization.deserialize(JavaSerialization.serialize(original));

    assertThat(copy).isEqualTo(original).hasSameHashCodeAs(original).isNotEqualTo(base);
    assertThat(copy.predictLeaveOneOut()).isEqualTo(marginals);
    assertThat(JavaSerialization.deserialize(JavaSerialization.serialize(marginals)))
        .isEqualTo(marginals);
  }
}
