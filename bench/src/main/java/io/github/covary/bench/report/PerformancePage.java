package io.github.covary.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** docs/performance.md, in which each suite owns the text between a pair of marker comments. */
public final class PerformancePage {
  private PerformancePage() {}

  /** Replaces the section of suiteName, or appends it, and writes any chart to images/. */
  public static void publish(Path docsDirectory, String suiteName, Report report)
      throws IOException {
    Path page = docsDirectory.resolve("performance.md");
    String section = report.render(docsDirectory, "images/" + suiteName + ".png");
    Path temporaryFile = docsDirectory.resolve("performance.md.tmp");
    Files.writeString(temporaryFile, replaceSection(Files.readString(page), suiteName, section));
    Files.move(temporaryFile, page, StandardCopyOption.ATOMIC_MOVE);
  }

  static String replaceSection(String page, String suiteName, String section) {
    String beginMarker = "<!-- begin " + suiteName + " -->";
    String endMarker = "<!-- end " + suiteName + " -->";
    String markedSection = beginMarker + "\n\n" + section + "\n" + endMarker;
    int beginIndex = page.indexOf(beginMarker);
    int endIndex = page.indexOf(endMarker);
    if (beginIndex < 0 && endIndex < 0) {
      return page + "\n" + markedSection + "\n";
    }
    if (beginIndex < 0 || endIndex < beginIndex) {
      throw new IllegalStateException(
          "performance.md must have " + beginMarker + " before " + endMarker);
    }
    return page.substring(0, beginIndex)
        + markedSection
        + page.substring(endIndex + endMarker.length());
  }
}
