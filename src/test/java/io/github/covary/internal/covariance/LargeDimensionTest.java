package io.github.covary.internal.covariance;

import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dimensions at which reductions are chunked, and too large for a dense reference matrix. */
@Tag("backend")
class LargeDimensionTest {
  private final InputGenerator inputs = new InputGenerator(11);

  @ParameterizedTest
  @ValueSource(ints = {0, 5, 18})
  void lowRankLogDeterminantSatisfiesDeterminantLemma(int k) {
    int n = 2111;
    double[][] w = inputs.nextNormals(n, k);
    double[] d = inputs.nextPositiveVector(n);
    double[][] capacitance =
        Matrices.createMatrix(
            k,
            k,
            (a, b) ->
                (a == b ? 1 : 0)
                    + Arrays.stream(Matrices.createVector(n, i -> w[i][a] * w[i][b] / d[i])).sum());
    assertClose(
        Covariance.lowRankPlusDiagonal(w, d).logDeterminant(),
        Arrays.stream(d).map(Math::log).sum()
            + (k == 0 ? 0 : Matrices.computeLogDeterminant(capacitance)));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5, 18})
  void lowRankDivergenceMatchesGenericAlgorithm(int k) {
    Gaussian q = createLowRankGaussian(1111, 19);
    Gaussian p = createLowRankGaussian(1111, k);
    assertClose(q.klDivergence(p), wrapInBlockDiagonal(q).klDivergence(p));
    assertClose(p.klDivergence(q), wrapInBlockDiagonal(p).klDivergence(q));
  }

  @Test
  void diagonalDivergenceEqualsSumOverCoordinates() {
    int n = 130_003;
    double[] shift = inputs.nextNormals(n);
    double[] q = inputs.nextPositiveVector(n);
    double[] p = inputs.nextPositiveVector(n);
    double[] terms =
        Matrices.createVector(
            n, i -> (q[i] + shift[i] * shift[i]) / p[i] - 1 - Math.log(q[i] / p[i]));
    assertClose(
        new Gaussian(shift, Covariance.diagonal(q))
            .klDivergence(new Gaussian(new double[n], Covariance.diagonal(p))),
        Arrays.stream(terms).sum() / 2);
  }

  @Test
  void shiftedKroneckerSolveInvertsMultiplyWithParallelEigensolver() {
    Covariance grid =
        Covariance.kronecker(
                Covariance.dense(inputs.nextPositiveDefiniteMatrix(70)),
                Covariance.dense(inputs.nextPositiveDefiniteMatrix(130)))
            .plusDiagonal(0.5);
    double[] x = inputs.nextNormals(grid.dimension());
    assertThat(grid.isPositiveDefinite()).isTrue();
    assertClose(grid.solve(grid.multiply(x)), x);
  }

  private Gaussian createLowRankGaussian(int n, int k) {
    return new Gaussian(
        inputs.nextNormals(n),
        Covariance.lowRankPlusDiagonal(inputs.nextNormals(n, k), inputs.nextPositiveVector(n)));
  }

  /** Returns the same distribution in a structure that has no specialized KL with low rank. */
  private static Gaussian wrapInBlockDiagonal(Gaussian gaussian) {
    return gaussian.withCovariance(Covariance.blockDiagonal(gaussian.covariance()));
  }
}
