package io.github.covary.internal.estimation;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.Matrices.add;
import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createMatrix;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.dot;
import static io.github.covary.testkit.Matrices.rescaleCovariance;
import static io.github.covary.testkit.Matrices.scale;
import static io.github.covary.testkit.Matrices.selectEntries;
import static io.github.covary.testkit.Matrices.transpose;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.sun.management.ThreadMXBean;
import io.github.covary.Gaussian;
import io.github.covary.MomentAccumulator;
import io.github.covary.Points;
import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.InputGenerator;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class MomentAccumulatorTest {
  private static final MathContext PRECISION = new MathContext(60);

  private final InputGenerator inputs = new InputGenerator(1);

  @ParameterizedTest
  @CsvSource({"2, 1", "31, 3", "32, 4", "33, 16", "400, 17", "150, 35"})
  void largeMeanLosesNothingInAnyOrder(int rowCount, int n) {
    double[][] rows =
        add(inputs.nextNormals(rowCount, n), createMatrix(rowCount, n, (_, _) -> 1e9));
    double[] weights = inputs.nextPositiveVector(rowCount);
    double[][] expected = computePreciseCovariance(rows, weights);
    for (MomentAccumulator accumulator : accumulateInEveryWay(rows, weights)) {
      Gaussian fitted = accumulator.toGaussian();
      assertClose(fitted.mean(), Gaussian.fit(Points.copyOf(rows), weights).mean(), Math.ulp(1.0));
      assertClose(fitted.covarianceMatrix(), expected, 1e-14);
    }
  }

  @Test
  void matchesHighPrecisionArithmeticOnWdbc() {
    double[][] rows = Wdbc.selectRows(Wdbc.ROW_COUNT, Wdbc.FEATURE_COUNT);
    double[] weights = Wdbc.createClassIndicator(0);
    double[][] expected = computePreciseCovariance(rows, weights);
    double[] scales = createVector(expected.length, j -> 1 / Math.sqrt(expected[j][j]));
    for (MomentAccumulator accumulator : accumulateInEveryWay(rows, weights)) {
      assertClose(
          rescaleCovariance(scales, accumulator.toGaussian().covarianceMatrix()),
          rescaleCovariance(scales, expected),
          1e-14);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 3, 0", "2, 2, 1", "5, 12, 4", "12, 12, 11", "13, 12, 12", "40, 70, 39"})
  void fewRowsGiveTheRankOfFit(int rowCount, int n, int expectedRank) {
    double[][] normals = inputs.nextNormals(rowCount, n);
    for (double offset : new double[] {0, 1e9}) {
      assertRank(createMatrix(rowCount, n, (i, j) -> offset + normals[i][j]), expectedRank);
    }
  }

  /** A sum of squares could not tell a spread of 1e-10 from none. */
  @ParameterizedTest
  @CsvSource({"0, 1, 2", "1e-10, 1, 3", "0, 1e-140, 2", "1e-10, 1e-140, 3", "0, 1e140, 2"})
  void dependentColumnsGiveTheRankOfFit(double spread, double scale, int expectedRank) {
    double[][] rows = inputs.nextNormals(1000, 4);
    for (double[] row : rows) {
      row[1] = row[2] > 0 ? 0.3 : 0.1 + 0.2;
      row[3] = row[0] - 3 * row[2] + spread * row[3];
    }
    assertRank(scale(scale, rows), expectedRank);
  }

  @Test
  void oneHotRowsGiveTheRankOfFit() {
    double[][] rows = new double[20_000][6];
    for (double[] row : rows) {
      row[inputs.nextIntInclusive(0, 5)] = 1;
    }
    assertRank(rows, 5);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e-300, 1e300})
  void unbiasedCovarianceDependsOnRatiosOfWeights(double scale) {
    double[][] rows = inputs.nextNormals(200, 3);
    for (double[] weights : List.of(createFilledVector(200, 1), inputs.nextPositiveVector(200))) {
      double sum = Arrays.stream(weights).sum();
      double[][] expected =
          scale(sum / (sum - dot(weights, weights) / sum), computePreciseCovariance(rows, weights));
      for (MomentAccumulator accumulator : accumulateInEveryWay(rows, scale(scale, weights))) {
        assertClose(accumulator.toUnbiasedGaussian().covarianceMatrix(), expected, 1e-14);
      }
    }
    assertClose(
        new MomentAccumulator(3)
            .addPoints(Points.copyOf(rows))
            .toUnbiasedGaussian()
            .covarianceMatrix(),
        scale(200 / 199.0, computePreciseCovariance(rows, createFilledVector(200, 1))));
  }

  @Test
  void decayGivesExponentialWeightsAndForgetsADistantStart() {
    double[][] normals = inputs.nextNormals(700, 3);
    double[][] rows = createMatrix(700, 3, (i, j) -> (i < 10 ? 0 : 1e9) + normals[i][j]);
    MomentAccumulator accumulator = new MomentAccumulator(3);
    for (double[] row : rows) {
      accumulator.decayWeights(0.875).addPoint(row);
    }
    double[][] expected =
        computePreciseCovariance(rows, createVector(700, i -> Math.pow(0.875, 699 - i)));
    assertClose(accumulator.toGaussian().covarianceMatrix(), expected, 1e-14);
    for (int step = 0; step < 2000; step++) {
      accumulator.decayWeights(0.5);
    }
    assertClose(accumulator.toGaussian().covarianceMatrix(), expected, 1e-14);
    assertThatIllegalStateException().isThrownBy(accumulator.decayWeights(0)::toGaussian);
    assertThat(accumulator.addPoint(normals[0]).toGaussian().mean()).isEqualTo(normals[0]);
    assertThat(accumulator.toGaussian().covariance().rank()).isZero();
  }

  @Test
  void mergingWithItselfDoublesTheWeights() {
    Points data = inputs.nextPoints(20, 3);
    MomentAccumulator accumulator = new MomentAccumulator(3).addPoints(data);
    assertClose(
        accumulator.mergeFrom(accumulator).toUnbiasedGaussian().covarianceMatrix(),
        scale(40 / 39.0, Gaussian.fit(data).covarianceMatrix()));
  }

  @Test
  void readingOrStoringChangesNoLaterResult() throws Exception {
    MomentAccumulator undisturbed = new MomentAccumulator(18);
    MomentAccumulator restored = new MomentAccumulator(18);
    for (double[] row : inputs.nextNormals(70, 18)) {
      undisturbed.decayWeights(0.99).addPoint(row);
      restored = (MomentAccumulator) deserialize(serialize(restored));
      assertThat(restored.decayWeights(0.99).addPoint(row).toGaussian().dimension()).isEqualTo(18);
      new MomentAccumulator(18).mergeFrom(restored);
    }
    assertThat(restored).isEqualTo(undisturbed).hasSameHashCodeAs(undisturbed);
    assertThat(restored.toUnbiasedGaussian()).isEqualTo(undisturbed.toUnbiasedGaussian());
    assertThat(restored.addPoint(new double[18])).isNotEqualTo(undisturbed);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100})
  void refusedCallLeavesItUnchanged(int rowCount) {
    Points initial = inputs.nextPoints(40, 2);
    MomentAccumulator accumulator = new MomentAccumulator(2).addPoints(initial);
    double[][] rows = inputs.nextNormals(rowCount, 2);
    Points valid = Points.copyOf(rows);
    rows[7][1] = Double.NaN;
    Map<String, Runnable> refusedCalls =
        Map.of(
            "x[1] is NaN", () -> accumulator.addPoint(rows[7]),
            "x must have length 2", () -> accumulator.addPoint(new double[3]),
            "weight must be finite and not negative, but is -1.0",
                () -> accumulator.addPoint(rows[0], -1),
            "points must be finite, but row 7 holds NaN in column 1",
                () -> accumulator.addPoints(Points.copyOf(rows)),
            "weight of row 7 is NaN",
                () ->
                    accumulator.addPoints(
                        valid, createVector(rowCount, i -> i == 7 ? Double.NaN : 1)),
            "sum of the weights must be finite",
                () -> accumulator.addPoints(valid, createFilledVector(rowCount, 1e308)),
            "other must have dimension 2", () -> accumulator.mergeFrom(new MomentAccumulator(3)),
            "factor must be from 0 to 1, but is 1.5", () -> accumulator.decayWeights(1.5));
    refusedCalls.forEach((message, call) ->
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message));
    accumulator.addPoint(rows[7], 0).addPoints(Points.copyOf(rows), new double[rowCount]);
    accumulator.addPoints(Points.allocate(0, 2)).mergeFrom(new MomentAccumulator(2));
    assertThat(accumulator).isEqualTo(new MomentAccumulator(2).addPoints(initial));
  }

  @Test
  void tooFewPointsOrTooManyDimensionsAreRefused() {
    MomentAccumulator accumulator = new MomentAccumulator(2);
    assertThatIllegalStateException()
        .isThrownBy(accumulator::toGaussian)
        .withMessageContaining("holds 0");
    assertThatIllegalStateException()
        .isThrownBy(accumulator.addPoint(new double[2])::toUnbiasedGaussian)
        .withMessageContainingAll("at least 2 points", "holds 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new MomentAccumulator(2_000_000))
        .withMessageContaining("dimension 2000000");
  }

  /** SIMD kernels allocate until they are compiled, so this runs the interpreted scalar ones. */
  @Test
  void addingAPointAllocatesNothing() throws Exception {
    assertThat(ChildJvm.run(List.of("-Xint"), MomentAccumulatorTest.class).requireSuccessOutput())
        .contains("allocated 0 bytes");
  }

  public static void main(String[] arguments) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    MomentAccumulator accumulator = new MomentAccumulator(20);
    double[][] rows = new InputGenerator(1).nextNormals(100, 20);
    long byteCount = 0;
    for (int round = 0; round < 2; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (double[] row : rows) {
        accumulator.decayWeights(0.99).addPoint(row).addPoint(row, 2);
      }
      byteCount = threads.getCurrentThreadAllocatedBytes() - before;
    }
    System.out.println("allocated " + byteCount + " bytes");
  }

  private void assertRank(double[][] rows, int expectedRank) {
    assertThat(Gaussian.fit(Points.copyOf(rows)).covariance().rank()).isEqualTo(expectedRank);
    for (MomentAccumulator accumulator :
        accumulateInEveryWay(rows, createFilledVector(rows.length, 1))) {
      Gaussian fitted = accumulator.toGaussian();
      assertThat(fitted.covariance().rank()).isEqualTo(expectedRank);
      assertThat(Arrays.stream(fitted.logProb(rows)).sum()).isFinite();
    }
  }

  /** One by one, as one batch, and shuffled into batches of random sizes that are merged. */
  private List<MomentAccumulator> accumulateInEveryWay(double[][] rows, double[] weights) {
    int n = rows[0].length;
    MomentAccumulator single = new MomentAccumulator(n);
    for (int i = 0; i < rows.length; i++) {
      single.addPoint(rows[i], weights[i]);
    }
    int[] order = inputs.nextDistinctIndices(rows.length, rows.length);
    MomentAccumulator merged = new MomentAccumulator(n);
    for (int first = 0, end; first < rows.length; first = end) {
      end = Math.min(rows.length, first + inputs.nextIntInclusive(1, 1 + rows.length / 4));
      int[] indices = Arrays.copyOfRange(order, first, end);
      MomentAccumulator part =
          new MomentAccumulator(n)
              .addPoints(
                  Points.copyOf(createMatrix(indices.length, n, (i, j) -> rows[indices[i]][j])),
                  selectEntries(weights, indices));
      merged = end % 2 == 0 ? merged.mergeFrom(part) : part.mergeFrom(merged);
    }
    return List.of(
        single, new MomentAccumulator(n).addPoints(Points.copyOf(rows), weights), merged);
  }

  private static double[][] computePreciseCovariance(double[][] rows, double[] weights) {
    BigDecimal[] exactWeights = toDecimals(weights);
    BigDecimal[] ones = toDecimals(createFilledVector(rows.length, 1));
    BigDecimal total = computeDotProduct(exactWeights, ones);
    int n = rows[0].length;
    BigDecimal[][] centered =
        Arrays.stream(transpose(rows))
            .map(MomentAccumulatorTest::toDecimals)
            .toArray(BigDecimal[][]::new);
    BigDecimal[][] weighted = new BigDecimal[n][rows.length];
    for (int j = 0; j < n; j++) {
      BigDecimal mean = computeDotProduct(exactWeights, centered[j]).divide(total, PRECISION);
      for (int i = 0; i < rows.length; i++) {
        centered[j][i] = centered[j][i].subtract(mean).setScale(40, PRECISION.getRoundingMode());
        weighted[j][i] =
            centered[j][i].multiply(exactWeights[i]).setScale(80, PRECISION.getRoundingMode());
      }
    }
    return createMatrix(
        n,
        n,
        (j, k) ->
            computeDotProduct(weighted[j], centered[k]).divide(total, PRECISION).doubleValue());
  }

  private static BigDecimal[] toDecimals(double[] values) {
    return Arrays.stream(values).mapToObj(BigDecimal::new).toArray(BigDecimal[]::new);
  }

  private static BigDecimal computeDotProduct(BigDecimal[] x, BigDecimal[] y) {
    return IntStream.range(0, x.length)
        .mapToObj(i -> x[i].multiply(y[i]))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
