package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.KernelMatrices;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A noisy Kronecker product is as accurate as a dense Cholesky factor, in any units. */
@Tag("backend")
class GradedKroneckerTest {
  private static final int TRIAL_COUNT = Integer.getInteger("trials", 60);

  enum FactorKind {
    DENSE,
    CHOLESKY,
    PRECISION,
    SINGULAR,
    SMOOTH,
    NESTED;

    Covariance create(InputGenerator inputs, int n, int maxExponent) {
      double[] units =
          createVector(n, _ -> Math.pow(10, inputs.nextIntInclusive(-maxExponent, maxExponent)));
      double[][] regular = rescaleCovariance(units, inputs.nextPositiveDefiniteMatrix(n));
      return switch (this) {
        case DENSE -> Covariance.dense(regular);
        case CHOLESKY -> Covariance.fromCholesky(computeCholesky(regular));
        case PRECISION -> Covariance.fromPrecision(regular);
        case SINGULAR ->
            Covariance.semidefinite(
                rescaleCovariance(
                    units, computeGram(inputs.nextNormals(n, inputs.nextIntInclusive(1, n - 1)))));
        case SMOOTH ->
            Covariance.dense(
                rescaleCovariance(
                    units, KernelMatrices.createRbfMatrix(KernelMatrices.createGrid(0, 1, n), 2)));
        case NESTED ->
            Covariance.kronecker(
                DENSE.create(inputs, 2, maxExponent / 2),
                DENSE.create(inputs, n / 2 + 1, maxExponent / 2));
      };
    }
  }

  @Test
  void logDeterminantIsAccurateForUnsortedScales() {
    double[] units = {1e6, 1e-6, 1e6, 1e3, 1e3};
    double[][] graded =
        rescaleCovariance(units, createMatrix(5, 5, (i, j) -> Math.pow(0.5, Math.abs(i - j))));
    assertThat(computeLogDeterminant(graded, 1e-12)).isCloseTo(110.1842863901234, within(1e-12));
  }

  @Test
  void logDeterminantIsAccurateForScalesWiderThanDoublePrecision() {
    double[][] graded =
        rescaleCovariance(
            new double[] {1, 1e10, 1e20}, createMatrix(3, 3, (i, j) -> i == j ? 1 : 0.5));
    assertThat(computeLogDeterminant(graded, 1)).isCloseTo(276.7564982619139, within(1e-12));
  }

  private static double computeLogDeterminant(double[][] left, double noise) {
    return Covariance.kronecker(Covariance.dense(left), Covariance.isotropic(2, 1))
        .plusDiagonal(noise)
        .logDeterminant();
  }

  @ParameterizedTest
  @EnumSource
  void densitiesAndDrawsMatchBigDecimal(FactorKind kind) {
    InputGenerator inputs = new InputGenerator(kind.name().hashCode());
    for (int trial = 0, checkedCount = 0; checkedCount < TRIAL_COUNT; trial++) {
      int maxExponent = new int[] {1, 3, 8, 20}[trial % 4];
      Covariance a = kind.create(inputs, inputs.nextIntInclusive(2, 9), maxExponent);
      Covariance b =
          FactorKind.values()[inputs.nextIntInclusive(0, 4)].create(
              inputs, inputs.nextIntInclusive(2, 3), trial % 3 * 4);
      Covariance left = trial % 5 < 3 ? a : b;
      Covariance right = trial % 5 < 3 ? b : a;
      double noise = Math.pow(10, inputs.nextIntInclusive(-2 * maxExponent, 2 * maxExponent));
      Covariance sum = Covariance.kronecker(left, right).plusDiagonal(noise);
      DecimalLdl oracle = new DecimalLdl(left.toMatrix(), right.toMatrix(), noise);
      Covariance dense = Covariance.dense(sum.toMatrix());
      if (oracle.computeMinRelativePivot(sum.variance()) < 1e-8 || !dense.isPositiveDefinite()) {
        continue;
      }
      checkedCount++;
      int n = sum.dimension();
      // The trace of the inverse correlation matrix, which scales a dense factorization's error.
      double[] precision =
          extractDiagonal(
              new Gaussian(new double[n], dense).parameterGradient(new double[n]).covariance());
      double tolerance = 1e-11 - 1e-13 * dot(precision, sum.variance());
      double[] z = inputs.nextNormals(n);
      double[] x = dense.unwhiten(z);

      assertThat(sum.logDeterminant())
          .as("log-determinant of trial %d", trial)
          .isCloseTo(oracle.computeLogDeterminant(), within(tolerance));
      assertThat(new Gaussian(new double[n], sum).mahalanobisSquared(x))
          .as("distance of trial %d", trial)
          .isCloseTo(oracle.computeMahalanobisSquared(x), within(tolerance * dot(z, z)));
      assertThat(oracle.computeMahalanobisSquared(sum.unwhiten(z)))
          .as("draw of trial %d", trial)
          .isCloseTo(dot(z, z), within(tolerance * dot(z, z)));
    }
  }

  @Test
  void largeGradedSmoothKernelMatchesDense() {
    int n = 120;
    double[] units = createVector(n, i -> Math.pow(10, -(i * 37 % n) / 10.0));
    double[][] kernel =
        rescaleCovariance(
            units, KernelMatrices.createRbfMatrix(KernelMatrices.createGrid(0, 1, n), 0.02));
    Covariance sum =
        Covariance.kronecker(Covariance.dense(kernel), Covariance.isotropic(1, 1))
            .plusDiagonal(1e-12);
    Gaussian dense = Gaussian.of(new double[n], sum.toMatrix());
    double[] x = dense.sample(RandomKey.of(1));
    assertThat(dense.withCovariance(sum).logProb(x)).isCloseTo(dense.logProb(x), within(1e-9));
  }

  @Test
  void drawsDoNotDependOnEarlierNoiseLevels() {
    double[][] graded =
        rescaleCovariance(
            new double[] {1, 1e3, 1e-3}, new InputGenerator(1).nextPositiveDefiniteMatrix(3));
    double[] z = new InputGenerator(2).nextNormals(6);
    Covariance shared = Covariance.kronecker(Covariance.dense(graded), Covariance.isotropic(2, 1));
    for (double noise : new double[] {1e6, 1e-6, 1e6}) {
      Covariance fresh = Covariance.kronecker(Covariance.dense(graded), Covariance.isotropic(2, 1));
      assertThat(Arrays.toString(shared.plusDiagonal(noise).unwhiten(z)))
          .isEqualTo(Arrays.toString(fresh.plusDiagonal(noise).unwhiten(z)));
    }
  }
}
