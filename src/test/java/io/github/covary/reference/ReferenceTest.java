package io.github.covary.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("backend")
class ReferenceTest {
  @ParameterizedTest
  @MethodSource({
    "io.github.covary.reference.ReferenceFile#readAllChecks",
    "io.github.covary.reference.KnownStream#createChecks"
  })
  void resultMatchesReferenceValue(ReferenceCheck check) {
    check.verify();
  }

  @Test
  void everyReferenceLineIsParsed() {
    assertThat(ReferenceFile.readAllChecks()).hasSize(167 + 174 + 72 + 61);
  }

  @ParameterizedTest
  @CsvSource({"1.2, 1", "NaN, 1", "1, NaN", "Infinity, -Infinity", "-1e308, -Infinity"})
  void resultOutsideToleranceFailsVerification(double actual, double expected) {
    ReferenceCheck check = new ReferenceCheck("wrong", () -> new double[] {actual}, 0.1, expected);
    assertThatExceptionOfType(AssertionError.class).isThrownBy(check::verify);
  }
}
