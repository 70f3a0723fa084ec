package io.github.covary.examples;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import java.io.IOException;
import java.util.Arrays;

/**
 * Classifies the Wisconsin breast cancer data (Wolberg, Mangasarian, Street and Street) with one
 * Gaussian per class. The features need no rescaling, although one covariance has condition number
 * 2e12.
 */
public final class Classifier {
  private static final int FEATURE_COUNT = 30;

  private Classifier() {}

  static void main() throws IOException {
    double[][] rows = Csv.readRows("wdbc.csv", 0);
    Points malignantRows = selectFeatures(rows, 0);
    Points benignRows = selectFeatures(rows, 1);
    Gaussian malignant = Gaussian.fit(malignantRows);
    Gaussian benign = Gaussian.fit(benignRows);
    Report.printNumbers("entropies (malignant, benign)", malignant.entropy(), benign.entropy());
    Report.printNumbers("KL from malignant to benign", malignant.klDivergence(benign));

    double priorLogOdds = Math.log((double) benignRows.count() / malignantRows.count());
    int correctCount = 0;
    for (double[] row : rows) {
      double[] x = Arrays.copyOf(row, FEATURE_COUNT);
      int predictedLabel = priorLogOdds + benign.logProb(x) > malignant.logProb(x) ? 1 : 0;
      if (predictedLabel == row[FEATURE_COUNT]) {
        correctCount++;
      }
    }
    Report.printValue("correctly classified rows", correctCount + " of " + rows.length);
  }

  private static Points selectFeatures(double[][] rows, int label) {
    return Points.copyOf(
        Arrays.stream(rows)
            .filter(row -> row[FEATURE_COUNT] == label)
            .map(row -> Arrays.copyOf(row, FEATURE_COUNT))
            .toArray(double[][]::new));
  }
}
