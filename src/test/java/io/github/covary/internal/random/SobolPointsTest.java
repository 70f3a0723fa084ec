package io.github.covary.internal.random;

import static io.github.covary.internal.random.SobolPoints.MAX_DIMENSION;
import static io.github.covary.internal.random.SobolPoints.MAX_POINT_COUNT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.runtime.Workspace;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.commons.math3.random.SobolSequenceGenerator;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SobolPointsTest {
  private static SobolPoints createPoints(int scrambleIndex, int dimension) {
    return new SobolPoints(
        Keys.deriveFromSeed(7), Keys.QUASI_RANDOM_DRAW_DOMAIN, scrambleIndex, dimension);
  }

  private static double[] generateRow(SobolPoints points, long first, int count, int coordinate) {
    double[] row = new double[count];
    points.fillPanel(first, count, coordinate, 1, row, 0, Workspace.getForCurrentThread());
    return row;
  }

  private static int countCommonDigits(double u, double v) {
    return Long.numberOfLeadingZeros((long) (u * 0x1p32) ^ (long) (v * 0x1p32));
  }

  /** The checksum is of qmc.Sobol(21201, scramble=False, bits=32)._sv as big-endian words. */
  @Test
  void allDirectionNumbersEqualScipys() {
    int[] table = SobolDirections.getTable(MAX_DIMENSION);
    ByteBuffer bytes = ByteBuffer.allocate(table.length * Integer.BYTES);
    Arrays.stream(table).map(Integer::reverse).forEach(bytes::putInt);
    CRC32 checksum = new CRC32();
    checksum.update(bytes.array());
    assertThat(checksum.getValue()).isEqualTo(0xd813b54fL);
  }

  /** This defines a nested permutation, which preserves every net property of the sequence. */
  @Test
  void scrambleKeepsTheNumberOfCommonDigitsOfEachPair() {
    int count = 130;
    SobolSequenceGenerator generator = new SobolSequenceGenerator(1000);
    double[][] unscrambled = new double[count][];
    Arrays.setAll(unscrambled, _ -> generator.nextVector());
    for (int j : new int[] {0, 1, 2, 17, 999}) {
      double[] row = generateRow(createPoints(3, 1000), 0, count, j);
      for (int a = 0; a < count; a++) {
        for (int b = 0; b < a; b++) {
          assertThat(countCommonDigits(row[a], row[b]))
              .isEqualTo(countCommonDigits(unscrambled[a][j], unscrambled[b][j]));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 5, 1020, (1L << 31) - 8, (1L << 31) - 7, MAX_POINT_COUNT - 16})
  void entryDependsOnlyOnItsIndices(long first) {
    int width = 22;
    double[] panel = new double[3 + 5 * width];
    createPoints(1, 40).fillPanel(first, width, 4, 5, panel, 3, Workspace.getForCurrentThread());
    SobolPoints points = createPoints(1, 9);
    for (int j = 0; j < 5; j++) {
      for (int l = 0; l < width; l++) {
        double entry = panel[3 + j * width + l];
        assertThat(entry)
            .isEqualTo(generateRow(points, first + l, 1, 4 + j)[0])
            .isBetween(0.0, 1.0);
        assertThat(entry * 0x1p33 % 2).isEqualTo(1);
      }
    }
  }

  /** Under Owen's scramble, each of N points is uniform in its own interval of length 1 / N. */
  @Test
  void errorOverScramblesIsNormalWithOwensVariance() {
    int count = 256;
    int scrambleCount = 4000;
    DescriptiveStatistics errors = new DescriptiveStatistics();
    for (int i = 0; i < scrambleCount; i++) {
      double mean = Arrays.stream(generateRow(createPoints(i, 3), 0, count, 2)).sum() / count;
      errors.addValue((mean - 0.5) * Math.sqrt(12.0 * count * count * count));
    }
    assertThat(Math.abs(errors.getMean())).isLessThan(5 / Math.sqrt(scrambleCount));
    assertThat(errors.getStandardDeviation()).isCloseTo(1, withinPercentage(6));
    assertThat(errors.getKurtosis()).isBetween(-0.5, 0.5);
  }

  @Test
  void keyDomainAndCoordinateEachSelectAScramble() {
    var key = Keys.deriveFromSeed(7);
    var otherDomain = new SobolPoints(key, Keys.QUASI_RANDOM_INTEGRAL_DOMAIN, 0, 2);
    var otherKey = new SobolPoints(Keys.foldIn(key, 0), Keys.QUASI_RANDOM_DRAW_DOMAIN, 0, 2);
    assertThat(
            new double[] {
              generateRow(createPoints(0, 2), 0, 1, 0)[0],
              generateRow(createPoints(0, 2), 0, 1, 1)[0],
              generateRow(createPoints(1, 2), 0, 1, 0)[0],
              generateRow(otherDomain, 0, 1, 0)[0],
              generateRow(otherKey, 0, 1, 0)[0]
            })
        .doesNotHaveDuplicates();
  }

  @Test
  void dimensionPastTheTableIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> createPoints(0, MAX_DIMENSION + 1))
        .withMessageContaining("at most 21201, but it is 21202");
  }
}
