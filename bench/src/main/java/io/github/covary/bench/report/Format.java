package io.github.covary.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;

/** Formats values to three significant digits. NaN, which means "not measured", is a dash. */
public final class Format {
  public static final String MISSING = "-";

  private Format() {}

  public static String formatNumber(double value) {
    return Double.isFinite(value)
        ? new BigDecimal(value, new MathContext(3)).toPlainString()
        : MISSING;
  }

  public static String formatTime(double nanos) {
    return formatWithUnit(nanos, "ns", "µs", "ms", "s");
  }

  public static String formatBytes(double bytes) {
    return formatWithUnit(Math.rint(bytes), "B", "kB", "MB", "GB");
  }

  public static String formatPercent(double fraction) {
    return Double.isFinite(fraction) ? Math.round(100 * fraction) + "%" : MISSING;
  }

  /** In bold if speedup is below 1. */
  public static String formatSpeedup(double speedup) {
    return speedup < 1 ? "**" + formatNumber(speedup) + "**" : formatNumber(speedup);
  }

  private static String formatWithUnit(double value, String... units) {
    int unitIndex = 0;
    while (value >= 999.5 && unitIndex < units.length - 1) {
      value /= 1000;
      unitIndex++;
    }
    return Double.isFinite(value) ? formatNumber(value) + " " + units[unitIndex] : MISSING;
  }
}
