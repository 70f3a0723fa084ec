package io.github.covary.chain;

import static org.assertj.core.api.Assertions.fail;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.chain.OracleGaussian.ErrorBound;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kalman filters on three coordinates whose sum is 30, against a double-double recursion. */
@Tag("backend")
class LongFilterTest {
  private static final int STEP_COUNT = 100_000;
  private static final double SUM = 30;
  private static final double[] PLAIN_UNITS = {1, 1, 1};
  private static final double[] MIXED_UNITS = {1e-6, 0x1p7, 1e5};
  private static final double[] SCALAR_UNIT = {1};
  private static final PreciseMatrix SUM_ROW = PreciseMatrix.fromDoubles(1, 3, (_, _) -> 1);

  /** Transitions that conserve the sum, by the tenths that each coordinate passes to the next. */
  enum Dynamics {
    NONE(0),
    MIXING(3),
    PERMUTATION(10);

    private final int tenths;

    Dynamics(int tenths) {
      this.tenths = tenths;
    }

    PreciseMatrix createTransition() {
      return PreciseMatrix.build(
          3,
          3,
          (i, j) ->
              DoubleDouble.of(i == j ? 10 - tenths : i == (j + 1) % 3 ? tenths : 0)
                  .dividedBy(DoubleDouble.of(10)));
    }
  }

  enum ProcessNoise {
    NONE(0, 0),
    CONSERVING(2, -1),
    FULL_RANK(2, 1);

    private final int variance;
    private final int covariance;

    ProcessNoise(int variance, int covariance) {
      this.variance = variance;
      this.covariance = covariance;
    }

    PreciseMatrix createMatrix() {
      return PreciseMatrix.fromDoubles(3, 3, (i, j) -> i == j ? variance : covariance);
    }
  }

  private PreciseMatrix mean = PreciseMatrix.fromDoubles(3, 1, (_, _) -> SUM / 3);
  private PreciseMatrix covariance = ProcessNoise.CONSERVING.createMatrix();

  @ParameterizedTest(
      name = "dynamics {0}, process noise {1}, constraint imposed {2}, mixed units {3}")
  @CsvSource({
    "NONE, NONE, true, false",
    "NONE, NONE, true, true",
    "PERMUTATION, NONE, true, true",
    "NONE, CONSERVING, true, true",
    "MIXING, CONSERVING, true, false",
    "MIXING, CONSERVING, true, true",
    "MIXING, FULL_RANK, true, true",
    "NONE, NONE, false, true",
    "PERMUTATION, NONE, false, true",
    "MIXING, CONSERVING, false, false",
    "MIXING, CONSERVING, false, true"
  })
  void filterKeepsRankMomentsAndDensity(
      Dynamics dynamics,
      ProcessNoise processNoise,
      boolean imposesConstraint,
      boolean usesMixedUnits) {
    double[] units = usesMixedUnits ? MIXED_UNITS : PLAIN_UNITS;
    PreciseMatrix transition = dynamics.createTransition();
    PreciseMatrix noise = processNoise.createMatrix();
    double[][] roundedTransition = transition.roundMap(units, units);
    double[][] roundedSumRow = SUM_ROW.roundMap(SCALAR_UNIT, units);
    Covariance roundedNoise = Covariance.semidefinite(noise.roundCovariance(units));
    var actual =
        new Gaussian(
            mean.roundVector(units), Covariance.semidefinite(covariance.roundCovariance(units)));
    var comparison = new Comparison(new RandomInputs(1), new ChainReport());
    for (int step = 1; step <= STEP_COUNT; step++) {
      try {
        if (dynamics != Dynamics.NONE) {
          actual = actual.transform(roundedTransition);
          mean = transition.times(mean);
          covariance = transition.times(covariance).times(transition.transpose());
        }
        if (processNoise != ProcessNoise.NONE) {
          actual = actual.plus(roundedNoise);
          covariance = covariance.plus(noise);
        }
        if (imposesConstraint) {
          actual =
              actual
                  .observe(roundedSumRow, new double[] {SUM}, Covariance.isotropic(1, 0))
                  .posterior();
        }
        if (processNoise == ProcessNoise.FULL_RANK) { // Otherwise the constraint is implied.
          updateExpectedMoments(SUM_ROW, SUM, 0);
        }
        int[] index = {step / 2 % 3};
        double unit = units[index[0]];
        double y = SUM / 3 + StrictMath.sin(step);
        actual =
            actual
                .observe(index, new double[] {y * unit}, Covariance.isotropic(1, unit * unit))
                .posterior();
        updateExpectedMoments(PreciseMatrix.createSelection(index, 3), y, 1);
        checkStep(step, actual, units, comparison);
      } catch (RuntimeException thrown) {
        fail("step " + step + ": " + thrown.getMessage(), thrown);
      }
    }
  }

  private void updateExpectedMoments(PreciseMatrix row, double y, double noiseVariance) {
    PreciseMatrix cross = covariance.times(row.transpose());
    DoubleDouble variance = row.times(cross).getEntry(0, 0).plus(DoubleDouble.of(noiseVariance));
    DoubleDouble innovation = DoubleDouble.of(y).minus(row.times(mean).getEntry(0, 0));
    var gain = PreciseMatrix.build(3, 1, (i, _) -> cross.getEntry(i, 0).dividedBy(variance));
    mean = mean.plus(PreciseMatrix.build(3, 1, (i, _) -> gain.getEntry(i, 0).times(innovation)));
    covariance = covariance.minus(gain.times(cross.transpose()));
  }

  /** Checks the rank and the support at every step, and every other result at intervals. */
  private void checkStep(int step, Gaussian actual, double[] units, Comparison comparison) {
    int rank = actual.covariance().rank();
    double logProb = actual.logProb(mean.roundVector(units));
    if (rank != 2 || !Double.isFinite(logProb)) {
      throw new CheckFailure(
          "support",
          "rank and logProb of the exact mean",
          "2 and finite",
          rank + " and " + logProb);
    }
    if (step <= 100 || step % 1000 == 0) {
      // Each step is well conditioned, and adds at most one rounding of the covariance and the
      // mean.
      var bound = new ErrorBound(step, 0, step * OracleGaussian.EPSILON * mean.computeMaxAbs());
      comparison.checkState(
          new ChainState(
              actual,
              OracleGaussian.fromMoments(mean, covariance, bound),
              units,
              DensityRule.DEFINED));
    }
  }
}
