package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class FitTest {
  private static final List<BiFunction<Points, double[], Gaussian>> WEIGHTED_FITS =
      List.of(Gaussian::fit, Gaussian::fitDiagonal);

  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @CsvSource({"2, 1", "15, 3", "16, 4", "100, 16", "257, 17", "1025, 70", "30001, 5"})
  void fitReturnsMaximumLikelihoodMoments(int count, int n) {
    Points data = inputs.nextPoints(count, n);
    double[] weights = inputs.nextPositiveVector(count);
    Oracle unweighted = computeMoments(data.toRows(), createFilledVector(count, 1));
    Oracle weighted = computeMoments(data.toRows(), weights);
    assertSameDistribution(Gaussian.fit(data), unweighted);
    assertSameDistribution(Gaussian.fit(data, weights), weighted);
    assertSameDistribution(Gaussian.fitDiagonal(data), dropCorrelations(unweighted));
    assertSameDistribution(Gaussian.fitDiagonal(data, weights), dropCorrelations(weighted));
  }

  @Test
  void fitIsAccurateWithLargeMeanAndUnitVariance() {
    double[][] shiftedRows = add(inputs.nextNormals(5000, 6), createMatrix(5000, 6, (i, j) -> 1e9));
    double[][] centeredRows = createMatrix(5000, 6, (i, j) -> shiftedRows[i][j] - 1e9);
    double[] weights = inputs.nextPositiveVector(5000);
    Oracle expected = computeMoments(centeredRows, weights);
    for (var fit : WEIGHTED_FITS) {
      Gaussian fitted = fit.apply(Points.copyOf(shiftedRows), weights);
      assertClose(fitted.mean(), add(expected.mean(), createFilledVector(6, 1e9)), Math.ulp(1.0));
      assertClose(fitted.variance(), extractDiagonal(expected.covariance()));
    }
    assertClose(
        Gaussian.fit(Points.copyOf(shiftedRows)).covarianceMatrix(),
        computeMoments(centeredRows, createFilledVector(5000, 1)).covariance());
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "5, 12", "12, 12", "20, 70"})
  void rankDeficientFitHasEveryRowOnItsSupport(int count, int n) {
    double[][] rows = inputs.nextNormals(count, n);
    assertHasDensityOnItsSupport(
        Gaussian.fit(Points.copyOf(rows)), computeMoments(rows, createFilledVector(count, 1)));
    for (double offset : new double[] {0, 1e9}) {
      Points data = Points.copyOf(createMatrix(count, n, (i, j) -> offset + rows[i][j]));
      Gaussian fitted = Gaussian.fit(data);
      assertThat(fitted.covariance().rank()).as("rank at offset %s", offset).isEqualTo(count - 1);
      assertClose(fitted.mahalanobisSquared(data), createFilledVector(count, count - 1), 1e-5);
    }
  }

  @Test
  void constantAndDependentColumnsReduceRank() {
    double[][] rows = inputs.nextNormals(1000, 4);
    for (double[] row : rows) {
      row[1] = 0.1;
      row[3] = row[0] - 3 * row[2];
    }
    Points data = Points.copyOf(rows);
    Oracle expected = computeMoments(rows, createFilledVector(1000, 1));
    assertHasDensityOnItsSupport(Gaussian.fit(data), expected);
    assertHasDensityOnItsSupport(Gaussian.fitDiagonal(data), dropCorrelations(expected));
    assertThat(Arrays.stream(Gaussian.fit(data).logProb(data)).sum()).isFinite();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void oneHotRowsReduceRankByOne(int count) {
    double[][] rows = new double[count][6];
    for (double[] row : rows) {
      row[inputs.nextIntInclusive(0, 5)] = 1;
    }
    Gaussian fitted = Gaussian.fit(Points.copyOf(rows));
    assertThat(fitted.covariance().rank()).isEqualTo(5);
    assertThat(Arrays.stream(fitted.logProb(rows)).sum()).isFinite();
  }

  @Test
  void singleRowGivesPointMass() {
    Points data = inputs.nextPoints(1, 3);
    for (var fit : WEIGHTED_FITS) {
      Gaussian fitted = fit.apply(data, new double[] {0.3});
      assertThat(fitted.mean()).isEqualTo(data.data());
      assertThat(fitted.covariance().rank()).isZero();
      assertThat(fitted.logProb(data)[0]).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-300, 1e307})
  void fitIsInvariantToWeightScale(double scale) {
    Points data = inputs.nextPoints(100, 3);
    double[] weights = inputs.nextPositiveVector(100);
    assertMoments(
        Gaussian.fit(data, scale(scale, weights)), computeMoments(data.toRows(), weights));
  }

  @Test
  void outlierWithZeroWeightHasNoEffect() {
    double[][] rows = inputs.nextNormals(40, 3);
    double[] weights = createVector(40, i -> i == 0 ? 0 : 1);
    Oracle expected = computeMoments(rows, weights);
    rows[0] = createFilledVector(3, 1e200);
    assertSameDistribution(Gaussian.fit(Points.copyOf(rows), weights), expected);
    assertSameDistribution(
        Gaussian.fitDiagonal(Points.copyOf(rows), weights), dropCorrelations(expected));
  }

  @Test
  void fitDiagonalDoesNotAllocateDenseMatrix() {
    Points data =
        Points.copyOf(
            new double[][] {createFilledVector(50_000, 1), createFilledVector(50_000, 5)});
    assertThat(Gaussian.fitDiagonal(data).covariance())
        .isEqualTo(Covariance.diagonal(createFilledVector(50_000, 4)));
  }

  @Test
  void invalidDataOrWeightThrowsWithRowIndex() {
    for (var fit : WEIGHTED_FITS) {
      for (double invalidValue : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
        Points data = inputs.nextPoints(50, 3);
        data.data()[37 * 3 + 1] = invalidValue;
        assertThatIllegalArgumentException()
            .isThrownBy(() -> fit.apply(data, createFilledVector(50, 1)))
            .withMessageContainingAll("37", "" + invalidValue);
      }
      for (double invalidValue : new double[] {-0.5, Double.NaN, Double.POSITIVE_INFINITY}) {
        assertThatIllegalArgumentException()
            .isThrownBy(() ->
                fit.apply(
                    inputs.nextPoints(50, 3), createVector(50, i -> i == 37 ? invalidValue : 1)))
            .withMessageContainingAll("weights", "37", "" + invalidValue);
      }
      assertThatIllegalArgumentException()
          .isThrownBy(() -> fit.apply(inputs.nextPoints(50, 3), new double[50]))
          .withMessageContaining("weights");
    }
  }

  private static Oracle computeMoments(double[][] rows, double[] weights) {
    double[] normalizedWeights = scale(1 / Arrays.stream(weights).sum(), weights);
    double[] mean = multiply(transpose(rows), normalizedWeights);
    return new Oracle(
        mean,
        computeGram(
            createMatrix(
                mean.length,
                rows.length,
                (j, i) -> Math.sqrt(normalizedWeights[i]) * (rows[i][j] - mean[j]))));
  }

  private static Oracle dropCorrelations(Oracle oracle) {
    return new Oracle(oracle.mean(), createDiagonalMatrix(extractDiagonal(oracle.covariance())));
  }
}
