package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Oracle;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("backend")
class RankOneUpdateTest {
  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES})
  void minusOuterMatchesDenseSubtraction(CovarianceFixture fixture) {
    double[] v = createVectorWithWhitenedNorm(fixture, 0.9);
    assertSameDistribution(
        new Gaussian(fixture.createMean(), fixture.createCovariance().minusOuter(v)),
        new Oracle(
            fixture.createMean(), subtract(fixture.getExpectedMatrix(), computeOuterProduct(v))));
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.TWO_SIZES})
  void failedMinusOuterThrowsAndDoesNotModifyReceiver(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    double[] v = createVectorWithWhitenedNorm(fixture, 1.001);
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(() -> gaussian.covariance().minusOuter(v));
    assertSameDistribution(gaussian, fixture.createOracle());
  }

  @Test
  void minusOuterWithSingularResultThrows() {
    assertThatExceptionOfType(NotPositiveDefiniteException.class)
        .isThrownBy(
            () -> Covariance.dense(scale(25, createIdentity(2))).minusOuter(new double[] {3, 4}));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SINGULAR)
  void plusOuterIncreasesSingularRankByOne(CovarianceFixture fixture) {
    CovarianceFixture updated = fixture.plusOuter(inputs.nextNormals(12));
    assertHasDensityOnItsSupport(updated.createGaussian(), updated.createOracle());
  }

  @Test
  void slidingWindowUpdatesDoNotAccumulateError() {
    CovarianceFixture initial = new CovarianceFixtures(1).createDense(20);
    double[][] rows = inputs.nextNormals(5000, 20);
    Covariance window = initial.createCovariance();
    for (int i = 0; i < rows.length + 30; i++) {
      window = i < rows.length ? window.plusOuter(rows[i]) : window;
      window = i >= 30 ? window.minusOuter(rows[i - 30]) : window;
    }
    assertClose(window.toMatrix(), initial.getExpectedMatrix(), 1e-10);
  }

  @Test
  void updatedFactorIsPositiveDefiniteWhenItsSquareIsNumericallySingular() {
    Covariance updated =
        Covariance.dense(scale(1e-20, createIdentity(2))).plusOuter(createFilledVector(2, 1));
    assertThat(updated.isPositiveDefinite()).isTrue();
    assertClose(updated.logDeterminant(), Math.log(2e-20));
  }

  private double[] createVectorWithWhitenedNorm(CovarianceFixture fixture, double norm) {
    double[] z = inputs.nextNormals(fixture.getDimension());
    return multiply(
        computeCholesky(fixture.getExpectedMatrix()), scale(norm / Math.sqrt(dot(z, z)), z));
  }
}
