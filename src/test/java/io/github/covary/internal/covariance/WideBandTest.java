package io.github.covary.internal.covariance;

import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both banded structures, at widths whose factor is stored in tiles. */
@Tag("backend")
class WideBandTest {
  @ParameterizedTest
  @CsvSource({"9, 8", "33, 7", "33, 11", "48, 16", "49, 48", "83, 18", "67, 31", "130, 71"})
  void everyOperationMatchesDenseReference(int n, int bandwidth) {
    CovarianceFixtures fixtures = new CovarianceFixtures(n);
    CovarianceContract.assertSatisfied(fixtures.createBanded(n, bandwidth));
    CovarianceContract.assertSatisfied(fixtures.createBandedPrecision(n, bandwidth));
  }

  @Test
  void divergencesBetweenWidthsMatchDenseReference() {
    CovarianceFixtures fixtures = new CovarianceFixtures(1);
    List<CovarianceFixture> bands =
        List.of(
            fixtures.createBanded(75, 2),
            fixtures.createBanded(75, 14),
            fixtures.createBanded(75, 50),
            fixtures.createBandedPrecision(75, 1),
            fixtures.createBandedPrecision(75, 16),
            fixtures.createBandedPrecision(75, 41));
    for (CovarianceFixture q : bands) {
      for (CovarianceFixture p : bands) {
        assertClose(
            q.createGaussian().crossEntropy(p.createGaussian()),
            q.createOracle().crossEntropy(p.createOracle()));
      }
    }
  }

  @Test
  void resultsHaveTheSameBitsOnOneThreadAndAlone() {
    double[][] bands = new InputGenerator(1).nextBands(700, 330);
    for (Function<double[][], Covariance> factory :
        List.<Function<double[][], Covariance>>of(
            Covariance::banded, Covariance::fromBandedPrecision)) {
      Gaussian gaussian = new Gaussian(new double[700], factory.apply(bands));
      Supplier<double[][]> computeResults =
          () -> {
            Gaussian fresh = gaussian.withCovariance(factory.apply(bands));
            return new double[][] {fresh.sample(RandomKey.of(1), 20).data(), fresh.variance()};
          };
      assertThat(computeResults.get()).isDeepEqualTo(Parallelism.sequential().call(computeResults));
      Points draws = gaussian.sample(RandomKey.of(1), 20);
      assertThat(gaussian.sample(RandomKey.of(1))).isEqualTo(draws.toRows()[0]);
      assertThat(gaussian.logProb(draws.toRows()[0])).isEqualTo(gaussian.logProb(draws)[0]);
    }
  }

  @Test
  void aNegativePivotIsReportedAtItsIndex() {
    double[][] bands = new InputGenerator(1).nextBands(900, 90);
    bands[0][421] = -1;
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> Covariance.banded(bands).requirePositiveDefinite())
        .withMessageContaining("index 421");
  }

  /** These span several chunks of rows, and have runs of bands both short and long. */
  @Test
  void productsWithGapsBetweenTheBandsMatchDenseReference() {
    InputGenerator inputs = new InputGenerator(2);
    double[][] bands = inputs.nextBands(1100, 600);
    IntStream.range(2, 600).filter(k -> k < 500 || k > 540).forEach(k -> Arrays.fill(bands[k], 0));
    double[][] matrix = CovarianceFixtures.expandBands(bands);
    Covariance covariance = Covariance.banded(bands);
    Points points = inputs.nextPoints(5, 1100);
    CovarianceContract.assertOperatorMatches(
        points, covariance::multiply, covariance::multiply, x -> Matrices.multiply(matrix, x));
    Gaussian field = new Gaussian(new double[1100], Covariance.fromBandedPrecision(bands));
    assertThat(Stream.of(points.toRows()).mapToDouble(field::mahalanobisSquared).toArray())
        .isEqualTo(field.mahalanobisSquared(points));
    assertClose(
        field.mahalanobisSquared(points),
        Stream.of(points.toRows())
            .mapToDouble(x -> Matrices.dot(x, Matrices.multiply(matrix, x)))
            .toArray());
  }
}
