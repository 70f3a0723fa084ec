package io.github.covary.examples;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;

/** Prints results as aligned "label: value" lines. */
final class Report {
  private Report() {}

  static void printValue(String label, Object value) {
    System.out.printf("%-34s %s%n", label + ":", value);
  }

  static void printNumbers(String label, double... values) {
    printValue(
        label,
        Arrays.stream(values)
            .mapToObj(value -> String.format(Locale.ROOT, "%.6f", value))
            .collect(joining(" ")));
  }
}
