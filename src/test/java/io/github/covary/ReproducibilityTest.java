package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.OperationSuite;
import io.github.covary.testkit.WorkerFirstPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class ReproducibilityTest {
  private static final RandomKey KEY = RandomKey.of(7);

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    CovarianceFixtures.SINGULAR
  })
  void drawIsIndependentOfCountShapeAndFirstDraw(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    int n = gaussian.dimension();
    double[] expected = gaussian.sample(KEY, 90).data();

    assertThat(gaussian.sample(KEY)).isEqualTo(Arrays.copyOf(expected, n));
    assertThat(gaussian.sample(KEY, new int[0]).data()).isEqualTo(Arrays.copyOf(expected, n));
    assertThat(gaussian.sample(KEY, 3, 5).data()).isEqualTo(Arrays.copyOf(expected, 15 * n));
    for (int firstDraw : new int[] {0, 1, 15, 16, 37}) {
      for (int count : new int[] {0, 1, 2, 3, 7, 15, 16, 17, 33}) {
        assertThat(sampleRange(gaussian, firstDraw, count))
            .as("%d draws from %d", count, firstDraw)
            .isEqualTo(Arrays.copyOfRange(expected, firstDraw * n, (firstDraw + count) * n));
      }
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void drawIndexDoesNotOverflowAt31Or32Bits(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    for (long boundary : new long[] {1L << 31, 1L << 32, 1L << 62}) {
      assertThat(sampleRange(gaussian, boundary - 5, 40))
          .isEqualTo(
              flatten(sampleRange(gaussian, boundary - 5, 5), sampleRange(gaussian, boundary, 35)))
          .containsSequence(sampleRange(gaussian, boundary + 1, 1))
          .doesNotContain(sampleRange(gaussian, 0, 1));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.TWO_SIZES)
  void drawEqualsMeanPlusUnwhitenedStandardDraw(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    Points normals = Gaussian.standard(gaussian.dimension()).sample(KEY, 20);
    Points draws = gaussian.sample(KEY, 20);
    for (int i = 0; i < 20; i++) {
      double[] offset = gaussian.covariance().unwhiten(normals.point(i));
      assertClose(draws.point(i), add(fixture.createMean(), offset));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 37})
  void largeSampleEqualsSampleInto(int n) {
    Gaussian gaussian = new CovarianceFixtures(4).createDense(n).createGaussian();
    int count = 3_000_001 / n;
    // Distinct keys expose stale data in a buffer that is reused from the previous call.
    for (RandomKey key : KEY.split(4)) {
      Points expected = Points.allocate(count, n);
      gaussian.sampleInto(key, 0, expected);
      assertThat(Arrays.mismatch(gaussian.sample(key, count).data(), expected.data()))
          .isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    "createFixturesAboveForkThreshold"
  })
  void singleAndBatchedLogProbAreBitwiseEqual(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    Points points = gaussian.sample(KEY, 23);
    assertThat(gaussian.logProb(points))
        .isEqualTo(gaussian.logProb(points.toRows()))
        .isEqualTo(Arrays.stream(points.toRows()).mapToDouble(gaussian::logProb).toArray());
  }

  @Test
  void singleAndBatchedDenseResultsAreBitwiseEqualAtEveryDimension() {
    for (int n = 1; n <= 70; n++) {
      Gaussian gaussian = new CovarianceFixtures(n).createDense(n).createGaussian();
      Points batch = gaussian.sample(KEY, 23);
      double[] logProbs = gaussian.logProb(batch);
      assertThat(gaussian.sample(KEY)).isEqualTo(batch.point(0));
      for (int i = 0; i < 23; i++) {
        assertThat(sampleRange(gaussian, i, 1)).isEqualTo(batch.point(i));
        assertThat(gaussian.logProb(batch.point(i))).isEqualTo(logProbs[i]);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void lowDimensionalMultiPanelDrawsEqualSingleDraws(int n) {
    Gaussian gaussian = new CovarianceFixtures(n).createDense(n).createGaussian();
    // Exceeds the fork threshold, and includes hundreds of ziggurat rejections.
    int maxCount = 40_001;
    double[] expected = new double[maxCount * n];
    for (int i = 0; i < maxCount; i++) {
      System.arraycopy(sampleRange(gaussian, i, 1), 0, expected, i * n, n);
    }
    for (int count = 0; count <= 300; count++) {
      assertThat(sampleRange(gaussian, 0, count)).isEqualTo(Arrays.copyOf(expected, count * n));
    }
    assertThat(Arrays.mismatch(sampleRange(gaussian, 0, maxCount), expected)).isEqualTo(-1);
    assertIndependentOfThreadCount(() -> sampleRange(gaussian, 0, maxCount));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 5, 8, 9, 17})
  void observeDoesNotModifyPriorWithOrWithoutCachedFactor(int n) {
    InputGenerator inputs = new InputGenerator(n);
    Gaussian state = new CovarianceFixtures(n).createDense(n).createGaussian();
    double[][] f = inputs.nextNormals(n, n);
    double[][] h = inputs.nextNormals(2, n);
    double[] y = inputs.nextNormals(2);
    Covariance noise = Covariance.isotropic(2, 0.5);
    Gaussian unfactored = state.transform(f).plus(state.covariance());
    Gaussian factored = state.transform(f).plus(state.covariance());
    double[][] lower = factored.covariance().cholesky();
    assertThat(unfactored.observe(h, y, noise)).isEqualTo(factored.observe(h, y, noise));
    assertThat(unfactored.covariance().cholesky()).isEqualTo(lower);
    assertThat(factored.covariance().cholesky()).isEqualTo(lower);
  }

  @Test
  void highDimensionalSingleAndBatchedDrawsAreBitwiseEqual() {
    Gaussian standard = Gaussian.standard(5000);
    assertThat(sampleRange(standard, 17, 1)).isEqualTo(standard.sample(KEY, 40).point(17));
  }

  static List<CovarianceFixture> createFixturesAboveForkThreshold() {
    return new CovarianceFixtures(5).createEveryStructure(10, 13);
  }

  @ParameterizedTest
  @MethodSource("createFixturesAboveForkThreshold")
  void everyStructureIsBitwiseIndependentOfThreadCount(CovarianceFixture fixture) {
    CovarianceFixture other = new CovarianceFixtures(6).createDense(fixture.getDimension());
    assertIndependentOfThreadCount(() ->
        OperationSuite.computeResults(fixture.createGaussian(), other.createGaussian(), 1001));
  }

  @Test
  void largeFactorizationIsBitwiseIndependentOfThreadCount() {
    CovarianceFixtures fixtures = new CovarianceFixtures(7);
    CovarianceFixture q = fixtures.createDense(530);
    CovarianceFixture p = fixtures.createDense(530);
    assertIndependentOfThreadCount(
        () -> OperationSuite.computeResults(q.createGaussian(), p.createGaussian(), 600));
  }

  @ParameterizedTest
  @ValueSource(ints = {181, 256, 299, 512})
  void rowParallelCholeskyIsBitwiseIndependentOfThreadCount(int n) {
    double[][] matrix =
        new CovarianceFixtures(n).createDense(n).createGaussian().covarianceMatrix();
    assertIndependentOfThreadCount(() -> flatten(Covariance.dense(matrix).cholesky()));
  }

  @Test
  void poolDependentBlockSizesDoNotChangeResultBits() {
    // At n = 730, KL's panel grouping and Cholesky's block size both depend on the thread count.
    CovarianceFixtures fixtures = new CovarianceFixtures(8);
    CovarianceFixture q = fixtures.createDense(730);
    CovarianceFixture p = fixtures.createDense(730);
    assertIndependentOfThreadCount(
        () -> new double[] {q.createGaussian().klDivergence(p.createGaussian())});
  }

  @Test
  void workerFirstPoolMovesTheWorkOffTheCallingThread() {
    Gaussian gaussian = new CovarianceFixtures(9).createDense(130).createGaussian();
    Points expected = gaussian.sample(KEY, 1001);
    Points out = Points.allocate(1001, 130);
    var isCompleteBeforeCallerResumes = new ArrayList<Boolean>();
    try (var pool =
        new WorkerFirstPool(3, () -> isCompleteBeforeCallerResumes.add(out.equals(expected)))) {
      Parallelism.of(pool).run(() -> gaussian.sampleInto(KEY, 0, out));
    }
    assertThat(isCompleteBeforeCallerResumes).isNotEmpty().containsOnly(true);
  }

  /** Compares a sequential run with runs shared with workers, and with a run on workers only. */
  private static void assertIndependentOfThreadCount(Supplier<double[]> computation) {
    double[] expected = Parallelism.sequential().call(computation);
    var workerTaskCount = new AtomicInteger();
    for (ForkJoinPool pool :
        List.of(
            new ForkJoinPool(2),
            new ForkJoinPool(13),
            new WorkerFirstPool(3, workerTaskCount::incrementAndGet))) {
      try (pool) {
        assertThat(Arrays.mismatch(Parallelism.of(pool).call(computation), expected))
            .as("index of the first mismatch on %d threads", pool.getParallelism())
            .isEqualTo(-1);
      }
    }
    assertThat(workerTaskCount).as("tasks completed by workers").hasPositiveValue();
  }

  private static double[] sampleRange(Gaussian gaussian, long firstDraw, int count) {
    Points out = Points.allocate(count, gaussian.dimension());
    Arrays.fill(out.data(), Double.NaN);
    gaussian.sampleInto(KEY, firstDraw, out);
    return out.data();
  }
}
