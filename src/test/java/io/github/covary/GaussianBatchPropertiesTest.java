package io.github.covary;

import static io.github.covary.BatchAssertions.createList;
import static io.github.covary.BatchAssertions.packArrays;
import static io.github.covary.BatchAssertions.sampleSingles;
import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every method of a batch agrees with the single Gaussian, on seeded members. */
@Tag("backend")
class GaussianBatchPropertiesTest {
  private static final BatchAssertions TO_ROUNDING = new BatchAssertions(1e-9);

  /** Around the boundaries of 2, 4 and 8 lanes, and of one and two panels. */
  private static final int[] COUNTS = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33};

  /** Every dimension to past the lanes' limit at one count, and every count at two dimensions. */
  static Stream<Arguments> listSizes() {
    return Stream.concat(
        IntStream.rangeClosed(1, 42).mapToObj(n -> Arguments.of(n, COUNTS[(n + 8) % 11])),
        IntStream.of(COUNTS)
            .boxed()
            .flatMap(count -> Stream.of(Arguments.of(2, count), Arguments.of(5, count))));
  }

  private static List<Gaussian> createDenseMembers(InputGenerator inputs, int n, int count) {
    return createList(
        count, _ -> Gaussian.of(inputs.nextNormals(n), inputs.nextPositiveDefiniteMatrix(n)));
  }

  /** A well-conditioned map of any shape. */
  private static double[][] createMap(InputGenerator inputs, int rowCount, int n) {
    return add(
        scale(0.2 / Math.sqrt(n), inputs.nextNormals(rowCount, n)),
        createMatrix(rowCount, n, (i, j) -> i == j ? 1 : 0));
  }

  @ParameterizedTest
  @MethodSource("listSizes")
  void denseMembersAgreeInEveryMethod(int n, int count) {
    InputGenerator inputs = new InputGenerator(100L * n + count);
    List<Gaussian> singles = createDenseMembers(inputs, n, count);
    GaussianBatch batch = packArrays(singles);
    assertThat(createList(count, batch::getGaussian)).isEqualTo(singles);
    assertThat(batch).isEqualTo(GaussianBatch.fromGaussians(singles));
    assertEveryMethodAgrees(batch, singles, inputs);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 6})
  void membersOfEveryStructureShareOneBatch(int blockSize) {
    CovarianceFixtures fixtures = new CovarianceFixtures(blockSize);
    int n = 2 * blockSize;
    List<Gaussian> singles =
        Stream.of(
                fixtures.createEveryStructure(2, blockSize),
                List.of(
                    fixtures.createSemidefinite(n, n - 1),
                    fixtures.createGram(n, 2),
                    fixtures.createDense(n)))
            .flatMap(List::stream)
            .map(CovarianceFixture::createGaussian)
            .toList();
    GaussianBatch batch = GaussianBatch.fromGaussians(singles);
    assertThat(createList(singles.size(), batch::getGaussian)).isEqualTo(singles);
    assertEveryMethodAgrees(batch, singles, new InputGenerator(n));
  }

  private static void assertEveryMethodAgrees(
      GaussianBatch batch, List<Gaussian> singles, InputGenerator inputs) {
    int n = batch.dimension();
    int count = batch.count();
    assertReadersAgree(batch, singles, inputs);

    Covariance noise = Covariance.dense(inputs.nextPositiveDefiniteMatrix(n));
    TO_ROUNDING.assertSameMembers(
        batch.plus(noise), createList(count, i -> singles.get(i).plus(noise)));
    double[][] a = createMap(inputs, inputs.nextIntInclusive(1, n + 1), n);
    TO_ROUNDING.assertSameMembers(
        batch.transform(a), createList(count, i -> singles.get(i).transform(a)));

    double[][] f = createMap(inputs, n, n);
    int k = inputs.nextIntInclusive(1, n + 2);
    double[][] h = inputs.nextNormals(k, n);
    Covariance r = Covariance.dense(inputs.nextPositiveDefiniteMatrix(k));
    Points y = inputs.nextPoints(count, k);
    boolean[] isObserved = new boolean[count];
    for (int i = 0; i < count; i++) {
      isObserved[i] = inputs.nextIntInclusive(0, 2) > 0;
    }
    // The unobserved members stay dense, so this result mixes entries and factors in a panel.
    BatchUpdate masked = batch.observe(h, y, r, isObserved);
    List<Gaussian> mixed =
        TO_ROUNDING.assertSameUpdate(
            masked,
            i ->
                isObserved[i]
                    ? singles.get(i).observe(h, y.point(i), r)
                    : new Update(singles.get(i), 0));
    assertReadersAgree(masked.posterior(), mixed, inputs);
    TO_ROUNDING.assertSameMembers(
        masked.posterior().plus(noise), createList(count, i -> mixed.get(i).plus(noise)));
    TO_ROUNDING.assertSameUpdate(
        masked.posterior().transform(f).plus(noise).observe(h, y, r),
        i -> mixed.get(i).transform(f).plus(noise).observe(h, y.point(i), r));
  }

  private static void assertReadersAgree(
      GaussianBatch batch, List<Gaussian> singles, InputGenerator inputs) {
    int n = batch.dimension();
    int count = batch.count();
    TO_ROUNDING.assertSameMembers(batch, singles);
    TO_ROUNDING.assertSameScores(batch, singles, inputs.nextPoints(count, n));
    TO_ROUNDING.assertSameDraws(batch, createList(count, batch::getGaussian));

    List<Gaussian> others = createDenseMembers(inputs, n, count);
    GaussianBatch other = packArrays(others);
    TO_ROUNDING.assertScores(
        "kl", batch.klDivergence(other), count, i -> singles.get(i).klDivergence(others.get(i)));
    TO_ROUNDING.assertScores(
        "kl", other.klDivergence(batch), count, i -> others.get(i).klDivergence(singles.get(i)));
    assertThat(batch.klDivergence(batch)).containsOnly(0);

    Points x = inputs.nextPoints(n == 3 ? 1030 : inputs.nextIntInclusive(1, 70), n);
    Points distances = batch.computePairwiseMahalanobisSquared(x);
    assertThat(distances.shape()).containsExactly(count, x.count());
    for (int i = 0; i < count; i++) {
      double[] expected = singles.get(i).mahalanobisSquared(x);
      TO_ROUNDING.assertScores("pairwise", distances.point(i), x.count(), j -> expected[j]);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void noiseOfEveryStructureAgrees(int blockSize) {
    CovarianceFixtures fixtures = new CovarianceFixtures(blockSize);
    int n = 2 * blockSize;
    InputGenerator inputs = new InputGenerator(n);
    List<Gaussian> singles = createDenseMembers(inputs, n, 5);
    GaussianBatch batch = packArrays(singles);
    double[][] a = createMap(inputs, n, n);
    Points y = sampleSingles(singles);
    Stream.concat(
            fixtures.createEveryStructure(2, blockSize).stream(),
            Stream.of(
                fixtures.createSemidefinite(n, 2),
                fixtures.createGram(n, 2),
                fixtures.createSingularDiagonal(n)))
        .map(CovarianceFixture::createCovariance)
        .forEach(noise -> {
          TO_ROUNDING.assertSameMembers(
              batch.plus(noise), createList(5, i -> singles.get(i).plus(noise)));
          TO_ROUNDING.assertSameMembers(
              batch.transform(a).plus(noise),
              createList(5, i -> singles.get(i).transform(a).plus(noise)));
          TO_ROUNDING.assertSameUpdate(
              batch.observe(a, y, noise), i -> singles.get(i).observe(a, y.point(i), noise));
        });
  }

  /** The product of a factor's diagonal overflows or underflows in these units. */
  @ParameterizedTest
  @ValueSource(doubles = {1e-155, 1e-140, 1e-60, 1e60, 1e150})
  void extremeUnitsAgree(double unit) {
    InputGenerator inputs = new InputGenerator(1);
    int n = 8;
    double[] units = createVector(n, i -> i < 6 ? unit : 1e60);
    List<Gaussian> singles =
        createList(
            5,
            _ ->
                Gaussian.of(
                    new double[n], rescaleCovariance(units, inputs.nextPositiveDefiniteMatrix(n))));
    GaussianBatch batch = packArrays(singles);
    double[][] identity = createIdentity(n);
    Covariance noise = singles.getFirst().covariance();
    Points y = sampleSingles(singles);
    TO_ROUNDING.assertSameMembers(batch, singles);
    TO_ROUNDING.assertSameUpdate(
        batch.transform(identity).plus(noise).observe(identity, y, noise),
        i -> singles.get(i).transform(identity).plus(noise).observe(identity, y.point(i), noise));
  }
}
