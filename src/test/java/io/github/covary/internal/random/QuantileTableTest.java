package io.github.covary.internal.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.StandardNormal;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuantileTableTest {
  @Test
  void errorIsUnderTheRoundingOfTheDigitsInBothTails() {
    Random random = new Random(1);
    // An arithmetic shift gives each power of two, on either side, the same number of cases.
    int[] digits =
        IntStream.concat(
                IntStream.of(0, -1, Integer.MAX_VALUE, Integer.MIN_VALUE),
                IntStream.range(0, 200_000).map(i -> random.nextInt() >> (i % Integer.SIZE)))
            .toArray();
    double[] quantiles = new double[1 + digits.length];
    QuantileTable.computeQuantiles(digits, digits.length, quantiles, 1);
    double maxError = 0;
    for (int i = 0; i < digits.length; i++) {
      double p = (Integer.toUnsignedLong(digits[i]) + 0.5) * 0x1p-32;
      maxError = Math.max(maxError, Math.abs(quantiles[1 + i] - StandardNormal.computeQuantile(p)));
    }
    assertThat(maxError).isLessThan(1e-10);
  }
}
