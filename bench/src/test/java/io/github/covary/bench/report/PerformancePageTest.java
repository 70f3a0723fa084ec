package io.github.covary.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;

class PerformancePageTest {
  @Test
  void replacesOneSectionAndPreservesOtherText() {
    String page = PerformancePage.replaceSection("Introduction\n", "single", "first\n");
    page = PerformancePage.replaceSection(page, "cold", "second\n");
    assertThat(PerformancePage.replaceSection(page, "single", "$1 replacement\n"))
        .isEqualTo(page.replace("first", "$1 replacement"))
        .containsSubsequence("Introduction", "$1 replacement", "second");
  }

  @Test
  void rejectsUnpairedMarker() {
    assertThatIllegalStateException()
        .isThrownBy(
            () -> PerformancePage.replaceSection("<!-- begin cold -->\n", "cold", "table\n"))
        .withMessageContaining("<!-- end cold -->");
  }
}
