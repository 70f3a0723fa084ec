package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** Compares each operation of a positive definite structure with its dense reference matrix. */
final class CovarianceContract {
  private CovarianceContract() {}

  static void assertSatisfied(CovarianceFixture fixture) {
    assertMomentsAndFactor(fixture);
    for (int count : new int[] {0, 1, 7, 37}) {
      assertDensities(fixture, count);
      assertOperators(fixture, count);
    }
  }

  private static void assertMomentsAndFactor(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    Covariance covariance = gaussian.covariance();
    double[][] expectedMatrix = fixture.getExpectedMatrix();
    int n = expectedMatrix.length;

    assertSameDistribution(gaussian, fixture.createOracle());
    assertThat(gaussian.dimension()).isEqualTo(n);
    assertThat(covariance.rank()).isEqualTo(n);
    assertThat(covariance.isPositiveDefinite()).isTrue();
    assertThat(gaussian.median()).isEqualTo(fixture.createMean()).isEqualTo(gaussian.mode());
    assertClose(gaussian.stddev(), createVector(n, i -> Math.sqrt(expectedMatrix[i][i])));
    assertClose(gaussian.entropy(), fixture.createOracle().entropy());
    assertClose(covariance.logDeterminant(), computeLogDeterminant(expectedMatrix));
    assertClose(covariance.cholesky(), computeCholesky(expectedMatrix));
  }

  private static void assertDensities(CovarianceFixture fixture, int count) {
    Gaussian gaussian = fixture.createGaussian();
    Oracle oracle = fixture.createOracle();
    Points points = new InputGenerator(count).nextPoints(count, fixture.getDimension());
    double[][] rows = points.toRows();
    double[] logProbs = Arrays.stream(rows).mapToDouble(oracle::logProb).toArray();
    double[] distances = Arrays.stream(rows).mapToDouble(oracle::mahalanobisSquared).toArray();
    double[] out = createFilledVector(count, Double.NaN);

    gaussian.logProbInto(points, out);
    assertClose(out, logProbs);
    assertClose(gaussian.logProb(points), logProbs);
    assertClose(gaussian.logProb(rows), logProbs);
    assertClose(createVector(count, i -> gaussian.logProb(rows[i])), logProbs);
    assertClose(gaussian.mahalanobisSquared(points), distances);
    assertClose(createVector(count, i -> gaussian.mahalanobisSquared(rows[i])), distances);
    assertOperatorMatches(
        points, gaussian::gradLogProb, gaussian::gradLogProb, oracle::gradLogProb);
  }

  private static void assertOperators(CovarianceFixture fixture, int count) {
    Covariance covariance = fixture.createCovariance();
    double[][] precision = invert(fixture.getExpectedMatrix());
    double[][] factor = computeFactorMatrix(covariance);
    double[][] inverseFactor = multiply(transpose(factor), precision);
    Points points = new InputGenerator(count).nextPoints(count, fixture.getDimension());

    assertClose(computeGram(factor), fixture.getExpectedMatrix());
    assertOperatorMatches(
        points, covariance::unwhiten, covariance::unwhiten, x -> multiply(factor, x));
    assertOperatorMatches(
        points, covariance::whiten, covariance::whiten, x -> multiply(inverseFactor, x));
    assertOperatorMatches(
        points, covariance::solve, covariance::solve, x -> multiply(precision, x));
    assertOperatorMatches(
        points,
        covariance::multiply,
        covariance::multiply,
        x -> multiply(fixture.getExpectedMatrix(), x));
  }

  /** Returns the matrix that {@code unwhiten} applies. */
  static double[][] computeFactorMatrix(Covariance covariance) {
    return transpose(
        covariance.unwhiten(Points.copyOf(createIdentity(covariance.dimension()))).toRows());
  }

  static void assertOperatorMatches(
      Points points,
      UnaryOperator<Points> batched,
      UnaryOperator<double[]> single,
      UnaryOperator<double[]> oracle) {
    double[] expected = mapRows(points, oracle);
    assertClose(batched.apply(points).data(), expected);
    assertClose(mapRows(points, single), expected);
  }

  private static double[] mapRows(Points points, UnaryOperator<double[]> map) {
    return flatten(Arrays.stream(points.toRows()).map(map).toArray(double[][]::new));
  }
}
