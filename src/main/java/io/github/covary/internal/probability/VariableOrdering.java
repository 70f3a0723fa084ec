package io.github.covary.internal.probability;

import io.github.covary.internal.decomposition.PivotedLq;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * Rotates the variables of some constraints into echelon form. As in Gibson, Glasbey and Elston
 * (1994), the next pivot row is the least probable one, given the earlier variables' means. Working
 * on the square root keeps the covariance's rank and its small eigenvalues.
 */
final class VariableOrdering {
  private final Constraints constraints;
  private final PackedMatrix matrix;
  private final double[] residualSquaredNorms;

  /** Per row, the squared residual norm up to which it depends on the earlier variables alone. */
  private final double[] squaredCutoffs;

  /** Each row's value at the means of the variables so far. */
  private final double[] locations;

  /** The rows in their final order, followed from {@link #orderedCount} on by the remaining. */
  private final int[] rows;

  private final int[] rowStarts;
  private int orderedCount;
  private int pivotCount;

  /** Rotates the matrix of {@code constraints} in place. Only {@code activeRows} are ordered. */
  VariableOrdering(Constraints constraints, int[] activeRows, double[] rowErrors) {
    this.constraints = constraints;
    matrix = constraints.matrix();
    double[] squaredNorms = matrix.computeSquaredRowNorms();
    residualSquaredNorms = PivotedLq.padToPanels(squaredNorms);
    double rounding = Tolerances.computeRowTolerance(activeRows.length, matrix.getColumnCount());
    squaredCutoffs = new double[squaredNorms.length];
    Arrays.setAll(
        squaredCutoffs,
        i -> Math.max(rowErrors[i] * rowErrors[i], rounding * rounding * squaredNorms[i]));
    locations = new double[squaredNorms.length];
    rows = Arrays.stream(activeRows).filter(i -> squaredNorms[i] > 0).toArray();
    rowStarts = new int[matrix.getColumnCount() + 1];
    while (orderedCount < rows.length) {
      addVariable();
    }
  }

  int getPivotCount() {
    return pivotCount;
  }

  /** Variables past the pivots have no rows. */
  int[] createRowStarts(int variableCount) {
    int[] starts = Arrays.copyOf(rowStarts, variableCount + 1);
    Arrays.fill(starts, pivotCount, starts.length, rows.length);
    return starts;
  }

  /** Returns the ordered rows, each divided by its last coefficient. */
  Constraints createConstraints(int variableCount) {
    double[] scales = new double[rows.length];
    for (int j = 0; j < pivotCount; j++) {
      for (int i = rowStarts[j]; i < rowStarts[j + 1]; i++) {
        scales[i] = 1 / matrix.get(rows[i], j);
      }
    }
    return constraints.selectScaledRows(rows, variableCount, scales);
  }

  private void addVariable() {
    int variable = pivotCount++;
    int pivotIndex = findLeastProbableIndex();
    int pivot = rows[pivotIndex];
    appendRow(pivotIndex);
    PivotedLq.eliminateRow(matrix, pivot, variable, residualSquaredNorms);
    double stddev = matrix.get(pivot, variable);
    double mean = constraints.truncateRow(pivot, locations[pivot], stddev).mean();
    // The sign moves the interval mostly below zero, so a one-sided one has no lower bound.
    double sign =
        constraints.upper()[pivot] - locations[pivot]
                > locations[pivot] - constraints.lower()[pivot]
            ? -1
            : 1;
    for (int row = 0; row < locations.length; row++) {
      double coefficient = matrix.get(row, variable);
      locations[row] += coefficient * mean;
      matrix.set(row, variable, sign * coefficient);
    }
    for (int i = orderedCount; i < rows.length; i++) {
      int row = rows[i];
      if (residualSquaredNorms[row] <= squaredCutoffs[row] && matrix.get(row, variable) != 0) {
        for (int k = pivotCount; k < matrix.getColumnCount(); k++) {
          matrix.set(row, k, 0);
        }
        appendRow(i);
      }
    }
    rowStarts[pivotCount] = orderedCount;
  }

  private int findLeastProbableIndex() {
    int count = rows.length - orderedCount;
    double[] lower = new double[count];
    double[] upper = new double[count];
    double[] values = new double[count];
    for (int i = 0; i < count; i++) {
      int row = rows[orderedCount + i];
      double scale = 1 / Math.sqrt(residualSquaredNorms[row]);
      lower[i] = (constraints.lower()[row] - locations[row]) * scale;
      upper[i] = (constraints.upper()[row] - locations[row]) * scale;
      values[i] = constraints.widths()[row] * scale;
    }
    SpecialFunctions.computeLogIntervalProbability(lower, 0, upper, 0, values, 0, values, 0, count);
    return orderedCount + Vectors.findMaxIndex(Vectors.scale(-1, values), count);
  }

  private void appendRow(int index) {
    int row = rows[index];
    rows[index] = rows[orderedCount];
    rows[orderedCount++] = row;
  }
}
