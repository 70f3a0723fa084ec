package io.github.covary.internal.special;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncompleteFunctionsTest {
  /**
   * A tail's tolerance is a multiple of its condition number, which is about |log p| + √(rank |log
   * p|).
   */
  @ParameterizedTest
  @CsvFileSource(resources = "/io/github/covary/reference/tail-probabilities.csv")
  void matchesHighPrecisionValue(String kind, int rank, long rowCount, double x, double expected) {
    double scale = rowCount + 1.0;
    double actual =
        switch (kind) {
          case "chiSquare" -> new IncompleteGamma(0.5 * rank).computeUpper(0.5 * x);
          case "quantile" -> 2 * new IncompleteGamma(0.5 * rank).invertLower(x);
          default ->
              new IncompleteBeta(0.5 * (rowCount - rank), 0.5 * rank)
                  .compute(scale / (scale + x), x / (scale + x));
        };
    double logTail = 1 - Math.log(expected);
    double tolerance =
        kind.equals("quantile") ? 2e-14 : 1e-14 + 1e-15 * (logTail + Math.sqrt(rank * logTail));
    assertThat(actual).isCloseTo(expected, within(tolerance * expected));
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.MIN_VALUE, 1e-300, 1e-100, 1e-9, 0.5, 0.51, 1 - 0x1p-53})
  void quantileHoldsInBothFarTails(double p) {
    double exponential = -Math.log1p(-p);
    assertThat(new IncompleteGamma(1).invertLower(p))
        .isCloseTo(exponential, within(3e-13 * exponential));
    for (double a : new double[] {0.5, 1.5, 40, 1e9}) {
      IncompleteGamma gamma = new IncompleteGamma(a);
      assertThat(gamma.computeUpper(gamma.invertLower(p)))
          .isCloseTo(1 - p, within(1e-10 * (1 - p)));
    }
  }

  @Test
  void endpointsGiveZeroAndOne() {
    for (double a : new double[] {0.5, 1, 1.5, 1e9}) {
      IncompleteGamma gamma = new IncompleteGamma(a);
      assertThat(gamma.computeUpper(0)).isOne();
      assertThat(gamma.computeUpper(Double.MAX_VALUE)).isZero();
      assertThat(gamma.computeUpper(Double.POSITIVE_INFINITY)).isZero();
      assertThat(gamma.computeUpper(Double.NaN)).isNaN();
      for (double b : new double[] {0.5, 3, 1e9, 4e18}) {
        assertThat(new IncompleteBeta(b, a).compute(0, 1)).isZero();
        assertThat(new IncompleteBeta(b, a).compute(1, 0)).isOne();
      }
    }
  }

  /** The continued fraction converges most slowly at the mean. */
  @ParameterizedTest
  @ValueSource(doubles = {0.5, 10.5, 0x1p30})
  void symmetricBetaHasMedianOneHalf(double a) {
    assertThat(new IncompleteBeta(a, a).compute(0.5, 0.5)).isCloseTo(0.5, within(1e-12));
  }
}
