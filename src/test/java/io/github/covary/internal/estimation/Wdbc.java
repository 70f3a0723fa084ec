package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.createMatrix;
import static io.github.covary.testkit.Matrices.createVector;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.covary.Points;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Arrays;
import java.util.Properties;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** The Wisconsin breast cancer data, and results on it from scikit-learn and mpmath. */
final class Wdbc {
  static final int ROW_COUNT = 569;
  static final int FEATURE_COUNT = 30;

  private static final double[][] TABLE = readTable();
  private static final Properties EXPECTED_VALUES = readExpectedValues();

  private Wdbc() {}

  static double[][] selectRows(int rowCount, int columnCount) {
    return createMatrix(rowCount, columnCount, (i, j) -> TABLE[i][j]);
  }

  static Points selectAll() {
    return Points.copyOf(selectRows(ROW_COUNT, FEATURE_COUNT));
  }

  /** Returns 1 for each row of the class, and 0 for the others. */
  static double[] createClassIndicator(int label) {
    return createVector(ROW_COUNT, i -> TABLE[i][FEATURE_COUNT] == label ? 1 : 0);
  }

  static double[] getExpected(String name) {
    return Arrays.stream(EXPECTED_VALUES.getProperty(name).split(" "))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private static double[][] readTable() {
    URL resource = Wdbc.class.getResource("/io/github/covary/examples/wdbc.csv");
    try (var rows = CSVParser.parse(resource, UTF_8, CSVFormat.DEFAULT)) {
      return rows.stream()
          .map(row -> row.stream().mapToDouble(Double::parseDouble).toArray())
          .toArray(double[][]::new);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  private static Properties readExpectedValues() {
    try (InputStream in = Wdbc.class.getResourceAsStream("estimation.properties")) {
      Properties values = new Properties();
      values.load(in);
      return values;
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }
}
