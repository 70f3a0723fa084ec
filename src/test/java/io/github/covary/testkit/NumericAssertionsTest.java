package io.github.covary.testkit;

import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumericAssertionsTest {
  @ParameterizedTest
  @CsvSource({"1e12, 1, 1.000001", "1e-20, 1e-20, 1.000001e-20", "1e-20, 1e-20, 0", "1, 1, NaN"})
  void incorrectEntryFailsAtEveryScale(double otherEntry, double expected, double actual) {
    assertThatExceptionOfType(AssertionError.class)
        .isThrownBy(() ->
            assertClose(new double[] {otherEntry, actual}, new double[] {otherEntry, expected}));
  }
}
