package io.github.covary;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.JavaSerialization;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class PointsTest {
  private static final RandomKey KEY = RandomKey.of(1);
  private static final Gaussian GAUSSIAN_2D = Gaussian.standard(2);

  @Test
  void wrapSharesBufferAndCopyOfAndAccessorsCopy() {
    double[] buffer = {1, 2, 3, 4};
    double[][] rows = {{1, 2}, {3, 4}};
    Points copied = Points.copyOf(rows);
    rows[0][0] = 9;
    copied.point(0)[0] = 9;
    copied.toRows()[0][0] = 9;
    copied.shape()[0] = 9;

    assertThat(Points.wrap(buffer, 2).data()).isSameAs(buffer);
    assertThat(copied.data()).containsExactly(1, 2, 3, 4);
    assertThat(copied.shape()).containsExactly(2, 2);
  }

  @Test
  void allocateReturnsZeros() {
    assertThat(Points.allocate(3, 2).toRows()).isDeepEqualTo(new double[3][2]);
  }

  @Test
  void shapeIsSampleShapeFollowedByDimension() {
    int[] shape = {3, 5};
    Points draws = GAUSSIAN_2D.sample(KEY, shape);
    shape[0] = 9;

    assertThat(draws.shape()).containsExactly(3, 5, 2);
    assertThat(draws.count()).isEqualTo(15);
    assertThat(draws.dimension()).isEqualTo(2);
    assertThat(draws.point(2, 1)).isEqualTo(draws.toRows()[11]);
    assertThat(GAUSSIAN_2D.covariance().whiten(draws).shape()).containsExactly(3, 5, 2);
    assertThat(GAUSSIAN_2D.gradLogProb(draws).shape()).containsExactly(3, 5, 2);
  }

  @Test
  void emptySampleShapeGivesOnePoint() {
    Points draw = GAUSSIAN_2D.sample(KEY, new int[0]);
    assertThat(draw.shape()).containsExactly(2);
    assertThat(draw.count()).isOne();
    assertThat(draw.point()).isEqualTo(GAUSSIAN_2D.sample(KEY));
  }

  @Test
  void zeroLengthAxisGivesNoPointsWithoutOverflow() {
    assertThat(GAUSSIAN_2D.sample(KEY, 0).shape()).containsExactly(0, 2);
    assertThat(GAUSSIAN_2D.sample(KEY, 1 << 30, 1 << 30, 1 << 30, 0).toRows()).isEmpty();
  }

  @Test
  void equalsComparesShapeAndData() {
    assertThat(GAUSSIAN_2D.sample(KEY, 6))
        .isEqualTo(GAUSSIAN_2D.sample(KEY, 6))
        .hasSameHashCodeAs(GAUSSIAN_2D.sample(KEY, 6))
        .isNotEqualTo(GAUSSIAN_2D.sample(KEY, 2, 3))
        .isNotEqualTo(Points.allocate(6, 2));
  }

  @Test
  void wrapSharesFloatsAndCopyOfCopiesThem() {
    float[] buffer = {1, 2, 3, 4};
    float[][] rows = {{1, 2}, {3, 0.1f}};
    Points wrapped = Points.wrap(buffer, 2);
    Points copied = Points.copyOf(rows);
    buffer[3] = 0.1f;
    rows[0][0] = 9;
    assertThat(copied).isEqualTo(wrapped).hasToString("Points[2, 2] in a float[]");
    assertThat(copied.point(1)).containsExactly(3, 0.1f);
  }

  @Test
  void invalidFloatRowsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Points.copyOf(new float[][] {{1, 2}, {3}}))
        .withMessage("rows[1] must have length 2, but has length 1");
    assertThatIllegalArgumentException().isThrownBy(() -> Points.copyOf(new float[0][]));
    assertThatIllegalArgumentException().isThrownBy(() -> Points.copyOf(new float[1][0]));
    assertThatNullPointerException()
        .isThrownBy(() -> Points.copyOf(new float[][] {{1}, null}))
        .withMessageContaining("rows[1]");
  }

  @Test
  void indivisibleSizeOrOtherElementTypeIsRefused() {
    MemorySegment segment = MemorySegment.ofArray(new byte[20]);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Points.wrap(segment, JAVA_DOUBLE, 1))
        .withMessage("rowMajor must hold a multiple of 8 bytes, but has 20");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Points.wrap(segment, JAVA_FLOAT, 2))
        .withMessage("rowMajor must hold a multiple of 2 entries, but has 5");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Points.wrap(new float[5], 2))
        .withMessage("rowMajor must hold a multiple of 2 entries, but has 5");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Points.wrap(segment, JAVA_INT, 1))
        .withMessage("element must be a layout of double or float, but is one of int");
  }

  @ParameterizedTest
  @EnumSource
  void sliceIsAViewInRowMajorOrder(StorageKind kind) {
    Points points = kind.copyPoints(new double[] {1, 2, 3, 4, 5, 6, 7, 8}, 2, Arena.ofAuto());
    Points slice = points.sliceRows(1, 4).sliceRows(1, 2);
    assertThat(slice.toRows()).isDeepEqualTo(new double[][] {{5, 6}});
    new Gaussian(new double[] {-1, -2}, Covariance.isotropic(2, 0)).sampleInto(KEY, 0, slice);
    assertThat(points.copyData()).containsExactly(1, 2, 3, 4, -1, -2, 7, 8);
    assertThat(GAUSSIAN_2D.logProb(points.sliceRows(4, 4))).isEmpty();
    for (int[] range : new int[][] {{-1, 2}, {3, 2}, {0, 5}}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> points.sliceRows(range[0], range[1]))
          .withMessageContaining("<= 4, but are " + range[0] + " and " + range[1]);
    }
  }

  @ParameterizedTest
  @EnumSource
  void dataNeedsAWholeDoubleArray(StorageKind kind) {
    Points points = kind.copyPoints(new double[4], 2, Arena.ofAuto());
    assertThatThrownBy(() -> points.sliceRows(0, kind == StorageKind.DOUBLE_ARRAY ? 1 : 2).data())
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("use toRows()");
  }

  @ParameterizedTest
  @EnumSource
  void equalityIgnoresStorageAndSerializationKeepsPrecision(StorageKind kind) throws Exception {
    Points expected = Points.wrap(new double[] {Double.NaN, -0.0, 0.5, 3}, 2);
    Points slice =
        kind.copyPoints(new double[] {7, 7, Double.NaN, -0.0, 0.5, 3}, 2, Arena.ofAuto())
            .sliceRows(1, 3);
    Points copy = (Points) JavaSerialization.deserialize(JavaSerialization.serialize(slice));
    assertThat(slice).isEqualTo(expected).hasSameHashCodeAs(expected).isEqualTo(copy);
    assertThat(slice).isNotEqualTo(Points.wrap(new double[] {Double.NaN, -0.0, 0.5, 4}, 2));
    assertThat(copy.toView().isSinglePrecision()).isEqualTo(kind.isSinglePrecision());
  }

  @Test
  void confinedSegmentIsRefusedOnAnotherThreadAndPrintsOnceClosed() {
    Points points;
    try (Arena arena = Arena.ofConfined()) {
      points = Points.wrap(arena.allocate(JAVA_FLOAT, 6), JAVA_FLOAT, 2);
      FutureTask<double[]> task = new FutureTask<>(() -> GAUSSIAN_2D.logProb(points));
      Thread.startVirtualThread(task);
      assertThatThrownBy(task::get)
          .hasCauseInstanceOf(WrongThreadException.class)
          .hasMessageContaining("Arena.ofShared()");
    }
    assertThat(points).hasToString("Points[3, 2] in a MemorySegment of floats");
  }

  @Test
  void scoresMayReplaceTheirOwnPointsButNoOthers() {
    Gaussian gaussian = Gaussian.standard(1);
    double[] data = gaussian.sample(KEY, 100).data();
    MemorySegment segment = MemorySegment.ofArray(data);
    for (Points points :
        new Points[] {Points.wrap(data, 1), Points.wrap(segment, JAVA_DOUBLE, 1)}) {
      double[] expected = gaussian.logProb(points);
      gaussian.logProbInto(points, data);
      assertThat(data).containsExactly(expected);
    }
    Points floats = Points.wrap(segment, JAVA_FLOAT, 1).sliceRows(0, 100);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.logProbInto(floats, data))
        .withMessageStartingWith("out must not overlap");
  }

  @Test
  void mappedFileIsFilledAndReadBack(@TempDir Path directory) throws Exception {
    try (FileChannel file = FileChannel.open(directory.resolve("points"), CREATE, READ, WRITE);
        Arena arena = Arena.ofShared()) {
      long byteCount = 100_000L * 2 * Double.BYTES;
      MemorySegment output = file.map(FileChannel.MapMode.READ_WRITE, 0, byteCount, arena);
      GAUSSIAN_2D.sampleInto(KEY, 0, Points.wrap(output, JAVA_DOUBLE, 2));
      MemorySegment input = file.map(FileChannel.MapMode.READ_ONLY, 0, byteCount, arena);
      assertThat(Gaussian.fit(Points.wrap(input, JAVA_DOUBLE, 2)))
          .isEqualTo(Gaussian.fit(GAUSSIAN_2D.sample(KEY, 100_000)));
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void supportTestAllowsTheRoundingOfFloatsAndNoMore(CovarianceFixture fixture) {
    int n = fixture.getDimension();
    // The last pair gives subnormal floats.
    for (double[] scales : new double[][] {{0, 1}, {1, 1}, {1e4, 1}, {1e20, 1e20}, {0, 1e-42}}) {
      Gaussian gaussian =
          new Gaussian(
              Arrays.stream(fixture.createMean()).map(x -> x * scales[0]).toArray(),
              fixture.createCovariance().toSemidefinite().times(scales[1] * scales[1]));
      Points draws = Points.wrap(new float[98 * n], n);
      gaussian.sampleInto(KEY, 0, draws);
      assertThat(Arrays.stream(gaussian.logProb(draws))).allMatch(Double::isFinite);
    }
    Gaussian gaussian =
        fixture.createGaussian().withCovariance(fixture.createCovariance().toSemidefinite());
    Points offSupport =
        gaussian.plus(Covariance.isotropic(n, 1e-6)).sample(KEY, 20).roundToFloats();
    assertThat(gaussian.logProb(offSupport)).containsOnly(Double.NEGATIVE_INFINITY);
  }

  @Test
  void truncatedGaussiansOwnFloatDrawsAreInsideItsBox() {
    // The lower bound rounds outwards, and only about 14 floats lie between them.
    TruncatedGaussian truncated =
        Gaussian.standard(1).truncateToBox(new double[] {0.7}, new double[] {0.7000008});
    Points draws = Points.wrap(new float[1000], 1);
    truncated.sampleInto(KEY, 0, draws);
    assertThat(Arrays.stream(draws.copyData())).anyMatch(x -> x < 0.7);
    assertThat(Arrays.stream(truncated.logProb(draws))).allMatch(Double::isFinite);
    assertThat(truncated.logProb(Points.wrap(new float[] {Math.nextDown(0.7f)}, 1)))
        .containsExactly(Double.NEGATIVE_INFINITY);
  }

  @Test
  void singularMixturesAndBatchesScoreTheirOwnFloatDraws() {
    Gaussian line = Gaussian.standard(1).transform(new double[][] {{0.1}, {0.7}});
    Points draws = line.sample(KEY, 40).roundToFloats();
    assertThat(Arrays.stream(new GaussianMixture(new double[] {1}, List.of(line)).logProb(draws)))
        .allMatch(Double::isFinite);
    GaussianBatch batch = GaussianBatch.fromGaussians(Collections.nCopies(40, line));
    assertThat(Arrays.stream(batch.logProb(draws))).allMatch(Double::isFinite);
    assertThat(Arrays.stream(batch.computePairwiseMahalanobisSquared(draws).data()))
        .allMatch(Double::isFinite);
  }

  @ParameterizedTest
  @EnumSource
  void eigendecompositionCopiesAnyStorage(StorageKind kind) {
    double[] vectors = {0, 1, 1, 0};
    var decomposition =
        new Eigendecomposition(new double[2], kind.copyPoints(vectors, 2, Arena.ofAuto()));
    assertThat(decomposition.eigenvectors().data()).containsExactly(vectors);
  }
}
