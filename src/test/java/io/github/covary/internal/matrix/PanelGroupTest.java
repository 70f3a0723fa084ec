package io.github.covary.internal.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch that runs in groups of panels gives each point the bits that it gets alone. */
@Tag("backend")
class PanelGroupTest {
  private static final int DIMENSION = PanelGroup.MIN_GROUPED_SIZE + 23;

  @ParameterizedTest
  @CsvSource({"false, 37", "false, 130", "false, 275", "true, 130"})
  void groupedPointsHaveTheBitsOfSinglePoints(boolean isPrecision, int count) {
    double[][] matrix = new double[DIMENSION][DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      int row = i;
      Arrays.setAll(matrix[i], j -> 1.0 / (1 + Math.abs(row - j)));
    }
    Covariance covariance =
        isPrecision ? Covariance.fromPrecision(matrix) : Covariance.dense(matrix);
    Gaussian gaussian = new Gaussian(new Random(1).doubles(DIMENSION).toArray(), covariance);
    Points points = gaussian.sample(RandomKey.of(2), count);
    double[] logProbs = gaussian.logProb(points);
    Points draw = Points.allocate(1, DIMENSION);
    for (int i = count - 1; i >= 0; i -= 9) {
      gaussian.sampleInto(RandomKey.of(2), i, draw);
      assertThat(points.point(i)).isEqualTo(draw.point(0));
      assertThat(logProbs[i]).isEqualTo(gaussian.logProb(points.point(i)));
    }
    assertBitsEqual(gaussian, points, Gaussian::gradLogProb, Gaussian::gradLogProb);
    assertBitsEqual(covariance, points, Covariance::whiten, Covariance::whiten);
    assertBitsEqual(covariance, points, Covariance::unwhiten, Covariance::unwhiten);
    assertBitsEqual(covariance, points, Covariance::solve, Covariance::solve);
  }

  private static <T> void assertBitsEqual(
      T receiver,
      Points points,
      BiFunction<T, Points, Points> batch,
      BiFunction<T, double[], double[]> single) {
    Points results = batch.apply(receiver, points);
    for (int i = points.count() - 1; i >= 0; i -= 9) {
      assertThat(results.point(i)).isEqualTo(single.apply(receiver, points.point(i)));
    }
  }
}
