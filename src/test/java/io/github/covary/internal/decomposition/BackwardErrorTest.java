package io.github.covary.internal.decomposition;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Componentwise error bounds of the dense algorithms, for n ≤ 70 and at each block boundary. */
@Tag("backend")
class BackwardErrorTest {
  static IntStream createSizes() {
    return IntStream.concat(
        IntStream.rangeClosed(1, 70),
        IntStream.of(80, 96, 128, 192, 256, 512).flatMap(n -> IntStream.of(n - 1, n, n + 1)));
  }

  @ParameterizedTest
  @MethodSource("createSizes")
  void choleskySolvesAndProductsSatisfyComponentwiseErrorBounds(int n) {
    InputGenerator inputs = new InputGenerator(n);
    double[][] a =
        rescaleCovariance(
            inputs.nextPowersOfTwo(n, 20), inputs.nextPositiveDefiniteMatrix(n, 1e-6));
    Covariance covariance = Covariance.dense(a);
    double[][] lower = covariance.cholesky();
    double[][] upper = transpose(lower);
    double[][] factorMagnitude = computeGram(abs(lower));
    // n roundings of half an ulp each in the library and in the oracle, and a few for reciprocals.
    double gamma = (n + 4) * Math.ulp(1.0);

    assertThat(lower).isDeepEqualTo(createMatrix(n, n, (i, j) -> j > i ? 0 : lower[i][j]));
    assertComponentwiseError(computeGram(lower), a, gamma, factorMagnitude);

    double[][] x = inputs.nextNormals(18, n);
    double[][] z = applyToRows(x, covariance::whiten, covariance::whiten);
    assertComponentwiseError(multiply(z, upper), x, gamma, multiply(abs(z), abs(upper)));

    double[][] unwhitened = applyToRows(x, covariance::unwhiten, covariance::unwhiten);
    assertComponentwiseError(unwhitened, multiply(x, upper), gamma, multiply(abs(x), abs(upper)));

    double[][] solved = applyToRows(x, covariance::solve, covariance::solve);
    assertComponentwiseError(
        multiply(solved, a), x, 3 * gamma, multiply(abs(solved), factorMagnitude));

    double[][] multiplied = applyToRows(x, covariance::multiply, covariance::multiply);
    assertComponentwiseError(multiplied, multiply(x, a), gamma, multiply(abs(x), abs(a)));
  }

  @ParameterizedTest
  @MethodSource("createSizes")
  void densityDivergenceAndDrawsMatchOracle(int n) {
    InputGenerator inputs = new InputGenerator(n);
    Oracle q = new Oracle(inputs.nextNormals(n), inputs.nextPositiveDefiniteMatrix(n));
    Oracle p = new Oracle(inputs.nextNormals(n), inputs.nextPositiveDefiniteMatrix(n));
    Gaussian gaussian = Gaussian.of(p.mean(), p.covariance());
    double[][] x = inputs.nextNormals(17, n);

    assertClose(gaussian.entropy(), p.entropy());
    assertClose(gaussian.logProb(x[0]), p.logProb(x[0]));
    assertClose(
        gaussian.mahalanobisSquared(Points.copyOf(x)),
        createVector(17, i -> p.mahalanobisSquared(x[i])));
    assertClose(Gaussian.of(q.mean(), q.covariance()).klDivergence(gaussian), q.klDivergence(p));

    RandomKey key = RandomKey.of(n);
    double[][] noise = Gaussian.standard(n).sample(key, 17).toRows();
    double[][] offsets = multiply(noise, transpose(computeCholesky(p.covariance())));
    assertClose(
        gaussian.sample(key, 17).toRows(),
        createMatrix(17, n, (i, j) -> p.mean()[j] + offsets[i][j]));
  }

  @ParameterizedTest
  @MethodSource("createSizes")
  void batchedLogProbMatchesOracleForEveryPointCount(int count) {
    for (int n : new int[] {1, 2, 3, 4, 5, 8, 17}) {
      InputGenerator inputs = new InputGenerator(n);
      Oracle oracle = new Oracle(inputs.nextNormals(n), inputs.nextPositiveDefiniteMatrix(n));
      Gaussian gaussian = Gaussian.of(oracle.mean(), oracle.covariance());
      double[][] x = inputs.nextNormals(count, n);
      double[] expected = createVector(count, i -> oracle.logProb(x[i]));
      assertClose(gaussian.logProb(x), expected);
      assertClose(gaussian.logProb(Points.copyOf(x)), expected);
    }
  }

  /** Applies {@code single} to the last row of x, and {@code batched} to the other rows. */
  private static double[][] applyToRows(
      double[][] x, UnaryOperator<Points> batched, UnaryOperator<double[]> single) {
    double[][] results = batched.apply(Points.copyOf(x)).toRows();
    results[x.length - 1] = single.apply(x[x.length - 1]);
    return results;
  }

  private static void assertComponentwiseError(
      double[][] actual, double[][] expected, double gamma, double[][] magnitude) {
    double maxResidual = 0;
    for (int i = 0; i < expected.length; i++) {
      for (int j = 0; j < expected[i].length; j++) {
        maxResidual =
            Math.max(maxResidual, Math.abs(actual[i][j] - expected[i][j]) / magnitude[i][j]);
      }
    }
    assertThat(maxResidual).as("maximum scaled residual").isBetween(0.0, gamma);
  }
}
