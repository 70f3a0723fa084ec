package io.github.covary;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.Matrices.computeOuterProduct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.covary.internal.covariance.DescriptorKind;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Streams that earlier builds wrote. A released file never changes. */
class StoredVersionsTest {
  private static final RandomKey KEY = ReleasedFixture.KEY;

  private static Object[] readResource(String name) throws Exception {
    try (InputStream in = StoredVersionsTest.class.getResourceAsStream(name)) {
      return (Object[]) deserialize(in.readAllBytes());
    }
  }

  static Stream<Arguments> readStoredGaussians() throws Exception {
    return Stream.of(
            readResource("version-1-gaussians.ser"),
            readResource("version-2.ser"),
            readResource("version-2-series.ser"))
        .flatMap(fixture -> Stream.of((Object[][]) fixture[0]))
        .map(row -> arguments(row));
  }

  @ParameterizedTest(name = "[{index}] {0}")
  @MethodSource("readStoredGaussians")
  void storedGaussianGivesTheResultsOfTheWritingRelease(
      String name, Gaussian stored, int rank, double logDeterminant, double[] draw, double logProb)
      throws Exception {
    // A machine without FMA rounds differently, and the condition number amplifies that.
    double tolerance = name.startsWith(ReleasedFixture.ILL_CONDITIONED) ? 1e-5 : 1e-10;
    Gaussian throughParameters =
        stored.withCovariance(Covariance.fromParameters(stored.covariance().toParameters()));
    for (Gaussian gaussian :
        List.of(stored, (Gaussian) deserialize(serialize(stored)), throughParameters)) {
      assertThat(gaussian).isEqualTo(stored);
      assertThat(gaussian.covariance().rank()).isEqualTo(rank);
      assertThat(gaussian.covariance().logDeterminant())
          .isCloseTo(logDeterminant, within(tolerance));
      assertThat(gaussian.logProb(draw)).isCloseTo(logProb, within(tolerance));
      assertThat(gaussian.sample(KEY)).containsExactly(draw, within(1e-8));
    }
  }

  @Test
  void storedGaussiansIncludeEveryKind() throws Exception {
    assertThat(readStoredGaussians())
        .extracting(row -> ((Gaussian) row.get()[1]).covariance().toParameters().kind())
        .containsAll(DescriptorKind.listNames());
  }

  @Test
  void readsEveryTypeOfVersionTwo() throws Exception {
    assertThat((Object[]) readResource("version-2.ser")[1])
        .containsExactlyElementsOf(VersionTwoFixture.createValues());
  }

  @Test
  void readsEveryTypeOfVersionOne() throws Exception {
    assertThat(Stream.of(readResource("version-1.ser")).map(StoredVersionsTest::toComparableForm))
        .isEqualTo(
            createVersionOneValues().stream().map(StoredVersionsTest::toComparableForm).toList());
  }

  /** The contents of version-1.ser. The file never changes. */
  private static List<Object> createVersionOneValues() {
    double[][] matrix = {{4, 2}, {2, 5}};
    double[] pair = {2, 3};
    Covariance dense = Covariance.dense(matrix);
    Covariance product =
        Covariance.kronecker(dense, Covariance.dense(new double[][] {{2, 1}, {1, 2}}));
    return List.of(
        dense,
        Covariance.diagonal(pair),
        Covariance.isotropic(3, 2),
        Covariance.fromCholesky(new double[][] {{2, 0}, {1, -2}}),
        Covariance.fromPrecision(matrix),
        Covariance.semidefinite(computeOuterProduct(pair), 0),
        Covariance.lowRankPlusDiagonal(new double[][] {{1}, {2}}, pair),
        Covariance.banded(pair, new double[] {1}),
        Covariance.blockDiagonal(dense, Covariance.isotropic(1, 2)),
        product,
        product.plusDiagonal(0.5),
        Gaussian.standard(1).transform(new double[][] {{1}, {2}}).covariance(),
        Gaussian.fitDiagonal(Points.copyOf(new double[][] {{1, 2}, {3, 2}})).covariance(),
        new Gaussian(pair, dense),
        KEY.foldIn(1),
        Points.copyOf(matrix),
        Gaussian.standard(2).sample(KEY, 2, 1));
  }

  /** A later release may give an inferred covariance another kind, but not another matrix. */
  private static Object toComparableForm(Object value) {
    return value instanceof Covariance c
        ? c.toString().replace("rankDeficient", "squareRoot")
            + Arrays.deepToString(c.toMatrix())
            + c.rank()
        : value;
  }
}
