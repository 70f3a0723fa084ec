package io.github.covary.internal.special;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class SpecialFunctionsTest {
  private static final double[] EDGE_VALUES = {
    NaN,
    NEGATIVE_INFINITY,
    POSITIVE_INFINITY,
    0,
    -0.0,
    1,
    -1,
    0.5,
    Double.MIN_VALUE,
    1e300,
    -1e300,
    -38.4,
    -745,
    709.7
  };

  private interface ArrayPass {
    void apply(double[] src, int srcOffset, double[] dst, int dstOffset, int length);
  }

  private record Function(DoubleUnaryOperator scalar, ArrayPass pass) {}

  private static Function getFunction(String name) {
    return switch (name) {
      case "exp" -> new Function(SpecialFunctions::exp, SpecialFunctions::exp);
      case "log" -> new Function(SpecialFunctions::log, SpecialFunctions::log);
      case "cdf" -> new Function(SpecialFunctions::computeCdf, SpecialFunctions::computeCdf);
      case "logCdf" ->
          new Function(SpecialFunctions::computeLogCdf, SpecialFunctions::computeLogCdf);
      case "quantile" ->
          new Function(SpecialFunctions::computeQuantile, SpecialFunctions::computeQuantile);
      case "quantileFromLog" ->
          new Function(
              SpecialFunctions::computeQuantileFromLog, SpecialFunctions::computeQuantileFromLog);
      default -> throw new IllegalArgumentException("unknown function " + name);
    };
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/io/github/covary/reference/special-functions.csv")
  void matchesHighPrecisionValue(String name, double expected, double x, ArgumentsAccessor row) {
    double actual =
        name.equals("logInterval")
            ? SpecialFunctions.computeLogIntervalProbability(x, row.getDouble(3))
            : getFunction(name).scalar().applyAsDouble(x);
    assertThat(actual).isCloseTo(expected, within(1e-14 * Math.abs(expected)));
  }

  @ParameterizedTest
  @CsvSource({
    "exp, 0, 1",
    "exp, -Infinity, 0",
    "exp, -745, 4.9e-324",
    "exp, -746, 0",
    "exp, 710, Infinity",
    "exp, Infinity, Infinity",
    "log, 1, 0",
    "log, 0, -Infinity",
    "log, -0.0, -Infinity",
    "log, -1, NaN",
    "log, Infinity, Infinity",
    "cdf, 0, 0.5",
    "cdf, -Infinity, 0",
    "cdf, -39, 0",
    "cdf, 1e300, 1",
    "logCdf, -Infinity, -Infinity",
    "logCdf, Infinity, 0",
    "logCdf, -0x1p500, -0x1p999",
    "quantile, 0, -Infinity",
    "quantile, 0.5, 0",
    "quantile, 1, Infinity",
    "quantile, 1.1, NaN",
    "quantile, -0.1, NaN",
    "quantileFromLog, -Infinity, -Infinity",
    "quantileFromLog, 0, Infinity",
    "quantileFromLog, 0.1, NaN"
  })
  void limitsAreExact(String name, double x, double expected) {
    assertThat(getFunction(name).scalar().applyAsDouble(x)).isEqualByComparingTo(expected);
    assertThat(getFunction(name).scalar().applyAsDouble(NaN)).isNaN();
  }

  @ParameterizedTest
  @CsvSource({
    "-Infinity, Infinity, 0", "2, 2, -Infinity", "2, 1, -Infinity", "Infinity, Infinity, -Infinity",
    "-Infinity, -Infinity, -Infinity", "NaN, 1, NaN", "-Infinity, NaN, NaN", "-1.7e308, 1.7e308, 0"
  })
  void intervalLimitsAreExact(double lower, double upper, double expected) {
    assertThat(SpecialFunctions.computeLogIntervalProbability(lower, upper))
        .isEqualByComparingTo(expected);
  }

  @Test
  void explicitWidthResolvesBoundsThatRoundToOneValue() {
    assertThat(SpecialFunctions.computeLogIntervalProbability(2, 2, 1e-30))
        .isCloseTo(Math.log(1e-30 / Math.sqrt(2 * Math.PI)) - 2, within(1e-13));
  }

  @Test
  void quantileFromLogInvertsLogCdfNearTheCenter() {
    for (double x = -1; x < 3.2; x += 0.01) {
      assertThat(SpecialFunctions.computeQuantileFromLog(SpecialFunctions.computeLogCdf(x)))
          .isCloseTo(x, within(1e-13));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"exp", "log", "cdf", "logCdf", "quantile", "quantileFromLog"})
  void arrayPassGivesScalarBitsInPlaceAndAtOffsets(String name) {
    Function function = getFunction(name);
    double[] x = createArguments(1);
    double[] expected = Arrays.stream(x).map(function.scalar()).toArray();
    for (int length : new int[] {0, 7, 8, 45, 256, x.length - 3}) {
      double[] actual = new double[length + 2];
      function.pass().apply(x, 3, actual, 1, length);
      double[] padded = new double[length + 2];
      System.arraycopy(expected, 3, padded, 1, length);
      assertThat(Arrays.mismatch(actual, padded)).as("length %d", length).isEqualTo(-1);
    }
    function.pass().apply(x, 0, x, 0, x.length);
    assertThat(Arrays.mismatch(x, expected)).isEqualTo(-1);
  }

  @Test
  void intervalPassGivesScalarBits() {
    double[] lower = createArguments(2);
    double[] widths = Arrays.stream(createArguments(3)).map(Math::abs).toArray();
    double[] upper = new double[lower.length];
    Arrays.setAll(upper, i -> i % 9 == 0 ? widths[i] : lower[i] + widths[i]);
    int length = lower.length - 1;
    double[] actual = new double[length];
    double[] expected = new double[length];

    SpecialFunctions.computeLogIntervalProbability(lower, 1, upper, 1, actual, 0, length);
    Arrays.setAll(
        expected, i -> SpecialFunctions.computeLogIntervalProbability(lower[i + 1], upper[i + 1]));
    assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);

    SpecialFunctions.computeLogIntervalProbability(
        lower, 1, upper, 1, widths, 1, actual, 0, length);
    Arrays.setAll(
        expected,
        i ->
            SpecialFunctions.computeLogIntervalProbability(
                lower[i + 1], upper[i + 1], widths[i + 1]));
    assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);
  }

  /**
   * Mixed magnitudes with edge values, then a chunk of small probabilities and one of far tails.
   */
  private static double[] createArguments(long seed) {
    Random random = new Random(seed);
    DoubleStream mixed =
        random
            .doubles(600)
            .map(u ->
                u < 0.1
                    ? EDGE_VALUES[random.nextInt(EDGE_VALUES.length)]
                    : random.nextGaussian() * Math.pow(10, random.nextDouble(-5, 3)));
    return DoubleStream.concat(
            mixed, DoubleStream.concat(random.doubles(520, 0, 1e-4), random.doubles(523, -900, -8)))
        .toArray();
  }
}
