package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.add;
import static io.github.covary.testkit.Matrices.createDiagonalMatrix;
import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createMatrix;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.flatten;
import static io.github.covary.testkit.Matrices.multiply;
import static io.github.covary.testkit.Matrices.scale;
import static io.github.covary.testkit.Matrices.transpose;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import io.github.covary.GaussianMixture;
import io.github.covary.MixtureFit;
import io.github.covary.MixtureOptions;
import io.github.covary.MomentAccumulator;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class MixtureFitTest {
  private static final RandomKey KEY = RandomKey.of(3);
  private static final MixtureOptions DEFAULTS = MixtureOptions.createDefault();
  private static final MixtureOptions ONE_EXACT_ITERATION =
      DEFAULTS.withRegularization(0).withMaxIterations(1);

  private final InputGenerator inputs = new InputGenerator(1);

  /** scikit-learn's start is an inverse of condition number 1e5, which limits the agreement. */
  @ParameterizedTest
  @CsvSource({"full, 0", "full, 0.001", "diag, 0", "diag, 0.001"})
  void iterationsMatchScikitLearnOnWdbc(String covarianceType, double regularization) {
    Points data = Wdbc.selectAll();
    boolean isDiagonal = covarianceType.equals("diag");
    MixtureOptions options =
        DEFAULTS
            .withTolerance(0)
            .withMaxIterations(5)
            .withRegularization(regularization)
            .withDiagonalCovariance(isDiagonal);
    MixtureFit fit = fitClasses(data, isDiagonal).refineFit(data, options);
    String prefix = "mixture." + covarianceType + "." + regularization;
    assertMatchesReference(fit, prefix, 1e-10);
    assertClose(
        flatten(Arrays.copyOf(fit.mixture().computeResponsibilities(data).toRows(), 20)),
        Wdbc.getExpected(prefix + ".responsibilities"),
        1e-10);
    assertThat(fit.iterationCount()).isEqualTo(5);
    assertThat(fit.isConverged()).isFalse();
  }

  @Test
  void weightedIterationMatchesHighPrecisionArithmeticOnWdbc() {
    Points data = Points.copyOf(Wdbc.selectRows(Wdbc.ROW_COUNT, 4));
    MixtureFit fit =
        fitClasses(data, false)
            .refineFit(data, createVector(Wdbc.ROW_COUNT, i -> 1 + i % 3), ONE_EXACT_ITERATION);
    assertMatchesReference(fit, "precise.mixture", 1e-12);
    assertClose(
        fit.mixture().logProb(scale(100, data.point(0))),
        Wdbc.getExpected("precise.mixture.farLogProb")[0]);
  }

  @ParameterizedTest
  @CsvSource({"1, 700", "5, 3000", "16, 1100", "70, 600"})
  void iterationEqualsWeightedFitsOfTheResponsibilities(int n, int rowCount) {
    Points data = Points.copyOf(createClusters(rowCount, n, 3, 2));
    GaussianMixture start =
        GaussianMixture.fit(data, 3, KEY, DEFAULTS.withMaxIterations(1)).mixture();
    double[][] responsibilities = transpose(start.computeResponsibilities(data).toRows());
    MixtureFit fit = start.refineFit(data, ONE_EXACT_ITERATION);
    for (int k = 0; k < 3; k++) {
      Gaussian expected = Gaussian.fit(data, responsibilities[k]);
      assertMoments(
          fit.mixture().components().get(k),
          new Oracle(expected.mean(), expected.covarianceMatrix()));
      assertClose(fit.mixture().weights()[k], Arrays.stream(responsibilities[k]).sum() / rowCount);
    }
    assertClose(fit.logLikelihood(), Arrays.stream(fit.mixture().logProb(data)).sum());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void likelihoodNeverFallsWithoutRegularization(boolean isDiagonal) {
    double[][] withDuplicates = createClusters(200, 2, 2, 3);
    Arrays.fill(withDuplicates, 0, 30, new double[] {9, -7});
    double[][] collinear = createClusters(200, 3, 3, 2);
    for (double[] row : collinear) {
      row[2] = row[0] + row[1];
    }
    MixtureOptions options = ONE_EXACT_ITERATION.withDiagonalCovariance(isDiagonal);
    for (double[][] rows :
        List.of(
            Wdbc.selectRows(150, 30),
            withDuplicates,
            collinear,
            createIntegerRows(60, 3),
            inputs.nextNormals(12, 2))) {
      Points data = Points.copyOf(rows);
      MixtureFit fit = GaussianMixture.fit(data, 5, KEY, options);
      for (int iteration = 0; iteration < 25; iteration++) {
        MixtureFit next = fit.mixture().refineFit(data, options);
        assertThat(next.logLikelihood()).isGreaterThan(fit.logLikelihood() - 1e-10 * rows.length);
        assertThat(next.mixture().components()).allMatch(g -> g.covariance().isPositiveDefinite());
        fit = next;
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fitDoesNotDependOnUnitsOrOrigin(boolean isDiagonal) {
    MixtureOptions options = DEFAULTS.withDiagonalCovariance(isDiagonal);
    for (double[][] rows :
        List.of(Wdbc.selectRows(Wdbc.ROW_COUNT, 10), createIntegerRows(300, 2))) {
      int n = rows[0].length;
      double[] scales = createVector(n, j -> Math.pow(-7.3, 23 * (j % 5) - 40));
      Points data = Points.copyOf(rows);
      Points converted =
          Points.copyOf(createMatrix(rows.length, n, (i, j) -> scales[j] * (rows[i][j] + 0.7)));
      MixtureFit expected = GaussianMixture.fit(data, 4, KEY, options);
      MixtureFit actual = GaussianMixture.fit(converted, 4, KEY, options);
      assertThat(actual.iterationCount()).isEqualTo(expected.iterationCount());
      assertClose(
          actual.mixture().computeResponsibilities(converted).toRows(),
          expected.mixture().computeResponsibilities(data).toRows(),
          1e-7);
      double logJacobian = Arrays.stream(scales).map(scale -> Math.log(Math.abs(scale))).sum();
      assertThat(actual.logLikelihood() / rows.length + logJacobian)
          .isCloseTo(expected.logLikelihood() / rows.length, within(1e-8));
    }
  }

  @Test
  void tiesOnASmallGridDoNotDependOnUnits() {
    for (int trial = 0; trial < 100; trial++) {
      double[][] rows = createMatrix(9, 2, (i, j) -> j == 0 ? i / 3 : i % 3);
      Points data = Points.copyOf(rows);
      Points converted =
          Points.copyOf(multiply(rows, createDiagonalMatrix(inputs.nextPositiveVector(2))));
      RandomKey key = KEY.foldIn(trial);
      int componentCount = 2 + trial % 4;
      MixtureOptions options = DEFAULTS.withMaxIterations(1);
      assertClose(
          GaussianMixture.fit(converted, componentCount, key, options)
              .mixture()
              .computeResponsibilities(converted)
              .toRows(),
          GaussianMixture.fit(data, componentCount, key, options)
              .mixture()
              .computeResponsibilities(data)
              .toRows(),
          1e-7);
    }
  }

  @ParameterizedTest
  @CsvSource({"9000, 6", "500, 100"})
  void resultsDoNotDependOnTheThreadCount(int rowCount, int n) {
    Points data = Points.copyOf(createClusters(rowCount, n, 3, 1));
    Supplier<List<Object>> work =
        () -> {
          MixtureFit fit = GaussianMixture.fit(data, 3, KEY, DEFAULTS.withMaxIterations(2));
          return List.of(
              fit,
              fit.mixture().computeResponsibilities(data),
              fit.mixture().sample(KEY, rowCount),
              Gaussian.fitLedoitWolf(data),
              new MomentAccumulator(n).addPoints(data));
        };
    try (ForkJoinPool pool = new ForkJoinPool(5)) {
      assertThat(Parallelism.of(pool).call(work)).isEqualTo(Parallelism.sequential().call(work));
    }
  }

  @Test
  void floatsInAConfinedArenaGiveTheResultsOfDoubles() {
    int rowCount = 20_000;
    Points doubles =
        Points.copyOf(createMatrix(rowCount, 5, (_, _) -> inputs.nextIntInclusive(0, 999)));
    Function<Points, List<Object>> work =
        data -> {
          MixtureFit fit = GaussianMixture.fit(data, 2, KEY, ONE_EXACT_ITERATION);
          return List.of(
              fit,
              fit.mixture().computeResponsibilities(data),
              Gaussian.fitLedoitWolf(data),
              new MomentAccumulator(5).addPoints(data));
        };
    try (Arena arena = Arena.ofConfined();
        ForkJoinPool pool = new ForkJoinPool(4)) {
      MemorySegment segment = arena.allocate(ValueLayout.JAVA_FLOAT, 5L * rowCount);
      for (int i = 0; i < 5 * rowCount; i++) {
        segment.setAtIndex(ValueLayout.JAVA_FLOAT, i, (float) doubles.data()[i]);
      }
      Points floats = Points.wrap(segment, ValueLayout.JAVA_FLOAT, 5);
      assertThat(Parallelism.of(pool).call(() -> work.apply(floats)))
          .isEqualTo(work.apply(doubles));
      GaussianMixture mixture =
          fitClasses(Points.copyOf(Wdbc.selectRows(Wdbc.ROW_COUNT, 5)), false);
      Parallelism.of(pool).run(() -> mixture.sampleInto(KEY, 0, floats));
      assertClose(floats.toRows(), mixture.sample(KEY, rowCount).toRows(), 0x1p-24);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void fitRecoversSeparatedClustersAndConverges(long seed) {
    MixtureFit fit =
        GaussianMixture.fit(Points.copyOf(createClusters(1600, 6, 8, 10)), 8, RandomKey.of(seed));
    assertThat(fit.isConverged()).isTrue();
    assertThat(fit.mixture().weights()).containsExactly(createFilledVector(8, 0.125), within(1e-6));
  }

  @Test
  void weightEqualsRepetitionAndZeroLeavesARowOut() {
    double[][] rows = createClusters(300, 3, 3, 1.5);
    double[] weights = createVector(300, i -> i % 4);
    double[][] repeated =
        IntStream.range(0, 300)
            .boxed()
            .flatMap(i -> Collections.nCopies(i % 4, rows[i]).stream())
            .toArray(double[][]::new);
    rows[0] = createFilledVector(3, Double.NaN);
    MixtureFit expected = GaussianMixture.fit(Points.copyOf(repeated), 3, KEY);
    for (double scale : new double[] {1, 1e-200}) {
      MixtureFit actual = GaussianMixture.fit(Points.copyOf(rows), scale(scale, weights), 3, KEY);
      assertClose(actual.logLikelihood() / scale, expected.logLikelihood());
      assertClose(actual.mixture().logProb(repeated), expected.mixture().logProb(repeated));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void distantStartLosesNoDigits(boolean isDiagonal) {
    Points data =
        Points.copyOf(add(inputs.nextNormals(500, 3), createMatrix(500, 3, (_, _) -> 1e9)));
    Gaussian fitted =
        new GaussianMixture(new double[] {1}, List.of(Gaussian.standard(3)))
            .refineFit(data, ONE_EXACT_ITERATION.withDiagonalCovariance(isDiagonal))
            .mixture()
            .components()
            .getFirst();
    assertClose(fitted.mean(), Gaussian.fit(data).mean(), Math.ulp(1.0));
    assertClose(fitted.variance(), Gaussian.fit(data).variance(), 1e-14);
  }

  @Test
  void narrowDistantClustersKeepTheirVarianceWithoutRegularization() {
    MixtureFit fit =
        GaussianMixture.fit(
            Points.copyOf(createClusters(2000, 2, 2, 1e9)), 2, KEY, DEFAULTS.withRegularization(0));
    for (Gaussian component : fit.mixture().components()) {
      assertThat(component.variance()).containsExactly(new double[] {1, 1}, within(0.18));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "false, 1e-6", "true, 0", "true, 1e-6"})
  void collapsedComponentsAndConstantColumnsKeepFullRank(
      boolean isDiagonal, double regularization) {
    double[][] distinct = {{0, 0, 0.3, 1}, {1, 0, 0.1 + 0.2, 5}, {4, 0, 0.3, 2}};
    Points data = Points.copyOf(createMatrix(30, 4, (i, j) -> distinct[i % 3][j]));
    MixtureFit fit =
        GaussianMixture.fit(
            data,
            3,
            KEY,
            DEFAULTS.withRegularization(regularization).withDiagonalCovariance(isDiagonal));
    assertThat(fit.isConverged()).isTrue();
    assertThat(fit.logLikelihood()).isFinite();
    assertClose(fit.mixture().weights(), createFilledVector(3, 1.0 / 3));
    for (Gaussian component : fit.mixture().components()) {
      assertThat(component.covariance().isPositiveDefinite()).isTrue();
      if (regularization > 0) {
        assertClose(
            component.variance(),
            scale(regularization, new double[] {26 / 9.0, 1, 0.09, 26 / 9.0}));
      }
    }
  }

  @Test
  void emptyComponentKeepsItsParametersWithWeightZero() {
    Gaussian distant = Gaussian.standard(2).withMean(new double[] {1e3, 1e3});
    Points data = inputs.nextPoints(100, 2);
    MixtureFit fit =
        new GaussianMixture(new double[] {1, 1}, List.of(distant, Gaussian.standard(2)))
            .refineFit(data, DEFAULTS.withRegularization(0));
    assertThat(fit.mixture().weights()).containsExactly(0, 1);
    assertThat(fit.mixture().components().getFirst()).isEqualTo(distant);
    assertClose(fit.logLikelihood(), Arrays.stream(Gaussian.fit(data).logProb(data)).sum());
  }

  @Test
  void invalidInputIsRefusedWithTheNumbers() {
    Points twoDistinct = Points.wrap(new double[] {0, -0.0, 1, 1, 0}, 1);
    var unit = new GaussianMixture(new double[] {1}, List.of(Gaussian.standard(1)));
    var triple =
        new GaussianMixture(createFilledVector(3, 1), Collections.nCopies(3, Gaussian.standard(1)));
    Map<String, Runnable> refusedCalls =
        Map.ofEntries(
            Map.entry(
                "3 components need at least 3 distinct rows of positive weight, but data has 2 among its 5 rows",
                () -> GaussianMixture.fit(twoDistinct, 3, KEY)),
            Map.entry("has 2 among its 5 rows", () -> triple.refineFit(twoDistinct, DEFAULTS)),
            Map.entry(
                "has 1 among its 5 rows",
                () -> GaussianMixture.fit(twoDistinct, new double[] {1, 1, 0, 0, 1}, 2, KEY)),
            Map.entry(
                "has at most 5 among",
                () -> GaussianMixture.fit(twoDistinct, Integer.MAX_VALUE, KEY)),
            Map.entry(
                "row 1 holds Infinity in column 0",
                () ->
                    GaussianMixture.fit(
                        Points.wrap(new double[] {0, Double.POSITIVE_INFINITY}, 1), 1, KEY)),
            Map.entry(
                "column 0 of data must have a variance",
                () -> GaussianMixture.fit(Points.wrap(new double[] {0, 1e200}, 1), 1, KEY)),
            Map.entry(
                "row 0 of data is so far",
                () ->
                    new GaussianMixture(
                            new double[] {1},
                            List.of(Gaussian.standard(1).withMean(new double[] {1e200})))
                        .refineFit(twoDistinct, DEFAULTS)),
            Map.entry(
                "withDiagonalCovariance",
                () -> GaussianMixture.fit(Points.allocate(1, 1_000_000), 1, KEY)),
            Map.entry(
                "componentCount must be at least 1",
                () -> GaussianMixture.fit(twoDistinct, 0, KEY)),
            Map.entry(
                "weights must have length 5",
                () -> unit.refineFit(twoDistinct, new double[2], DEFAULTS)),
            Map.entry(
                "data must have dimension 1",
                () -> unit.refineFit(Points.allocate(3, 2), DEFAULTS)),
            Map.entry("maxIterations must be at least 1", () -> DEFAULTS.withMaxIterations(0)),
            Map.entry("tolerance must be finite", () -> DEFAULTS.withTolerance(Double.NaN)),
            Map.entry("from 0 to 1, but is -1.0", () -> DEFAULTS.withRegularization(-1)));
    refusedCalls.forEach((message, call) ->
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message));
    var singular =
        new GaussianMixture(new double[] {1}, List.of(Gaussian.fit(Points.allocate(1, 1))));
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> singular.refineFit(twoDistinct, DEFAULTS))
        .withMessageContaining("components[0]");
  }

  /** A table of all responsibilities would take 80 MB. */
  @Test
  void iterationHoldsNoTableOfRowsByComponents() throws Exception {
    assertThat(ChildJvm.run(List.of("-Xmx32m"), MixtureFitTest.class).requireSuccessOutput())
        .contains("1 iteration");
  }

  public static void main(String[] arguments) {
    List<Gaussian> components =
        IntStream.range(0, 100)
            .mapToObj(k -> Gaussian.standard(1).withMean(new double[] {k}))
            .toList();
    var start = new GaussianMixture(createFilledVector(100, 1), components);
    System.out.println(
        start.refineFit(start.sample(KEY, 100_000), ONE_EXACT_ITERATION).iterationCount()
            + " iteration");
  }

  private static GaussianMixture fitClasses(Points data, boolean isDiagonal) {
    return new GaussianMixture(
        new double[] {1, 1},
        IntStream.of(0, 1)
            .mapToObj(Wdbc::createClassIndicator)
            .map(weights ->
                isDiagonal ? Gaussian.fitDiagonal(data, weights) : Gaussian.fit(data, weights))
            .toList());
  }

  private static void assertMatchesReference(MixtureFit fit, String prefix, double tolerance) {
    List<Gaussian> components = fit.mixture().components();
    assertClose(fit.mixture().weights(), Wdbc.getExpected(prefix + ".weights"), tolerance);
    assertClose(components.get(1).mean(), Wdbc.getExpected(prefix + ".mean"), tolerance);
    assertClose(
        components.get(0).covarianceMatrix()[0],
        Wdbc.getExpected(prefix + ".covariance"),
        tolerance);
    assertClose(
        new double[] {fit.logLikelihood()}, Wdbc.getExpected(prefix + ".logLikelihood"), tolerance);
  }

  /**
   * Unit-variance clusters of equal size, whose centres have the standard deviation {@code spread}.
   */
  private double[][] createClusters(int rowCount, int n, int clusterCount, double spread) {
    double[][] centers = scale(spread, inputs.nextNormals(clusterCount, n));
    return add(
        inputs.nextNormals(rowCount, n),
        createMatrix(rowCount, n, (i, j) -> centers[i % clusterCount][j]));
  }

  /** Rows on a small grid, so that many are equal or equidistant. */
  private double[][] createIntegerRows(int rowCount, int n) {
    return createMatrix(rowCount, n, (_, _) -> inputs.nextIntInclusive(0, 4));
  }
}
