package io.github.covary;

import static io.github.covary.BatchAssertions.KEY;
import static io.github.covary.BatchAssertions.createList;
import static io.github.covary.BatchAssertions.packArrays;
import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.Matrices.*;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.WorkerFirstPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad input, value semantics and reproducibility of a batch. */
class GaussianBatchTest {
  private static final BatchAssertions TO_ROUNDING = new BatchAssertions(1e-9);

  private final InputGenerator inputs = new InputGenerator(1);

  private List<Gaussian> createMembers(int count, int n) {
    return new ArrayList<>(
        createList(
            count, _ -> Gaussian.of(inputs.nextNormals(n), inputs.nextPositiveDefiniteMatrix(n))));
  }

  private static Gaussian createIndefinite(int n) {
    return Gaussian.of(new double[n], createMatrix(n, n, (i, j) -> i == j ? 1 : 2));
  }

  private static void assertRefused(ThrowingCallable call, String messageStart) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageStartingWith(messageStart);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 41})
  void invalidMembersAndPointsAffectNoOther(int n) {
    List<Gaussian> singles = createMembers(10, n);
    Points points = inputs.nextPoints(10, n);
    double[] clean = packArrays(singles).logProb(points);
    singles.set(1, createIndefinite(n));
    singles.set(2, Gaussian.of(new double[n], scale(NaN, createIdentity(n))));
    singles.set(3, Gaussian.of(new double[n], new double[n][n]));
    singles.set(4, singles.get(4).withMean(createFilledVector(n, POSITIVE_INFINITY)));
    points.data()[5 * n] = NaN;
    points.data()[6 * n] = POSITIVE_INFINITY;
    points.data()[7 * n] = 1e200;
    GaussianBatch batch = packArrays(singles);
    double[] logProbs = batch.logProb(points);

    assertThat(Arrays.stream(logProbs, 1, 6)).allMatch(x -> x.isNaN());
    assertThat(selectEntries(logProbs, 0, 8, 9)).isEqualTo(selectEntries(clean, 0, 8, 9));
    TO_ROUNDING.assertSameScores(batch, singles, points);
    TO_ROUNDING.assertScores(
        "kl", batch.klDivergence(batch), 10, i -> singles.get(i).klDivergence(singles.get(i)));
    TO_ROUNDING.assertScores(
        "pairwise",
        batch.computePairwiseMahalanobisSquared(points).data(),
        100,
        k -> singles.get(k / 10).mahalanobisSquared(points.point(k % 10)));
    Covariance jitter = Covariance.isotropic(n, 5);
    TO_ROUNDING.assertSameScores(
        batch.plus(jitter), createList(10, i -> singles.get(i).plus(jitter)), points);
  }

  /** A factor with a negative diagonal takes the single route, here on the array's last point. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 5})
  void singleRouteReadsOnlyItsOwnPoint(int n) {
    List<Gaussian> singles =
        List.of(new Gaussian(new double[n], Covariance.fromCholesky(scale(-2, createIdentity(n)))));
    GaussianBatch batch = GaussianBatch.fromGaussians(singles);
    TO_ROUNDING.assertSameMembers(batch, singles);
    TO_ROUNDING.assertSameDraws(batch, singles);
  }

  @Test
  void exceptionNamesTheFirstFailingMemberOnAnyThread() {
    List<Gaussian> singles = createMembers(3000, 4);
    for (int i = 1234; i < 3000; i += 100) {
      singles.set(i, createIndefinite(4));
    }
    GaussianBatch batch = packArrays(singles);
    double[][] h = createIdentity(4);
    List<Runnable> calls =
        List.of(
            () -> batch.sample(KEY),
            () -> batch.transform(h),
            () -> batch.observe(h, Points.allocate(3000, 4), Covariance.isotropic(4, 1)));
    try (WorkerFirstPool pool = new WorkerFirstPool(2, () -> {})) {
      for (Runnable call : calls) {
        assertThatExceptionOfType(NotPositiveDefiniteException.class)
            .isThrownBy(() -> Parallelism.of(pool).run(call))
            .withMessageStartingWith("member 1234: ")
            .matches(exception -> exception.index() == 1);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 41})
  void symmetryFollowsTheRulesOfADenseCovariance(int n) {
    double[][][] matrices = new double[4][][];
    Arrays.setAll(matrices, _ -> inputs.nextPositiveDefiniteMatrix(n));
    matrices[1][2][1] += 1e-7;
    matrices[2] = createDiagonalMatrix(createVector(n, i -> i == 0 ? 1 : 1e-13));
    matrices[2][2][1] = 1e-14;
    Points means = Points.allocate(4, n);
    Supplier<GaussianBatch> pack =
        () ->
            GaussianBatch.fromArrays(
                means,
                flatten(
                    Arrays.stream(matrices).map(rows -> flatten(rows)).toArray(double[][]::new)));

    GaussianBatch batch = pack.get();
    assertThat(createList(4, batch::getGaussian))
        .isEqualTo(createList(4, i -> Gaussian.of(new double[n], matrices[i])));
    assertThat(batch.entropy()[2]).isNaN();

    matrices[3][2][1] += 0.01;
    assertRefused(pack::get, "member 3: covariance must be symmetric, but [2][1] is ");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 41})
  void missingMeasurementsMayHoldNan(int n) {
    List<Gaussian> singles = createMembers(3, n);
    GaussianBatch batch = packArrays(singles);
    double[][] h = inputs.nextNormals(2, n);
    Points y = Points.wrap(new double[] {1, 2, NaN, 4, 5, 6}, 2);
    Covariance noise = Covariance.isotropic(2, 1);

    BatchUpdate update = batch.observe(h, y, noise, new boolean[] {true, false, true});
    assertThat(update.posterior().getGaussian(1)).isEqualTo(singles.get(1));
    assertThat(update.logEvidence()[1]).isZero();
    for (double variance : new double[] {1, POSITIVE_INFINITY}) {
      Covariance infinite = Covariance.diagonal(new double[] {POSITIVE_INFINITY, variance});
      TO_ROUNDING.assertSameUpdate(
          batch.observe(h, y, infinite), i -> singles.get(i).observe(h, y.point(i), infinite));
    }
    assertRefused(() -> batch.observe(h, y, noise), "member 1: y must be finite");
  }

  @Test
  void invalidArgumentsAreNamed() {
    GaussianBatch batch = packArrays(createMembers(3, 2));
    double[][] h = {{1, 0}};
    Points y = Points.allocate(3, 1);
    Covariance noise = Covariance.isotropic(1, 1);
    assertRefused(
        () -> GaussianBatch.fromArrays(Points.allocate(3, 2), new double[4]),
        "covariances must hold 3 x 2 x 2 entries");
    assertRefused(
        () -> GaussianBatch.fromGaussians(List.of()), "the size of gaussians must be at least 1");
    assertRefused(
        () -> GaussianBatch.fromGaussians(List.of(Gaussian.standard(2), Gaussian.standard(3))),
        "gaussians[1] must have dimension 2");
    assertRefused(() -> batch.getGaussian(3), "index must be at least 0 and below the count 3");
    assertRefused(() -> batch.getGaussian(-1), "index must be at least 0");
    assertRefused(() -> batch.logProb(y), "points must have dimension 2");
    assertRefused(() -> batch.logProb(Points.allocate(4, 2)), "points.count() must be 3");
    assertRefused(() -> batch.klDivergence(packArrays(createMembers(2, 2))), "p.count() must be 3");
    assertRefused(() -> batch.klDivergence(batch.transform(h)), "p must have dimension 2");
    assertRefused(() -> batch.plus(noise), "noise must have dimension 2");
    assertRefused(() -> batch.observe(new double[][] {{1, NaN}}, y, noise), "h[0] must be finite");
    assertRefused(() -> batch.observe(h, y, noise, new boolean[2]), "isObserved.length must be 3");
    assertRefused(() -> new BatchUpdate(batch, new double[2]), "logEvidence must have length 3");
    Gaussian nonFinite = Gaussian.standard(1).withMean(new double[] {NaN});
    assertRefused(
        () -> GaussianBatch.fromGaussians(List.of(Gaussian.standard(1), nonFinite)).sample(KEY),
        "member 1: sampling needs a finite mean");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> batch.observe(h, y, noise.times(-1)))
        .withMessageStartingWith("noise");
  }

  @Test
  void resultLargerThanAnArrayIsRefused() {
    GaussianBatch batch = GaussianBatch.fromArrays(Points.allocate(50_000, 1), new double[50_000]);
    assertRefused(
        () -> batch.computePairwiseMahalanobisSquared(batch.getMeans()),
        "a 50000 x 50000 result needs");
    assertRefused(
        GaussianBatch.fromGaussians(List.of(Gaussian.standard(50_000)))::getCovariances,
        "a 1 x 2500000000 result needs");
  }

  @Test
  void emptyBatchesAndScansGiveEmptyResults() throws Exception {
    Points none = Points.allocate(0, 2);
    GaussianBatch empty = GaussianBatch.fromArrays(none, new double[0]);
    Covariance noise = Covariance.isotropic(2, 1);
    assertThat(
            empty.transform(createIdentity(2)).plus(noise).observe(createIdentity(2), none, noise))
        .isEqualTo(new BatchUpdate(empty, new double[0]));
    assertThat(empty.logProb(empty.sample(KEY))).isEmpty();
    assertThat(empty.getCovariances()).isEmpty();
    assertThat(deserialize(serialize(empty))).isEqualTo(empty);
    assertThat(packArrays(createMembers(3, 2)).computePairwiseMahalanobisSquared(none).shape())
        .containsExactly(3, 0, 1);
  }

  @Test
  void arraysAreCopiedInAndOut() {
    double[] means = {1, -0.0};
    double[] covariances = {2, -0.0, -0.0, 3};
    double[][] a = createIdentity(2);
    double[] logEvidence = {4};
    GaussianBatch batch = GaussianBatch.fromArrays(Points.wrap(means, 2), covariances);
    GaussianBatch pending = batch.transform(a);
    BatchUpdate update = new BatchUpdate(batch, logEvidence);
    for (double[] array :
        List.of(
            means,
            covariances,
            a[0],
            logEvidence,
            batch.getMeans().data(),
            batch.getCovariances(),
            update.logEvidence())) {
      Arrays.fill(array, NaN);
    }
    assertThat(batch.getMeans().data()).isEqualTo(new double[] {1, -0.0});
    assertThat(batch.getCovariances()).isEqualTo(new double[] {2, -0.0, -0.0, 3});
    assertThat(pending).isEqualTo(batch.transform(createIdentity(2))).isNotEqualTo(batch);
    assertThat(update)
        .isEqualTo(new BatchUpdate(batch, new double[] {4}))
        .isNotEqualTo(new BatchUpdate(batch, new double[] {5}));
  }

  @Test
  void bitsDependOnNeitherThreadsNorEarlierCallsNorOtherMembers() {
    List<Gaussian> singles = createMembers(2000, 5);
    double[][] f = inputs.nextNormals(5, 5);
    double[][] h = inputs.nextNormals(2, 5);
    Covariance processNoise = Covariance.isotropic(5, 1e-4);
    Covariance noise = Covariance.isotropic(2, 1);
    Points y = inputs.nextPoints(2000, 2);
    GaussianBatch predicted = packArrays(singles).transform(f).plus(processNoise);
    BatchUpdate expected = Parallelism.sequential().call(() -> predicted.observe(h, y, noise));

    assertThat(predicted.entropy()).hasSize(2000);
    try (WorkerFirstPool pool = new WorkerFirstPool(2, () -> {})) {
      assertThat(Parallelism.of(pool).call(() -> predicted.observe(h, y, noise)))
          .isEqualTo(expected);
    }
    BatchUpdate shifted =
        packArrays(singles.subList(5, 40))
            .transform(f)
            .plus(processNoise)
            .observe(h, y.sliceRows(5, 40), noise);
    GaussianBatch dense = packArrays(singles);
    assertThat(createList(3, _ -> dense.sample(KEY))).containsOnly(packArrays(singles).sample(KEY));
    assertThat(shifted.logEvidence()).isEqualTo(Arrays.copyOfRange(expected.logEvidence(), 5, 40));
  }

  @ParameterizedTest
  @MethodSource(SerializationCases.GAUSSIANS)
  void serializedCopyHasTheSameMembersAndResults(List<Gaussian> gaussians) throws Exception {
    Gaussian member = gaussians.getFirst();
    int n = member.dimension();
    BatchUpdate update =
        GaussianBatch.fromGaussians(List.of(member, member, Gaussian.standard(n)))
            .observe(
                inputs.nextNormals(1, n),
                inputs.nextPoints(3, 1),
                Covariance.isotropic(1, 1),
                new boolean[] {false, true, true});
    GaussianBatch batch = update.posterior();
    GaussianBatch copy = (GaussianBatch) deserialize(serialize(batch));
    Points draws = batch.sample(KEY);

    assertThat(deserialize(serialize(update))).isEqualTo(update).hasSameHashCodeAs(update);
    assertThat(copy.getGaussian(0)).isEqualTo(member);
    assertThat(copy.sample(KEY)).isEqualTo(draws);
    assertThat(copy.logProb(draws)).isEqualTo(batch.logProb(draws));
  }

  @Test
  void sharedStructureIsSerializedOnce() throws Exception {
    Gaussian member =
        new Gaussian(new double[50], Covariance.dense(inputs.nextPositiveDefiniteMatrix(50)));
    GaussianBatch batch =
        GaussianBatch.fromGaussians(createList(100, _ -> member.withMean(inputs.nextNormals(50))));
    assertThat(serialize(batch)).hasSizeLessThan(2 * 100 * 50 * Double.BYTES);
  }
}
