package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.dot;
import static io.github.covary.testkit.Matrices.subtract;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class ToeplitzTest {
  private static final RandomKey KEY = RandomKey.of(3);

  private static Gaussian createCentered(double[] autocovariance) {
    return new Gaussian(
        new double[autocovariance.length], Covariance.fromAutocovariance(autocovariance));
  }

  private static Gaussian toDense(Gaussian gaussian) {
    return gaussian.withCovariance(Covariance.dense(gaussian.covarianceMatrix()));
  }

  private static double[] createSquaredExponential(int n, double lengthScale, double noise) {
    return createVector(
        n, k -> StrictMath.exp(-0.5 * k * k / lengthScale / lengthScale) + (k == 0 ? noise : 0));
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "16, 15", "17, 16", "50, 0", "50, 1", "81, 16", "81, 17", "131, 130"})
  void everyOperationMatchesDenseReference(int n, int order) {
    CovarianceContract.assertSatisfied(new CovarianceFixtures(n).createToeplitz(n, order));
  }

  /** The recursion takes these in several chunks of rows, and the last in parallel. */
  @ParameterizedTest
  @CsvSource({"1100, 5", "1100, 530", "1301, 1301"})
  void aLongSeriesHasTheDrawsAndSolvesOfItsDenseForm(int n, int range) {
    Gaussian series =
        createCentered(createVector(n, k -> Math.max(0, 1 / (1.0 + k) - 1.0 / range)));
    Gaussian dense = toDense(series);
    Points draws = series.sample(KEY, 5);
    double[] draw = draws.toRows()[0];
    assertClose(draws.data(), dense.sample(KEY, 5).data());
    assertClose(series.logProb(draws), dense.logProb(draws));
    assertClose(series.gradLogProb(draws).data(), dense.gradLogProb(draws).data());
    assertClose(series.covariance().multiply(draw), dense.covariance().multiply(draw));
    assertThat(series.sample(KEY)).isEqualTo(draw);
    assertThat(series.logProb(draw)).isEqualTo(series.logProb(draws)[0]);
    assertThat(series.gradLogProb(draw)).isEqualTo(series.gradLogProb(draws).toRows()[0]);
  }

  @Test
  void resultsHaveTheSameBitsOnOneThread() {
    Supplier<double[]> computeResult =
        () -> {
          Gaussian series = createCentered(createVector(4000, k -> 1 / (1.0 + k)));
          return series.gradLogProb(series.sample(KEY));
        };
    assertThat(computeResult.get()).isEqualTo(Parallelism.sequential().call(computeResult));
  }

  @Test
  void aShortMemorySeriesFollowsItsAutoregression() {
    int n = 100_000;
    Gaussian series = createCentered(createVector(n, k -> StrictMath.pow(0.6, k)));
    double[] z = new InputGenerator(1).nextNormals(n);
    double[] x = z.clone();
    Arrays.setAll(x, i -> i == 0 ? z[0] : 0.6 * x[i - 1] + 0.8 * z[i]);
    assertClose(series.covariance().unwhiten(z), x);
    assertClose(series.covariance().whiten(x), z);
    assertClose(series.covariance().logDeterminant(), (n - 1) * Math.log(0.64));
    assertClose(series.covariance().multiply(series.covariance().solve(x)), x);
  }

  /** The residual of a backward stable solve is at rounding level, whatever the condition. */
  @ParameterizedTest
  @ValueSource(doubles = {1e-3, 1e-7, 1e-11})
  void solvesAreBackwardStable(double noise) {
    int n = 400;
    double[] autocovariance = createSquaredExponential(n, 12, noise);
    Gaussian series = createCentered(autocovariance);
    double[] b = series.sample(KEY);
    double[] x = series.covariance().solve(b);
    double[] residual = subtract(toDense(series).covariance().multiply(x), b);
    double matrixNorm = 2 * Arrays.stream(autocovariance).sum();
    assertThat(Math.sqrt(dot(residual, residual) / dot(x, x)) / matrixNorm)
        .isLessThan(4 * Math.ulp(1.0));
    assertThat(series.entropy()).isCloseTo(toDense(series).entropy(), within(n * 1e-15 / noise));
  }

  @Test
  void tracesKeepTheirDigitsOnASmoothKernel() {
    Gaussian q = createCentered(createSquaredExponential(301, 9, 1e-4));
    Gaussian p = createCentered(createSquaredExponential(301, 12, 1e-5));
    assertThat(q.klDivergence(p) / toDense(q).klDivergence(toDense(p))).isCloseTo(1, within(1e-8));
    double[] x = p.sample(KEY);
    assertClose(
        p.parameterGradient(x).variance(), toDense(p).parameterGradient(x).variance(), 1e-5);
  }

  @Test
  void scalingNoiseSumsAndEquallySpacedMarginalsStayToeplitz() {
    Gaussian series = createCentered(new double[] {4, 2, 1, 0.5, 0.25});
    Covariance other = Covariance.fromAutocovariance(new double[] {2, -1, 0, 0, 0});
    assertThat(series.covariance().times(2).plusDiagonal(1).plus(other))
        .isEqualTo(Covariance.fromAutocovariance(new double[] {11, 3, 2, 1, 0.5}));
    assertThat(Covariance.diagonal(createFilledVector(5, 3)).plus(other))
        .isEqualTo(Covariance.fromAutocovariance(new double[] {5, -1, 0, 0, 0}));
    assertThat(series.marginal(4, 2, 0)).isEqualTo(createCentered(new double[] {4, 1, 0.25}));
    assertClose(
        series.marginal(0, 1, 3).covarianceMatrix(),
        toDense(series).marginal(0, 1, 3).covarianceMatrix());
  }

  @Test
  void aLargeKroneckerFactorKeepsItsStructureUnderNoise() {
    Covariance time = Covariance.fromAutocovariance(createSquaredExponential(520, 6, 0));
    Covariance outputs = Covariance.dense(new double[][] {{2, 1}, {1, 3}});
    Gaussian grid =
        new Gaussian(new double[1040], Covariance.kronecker(time, outputs).plusDiagonal(0.1));
    double[] x = grid.sample(KEY);
    assertClose(grid.logProb(x), toDense(grid).logProb(x));
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 5000})
  void aSmoothKernelWithoutNoiseIsSampledButHasNoDensity(int n) {
    Gaussian series = createCentered(createSquaredExponential(n, 8, 0));
    assertThat(series.logProb(series.sample(KEY))).isNaN();
    double[] z = new InputGenerator(1).nextNormals(n);
    double[] x = series.covariance().unwhiten(z);
    // Second differences have the variance 3 / 8⁴, where independent values would have 6.
    double[] curvature = createVector(n - 2, i -> x[i] - 2 * x[i + 1] + x[i + 2]);
    assertThat(dot(curvature, curvature) / n).isBetween(1e-4, 2e-3);
  }

  @Test
  void aSinusoidHasRankTwo() {
    Covariance periodic =
        Covariance.fromAutocovariance(createVector(90, k -> StrictMath.cos(0.3 * k)));
    assertThat(periodic.isPositiveDefinite()).isFalse();
    assertThat(periodic.rank()).isEqualTo(2);
  }

  @Test
  void anInvalidAutocovarianceIsReportedAtItsLag() {
    Covariance indefinite = Covariance.fromAutocovariance(new double[] {1, 0.9, 0.1, 0});
    assertThat(indefinite.logDeterminant()).isNaN();
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> indefinite.unwhiten(new double[4]))
        .withMessageContainingAll("indefinite", "index 2", "plusDiagonal");
    for (double entry : new double[] {Double.NaN, Double.POSITIVE_INFINITY, -3}) {
      assertThat(Covariance.fromAutocovariance(new double[] {1, 0, entry}).logDeterminant())
          .isNaN();
      assertThat(Covariance.fromAutocovariance(new double[] {entry, 0}).logDeterminant()).isNaN();
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromAutocovariance(new double[0]))
        .withMessageContaining("autocovariance");
  }
}
