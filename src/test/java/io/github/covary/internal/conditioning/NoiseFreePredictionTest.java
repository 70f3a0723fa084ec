package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.KernelMatrices.createGrid;
import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Gaussian;
import io.github.covary.Marginals;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Predictions of sin(x) whose variance cancels to rounding level. */
@Tag("backend")
class NoiseFreePredictionTest {
  private static final Kernel ROUGH = new Kernel(lag -> StrictMath.exp(-Math.abs(lag)));
  private static final Kernel SMOOTH = new Kernel(lag -> StrictMath.exp(-lag * lag / 2));

  private record Kernel(DoubleUnaryOperator function) {
    double[][] computeMatrix(double[] rows, double[] columns) {
      return createMatrix(
          rows.length, columns.length, (i, j) -> function.applyAsDouble(rows[i] - columns[j]));
    }

    Gaussian createPrior(double[] x) {
      return Gaussian.of(new double[x.length], computeMatrix(x, x));
    }

    Predictor createPredictor(double[] x) {
      return createPrior(x).createPredictor(computeSines(x));
    }

    Gaussian predictJoint(Predictor predictor, double[] x, double[] test) {
      return predictor.predictJoint(Points.copyOf(computeMatrix(test, x)), createPrior(test));
    }

    Marginals predictMarginals(Predictor predictor, double[] x, double[] test) {
      return predictor.predictMarginals(
          Points.copyOf(computeMatrix(test, x)),
          new double[test.length],
          createFilledVector(test.length, function.applyAsDouble(0)));
    }
  }

