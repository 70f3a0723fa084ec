package io.github.covary.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import org.junit.jupiter.api.Test;

/** The oracle against values computed by hand, and the comparison against perturbed results. */
class OracleGaussianTest {
  private static final double[] PLAIN_UNITS = {1, 1, 1};

  private static PreciseMatrix createMatrix(int columnCount, double... entries) {
    return PreciseMatrix.fromDoubles(
        entries.length / columnCount, columnCount, (i, j) -> entries[i * columnCount + j]);
  }

  private static OracleGaussian observeCoordinate(
      OracleGaussian prior, int index, double y, double variance) {
    var h = PreciseMatrix.createSelection(new int[] {index}, prior.getDimension());
    var noise = OracleGaussian.createCentered(createMatrix(1, variance));
    return prior.observe(h, prior.transform(h).plus(noise), createMatrix(1, y));
  }

  @Test
  void arithmeticKeepsTwiceTheDigitsOfADouble() {
    // 1/3 = fl(1/3) + 2⁻⁵⁴/3, and √2 = 1.41421356237309504880168872420969808.
    assertThat(DoubleDouble.ONE.dividedBy(DoubleDouble.of(3)).low())
        .isCloseTo(0x1p-54 / 3, within(1e-32));
    assertThat(DoubleDouble.of(2).sqrt().low()).isCloseTo(-9.667293313452913e-17, within(1e-31));
  }

  @Test
  void repeatedExactObservationGivesTheSchurComplement() {
    var prior = OracleGaussian.createCentered(createMatrix(3, 4, 1, 1, 1, 6, 1, 1, 1, 7));
    OracleGaussian twice = observeCoordinate(observeCoordinate(prior, 1, 1, 0), 1, 1, 0);
    assertThat(twice.getRank()).isEqualTo(2);
    assertThat(twice.covariance.roundBand(0, PLAIN_UNITS)).containsExactly(23 / 6.0, 0, 41 / 6.0);
    assertThat(twice.mean.roundVector(PLAIN_UNITS)).containsExactly(1 / 6.0, 1, 1 / 6.0);
  }

  @Test
  void logProbUsesTheRankAndThePseudoDeterminant() {
    var prior = OracleGaussian.createCentered(createMatrix(3, 2, 1, 1, 1, 2, 1, 1, 1, 2));
    OracleGaussian posterior = observeCoordinate(observeCoordinate(prior, 2, 1, 0), 0, 1, 1);
    Estimate logProb =
        posterior.computeLogProb(
            createMatrix(1, 2, 3, 1), PseudoDeterminant.computeLog(posterior, PLAIN_UNITS));
    assertThat(logProb.value())
        .isCloseTo(-2.7 - Math.log(2 * Math.PI) - 0.5 * Math.log(0.8), within(1e-14));
  }

  @Test
  void pseudoDeterminantInMixedUnitsIsTheSumOfSquaredMinors() {
    // The 2 × 2 minors of this root are 1 (rows 0, 1), 2 (rows 0, 2) and −3 (rows 1, 2).
    var oracle = OracleGaussian.createCentered(createMatrix(2, 1, 0, 0, 1, 3, 2).computeGram());
    assertThat(PseudoDeterminant.computeLog(oracle, new double[] {1e-6, 1e6, 1e-5}).value())
        .isCloseTo(Math.log(1 + 4e-22 + 900), within(1e-13));
  }

  @Test
  void weightedFitToDependentColumnsHasRankOne() {
    var fit =
        OracleGaussian.fitColumns(
            createMatrix(3, 0, 3, 9, 0, 6, 5, 7, 7, 1), new double[] {2, 1, 0}, false);
    assertThat(fit.getRank()).isEqualTo(1);
    assertThat(fit.mean.roundVector(PLAIN_UNITS)).containsExactly(1, 2, 7);
    assertThat(fit.covariance.roundBand(0, PLAIN_UNITS)).containsExactly(2, 8, 0);
  }

  @Test
  void illConditionedProblemEndsTheChain() {
    assertThatThrownBy(() -> OracleGaussian.createCentered(createMatrix(2, 1, 1, 1, 1 + 1e-12)))
        .isInstanceOf(IllConditionedException.class);
  }

  @Test
  void comparisonDetectsARelativeErrorOf1eMinus12() {
    var oracle = OracleGaussian.createCentered(createMatrix(2, 2, 1, 1, 2));
    double[] units = {1e-6, 1e6};
    var correct = Gaussian.of(new double[2], oracle.covariance.roundCovariance(units));
    Gaussian perturbed = correct.withCovariance(correct.covariance().times(1 + 1e-12));
    var comparison = new Comparison(new RandomInputs(1), new ChainReport());
    comparison.checkState(new ChainState(correct, oracle, units, DensityRule.DEFINED));
    assertThatThrownBy(() ->
            comparison.checkState(new ChainState(perturbed, oracle, units, DensityRule.DEFINED)))
        .isInstanceOf(CheckFailure.class)
        .hasMessageContaining("covarianceMatrix");
  }
}
