package io.github.covary.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** Reads the numeric tables in the examples' resources. */
final class Csv {
  private Csv() {}

  static double[][] readRows(String resource, int headerLineCount) throws IOException {
    try (var rows = CSVParser.parse(Csv.class.getResource(resource), UTF_8, CSVFormat.DEFAULT)) {
      return rows.stream()
          .skip(headerLineCount)
          .map(row -> row.stream().mapToDouble(Double::parseDouble).toArray())
          .toArray(double[][]::new);
    }
  }
}