  private static double[] computeSines(double[] x) {
    return createVector(x.length, i -> StrictMath.sin(x[i]));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-100, 1, 3, 1e100})
  void jointAtTrainingInputsHasExactlyZeroVarianceInAnyUnits(double unit) {
    Kernel kernel = new Kernel(lag -> unit * unit * ROUGH.function.applyAsDouble(lag));
    double[] x = createGrid(0, 5, 21);
    double[] y = scale(unit, computeSines(x));
    Predictor predictor = kernel.createPrior(x).createPredictor(y);
    Gaussian atTraining = kernel.predictJoint(predictor, x, x);
    Gaussian interleaved = kernel.predictJoint(predictor, x, createGrid(0, 5, 41));

    assertThat(atTraining.variance()).containsOnly(0);
    assertClose(scale(1 / unit, atTraining.sample(RandomKey.of(1))), computeSines(x));
    assertThat(atTraining.logProb(y)).isZero();
    assertThat(interleaved.covariance().rank()).isEqualTo(20);
    double[] draw = interleaved.sample(RandomKey.of(1));
    assertClose(createVector(21, i -> draw[2 * i] / unit), computeSines(x));
    assertThat(interleaved.logProb(draw)).isFinite();
    // The bridge of an Ornstein-Uhlenbeck process has variance tanh(h / 2) at its midpoint.
    assertClose(interleaved.variance()[1] / unit / unit, Math.tanh(0.125));
  }

  /**
   * The training matrix goes from well conditioned to singular, and the test inputs extrapolate.
   */
  @ParameterizedTest
  @CsvSource({"6, 1e-2", "10, 1e-3", "14, 1e-4", "17, 1e-5", "19, 1e-5", "25, 1e-5", "101, 1e-5"})
  void smoothKernelIsSampledWithoutJitter(int count, double maxInterpolationVariance) {
    double[] x = createGrid(0, 4, count);
    double[] test = flatten(x, createGrid(-4, 8, 97));
    Predictor predictor = SMOOTH.createPredictor(x);
    Gaussian joint = SMOOTH.predictJoint(predictor, x, test);
    Marginals marginals = SMOOTH.predictMarginals(predictor, x, test);

    double[] draw = joint.sample(RandomKey.of(1));
    assertThat(Arrays.copyOf(draw, count)).containsExactly(computeSines(x), within(1e-5));
    assertThat(Arrays.stream(marginals.variance()).min().orElseThrow()).isNotNegative();
    assertThat(marginals.variance()[count + 47]).isLessThan(maxInterpolationVariance);
    assertThat(joint.variance()[test.length - 1]).isCloseTo(1, within(1e-2));
    assertThat(joint.variance()).containsExactly(marginals.variance(), within(1e-2));
    assertThat(joint.mean()).containsExactly(marginals.mean(), within(1e-12));
    assertThat(joint.entropy()).as("a smooth kernel's numerical rank gives no density").isNaN();
  }

  @Test
  void smallPosteriorVarianceUnderDiffusePriorIsKept() {
    Kernel diffuse = new Kernel(lag -> 1e10 + ROUGH.function.applyAsDouble(lag));
    double[] x = createGrid(0, 5, 201);
    Gaussian joint = diffuse.predictJoint(diffuse.createPredictor(x), x, new double[] {2.5125});
    assertThat(joint.variance()[0]).isCloseTo(Math.tanh(0.0125), within(1e-4));
  }

  @Test
  void crossCovarianceRoundedToFloatsIsAccepted() {
    double[] x = createGrid(0, 5, 21);
    double[] test = createGrid(0, 5, 41);
    double[] entries = flatten(ROUGH.computeMatrix(test, x));
    float[] rounded = new float[entries.length];
    for (int i = 0; i < entries.length; i++) {
      rounded[i] = (float) entries[i];
    }
    Predictor predictor = ROUGH.createPredictor(x);
    Gaussian joint = predictor.predictJoint(Points.wrap(rounded, 21), ROUGH.createPrior(test));
    assertThat(joint.variance())
        .containsExactly(ROUGH.predictJoint(predictor, x, test).variance(), within(1e-6));
    assertThat(joint.sample(RandomKey.of(1))[20]).isCloseTo(Math.sin(2.5), within(1e-3));
  }

  @Test
  void repeatedExactValueChangesNothingUnlessItDisagrees() {
    double[] x = createGrid(0, 5, 11);
    double[] test = createGrid(0.1, 6, 7);
    double[] cross = ROUGH.computeMatrix(x, x)[3];
    Predictor predictor = ROUGH.createPredictor(x);
    Predictor repeated = predictor.appendObservation(cross, 0, 1, Math.sin(x[3]));
    Marginals expected = ROUGH.predictMarginals(predictor, x, test);
    Marginals actual = ROUGH.predictMarginals(repeated, flatten(x, new double[] {x[3]}), test);

    assertClose(actual.mean(), expected.mean());
    assertClose(actual.variance(), expected.variance());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predictor.appendObservation(cross, 0, 1, Math.sin(x[3]) + 1e-3))
        .withMessageContaining("y must lie on the support");
  }

  /** In ascending order each value extrapolates, so the pivots hide how singular the matrix is. */
  @ParameterizedTest
  @ValueSource(ints = {12, 20, 30, 60})
  void appendingSmoothValuesInOrderInterpolatesLikeOneFactorization(int count) {
    double[] x = createGrid(0, 4, count);
    double[][] matrix = SMOOTH.computeMatrix(x, x);
    Predictor predictor = SMOOTH.createPredictor(Arrays.copyOf(x, 1));
    for (int i = 1; i < count; i++) {
      predictor = predictor.appendObservation(Arrays.copyOf(matrix[i], i), 0, 1, Math.sin(x[i]));
    }
    double[] test = createGrid(0, 4, 37);
    Marginals expected = SMOOTH.predictMarginals(SMOOTH.createPredictor(x), x, test);
    Marginals actual = SMOOTH.predictMarginals(predictor, x, test);

    assertThat(actual.mean()).containsExactly(expected.mean(), within(1e-6));
    assertThat(actual.variance()).containsExactly(expected.variance(), within(1e-10));
  }
}
