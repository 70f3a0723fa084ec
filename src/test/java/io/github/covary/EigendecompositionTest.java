package io.github.covary;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.SpectralCases.assertRelativelyClose;
import static io.github.covary.testkit.SpectralCases.createGradedMatrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.Comparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EigendecompositionTest {
  private static final double[][] PAIR = {{2, 1}, {1, 2}};

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    CovarianceFixtures.SINGULAR
  })
  void everyStructureIsReconstructedFromSortedOrthonormalPairs(CovarianceFixture fixture) {
    Covariance covariance = fixture.createCovariance();
    Eigendecomposition result = covariance.computeEigendecomposition();
    double[] eigenvalues = result.eigenvalues();
    double[][] vectors = result.eigenvectors().toRows();

    assertClose(
        computeCongruence(transpose(vectors), createDiagonalMatrix(eigenvalues)),
        fixture.getExpectedMatrix());
    assertClose(computeGram(vectors), createIdentity(vectors.length), 1e-13);
    assertThat(eigenvalues).isSortedAccordingTo(Comparator.reverseOrder());
    assertThat(Arrays.stream(eigenvalues).filter(value -> value != 0)).hasSize(covariance.rank());
    for (double[] vector : vectors) {
      var statistics = Arrays.stream(vector).summaryStatistics();
      assertThat(statistics.getMax()).isGreaterThan(-0.999 * statistics.getMin());
    }
  }

  /** The expected values are eigenvalues 0, 1, 20 and 39, from mpmath with 60 digits. */
  @ParameterizedTest
  @CsvSource({
    "0, 5.8554543703770026, 3.6366493160972379, 0.56602065779551699, 0.38663843106927062",
    "1, 1.0020115717983915, 0.24998541916358195, 6.4849494610610485e-13, 2.0336107614565024e-24"
  })
  void eigenvaluesKeepTheirDigitsInMixedUnits(
      int exponentStep, double first, double second, double middle, double last) {
    double[] eigenvalues =
        Covariance.dense(createGradedMatrix(40, exponentStep))
            .computeEigendecomposition()
            .eigenvalues();
    assertRelativelyClose(
        selectEntries(eigenvalues, 0, 1, 20, 39),
        new double[] {first, second, middle, last},
        1e-13);
  }

  @Test
  void firstOfTiedEntriesIsPositive() {
    for (double scale = 0.1; scale < 5; scale += 0.37) {
      Eigendecomposition result = Covariance.dense(PAIR).times(scale).computeEigendecomposition();
      assertClose(result.eigenvalues(), new double[] {3 * scale, scale});
      assertClose(result.eigenvectors().data(), scale(Math.sqrt(0.5), new double[] {1, 1, 1, -1}));
    }
  }

  @Test
  void indefiniteMatrixKeepsItsNegativeEigenvalue() {
    Covariance indefinite = Covariance.dense(new double[][] {{1, 2}, {2, 1}});
    assertClose(indefinite.computeEigendecomposition().eigenvalues(), new double[] {3, -1});
  }

  @Test
  void matrixThatIsSingularByRoundingHasNoNegativeEigenvalue() {
    double[][] singular = computeGram(new InputGenerator(1).nextNormals(20, 3));
    double[] eigenvalues = Covariance.dense(singular).computeEigendecomposition().eigenvalues();
    assertThat(eigenvalues[19]).isZero();
  }

  @Test
  void truncatedResidualDoesNotReplaceSmallerVariance() {
    double[][] matrix = {{1e6, 1e6 - 0.1, 0}, {1e6 - 0.1, 1e6, 0}, {0, 0, 1e-3}};
    Eigendecomposition result = Covariance.semidefinite(matrix).computeEigendecomposition();
    assertThat(result.eigenvalues()[1]).isCloseTo(1e-3, within(1e-15));
    assertThat(result.eigenvalues()[2]).isZero();
    assertClose(result.eigenvectors().point(1), new double[] {0, 0, 1});
  }

  @Test
  void undefinedEntriesAndOverflowAreRefused() {
    Covariance withNan = Covariance.dense(PAIR).plusDiagonal(Double.NaN);
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(withNan::computeEigendecomposition)
        .withMessageContaining("NaN");
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(Covariance.fromPrecision(scale(-1, PAIR))::computeEigendecomposition);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(Covariance.dense(scale(0.8e308, PAIR))::computeEigendecomposition)
        .withMessageContaining("overflows");
  }

  @Test
  void resultLargerThanTheHeapIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(Covariance.isotropic(1_000_000, 1)::computeEigendecomposition)
        .withMessageContaining("computeEigendecomposition");
  }

  @Test
  void recordCopiesComparesAndSerializesByContent() throws Exception {
    double[] eigenvalues = {3, 1};
    Points vectors = Points.copyOf(createIdentity(2));
    var value = new Eigendecomposition(eigenvalues, vectors);
    eigenvalues[0] = 7;
    vectors.data()[0] = 7;
    value.eigenvalues()[1] = 7;
    value.eigenvectors().data()[1] = 7;

    var expected = Covariance.diagonal(new double[] {3, 1}).computeEigendecomposition();
    assertThat(value).isEqualTo(expected).hasSameHashCodeAs(expected);
    assertThat(value).isNotEqualTo(new Eigendecomposition(eigenvalues, value.eigenvectors()));
    assertThat(value).isNotEqualTo(new Eigendecomposition(value.eigenvalues(), vectors));
    assertThat(deserialize(serialize(value))).isEqualTo(expected);
    Points floats = Points.wrap(new float[] {1, 0, 0, 1}, 2);
    assertThat(new Eigendecomposition(value.eigenvalues(), floats)).isEqualTo(expected);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Eigendecomposition(eigenvalues, Points.allocate(3, 2)))
        .withMessage("eigenvectors must hold 2 points, but holds 3");
  }
}
