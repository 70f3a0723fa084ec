package io.github.covary.chain;

import static io.github.covary.chain.DoubleDouble.ONE;
import static io.github.covary.chain.DoubleDouble.ZERO;

import java.util.Arrays;

/** An immutable dense matrix of double-doubles. A vector is one column. */
final class PreciseMatrix {
  interface EntryFunction {
    DoubleDouble computeEntry(int row, int column);
  }

  interface DoubleEntryFunction {
    double computeEntry(int row, int column);
  }

  final int rowCount;
  final int columnCount;
  private final double[] highs;
  private final double[] lows;

  private PreciseMatrix(int rowCount, int columnCount) {
    this.rowCount = rowCount;
    this.columnCount = columnCount;
    highs = new double[rowCount * columnCount];
    lows = new double[rowCount * columnCount];
  }

  static PreciseMatrix build(int rowCount, int columnCount, EntryFunction function) {
    var result = new PreciseMatrix(rowCount, columnCount);
    for (int i = 0; i < rowCount; i++) {
      for (int j = 0; j < columnCount; j++) {
        result.setEntry(i, j, function.computeEntry(i, j));
      }
    }
    return result;
  }

  static PreciseMatrix fromDoubles(int rowCount, int columnCount, DoubleEntryFunction function) {
    return build(rowCount, columnCount, (i, j) -> DoubleDouble.of(function.computeEntry(i, j)));
  }

  static PreciseMatrix createZeros(int rowCount, int columnCount) {
    return new PreciseMatrix(rowCount, columnCount);
  }

  /** Returns the rows of the identity matrix at {@code indices}. */
  static PreciseMatrix createSelection(int[] indices, int dimension) {
    return build(indices.length, dimension, (i, j) -> indices[i] == j ? ONE : ZERO);
  }

  private void setEntry(int row, int column, DoubleDouble value) {
    highs[row * columnCount + column] = value.high();
    lows[row * columnCount + column] = value.low();
  }

  DoubleDouble getEntry(int row, int column) {
    return new DoubleDouble(highs[row * columnCount + column], lows[row * columnCount + column]);
  }

  double getDouble(int row, int column) {
    return highs[row * columnCount + column];
  }

  PreciseMatrix plus(PreciseMatrix other) {
    return build(rowCount, columnCount, (i, j) -> getEntry(i, j).plus(other.getEntry(i, j)));
  }

  PreciseMatrix minus(PreciseMatrix other) {
    return build(rowCount, columnCount, (i, j) -> getEntry(i, j).minus(other.getEntry(i, j)));
  }

  PreciseMatrix times(double factor) {
    return build(rowCount, columnCount, (i, j) -> getEntry(i, j).times(factor));
  }

  PreciseMatrix times(PreciseMatrix other) {
    var result = new PreciseMatrix(rowCount, other.columnCount);
    for (int i = 0; i < rowCount; i++) {
      for (int k = 0; k < columnCount; k++) {
        DoubleDouble factor = getEntry(i, k);
        for (int j = 0; factor.high() != 0 && j < other.columnCount; j++) {
          result.setEntry(i, j, result.getEntry(i, j).plus(factor.times(other.getEntry(k, j))));
        }
      }
    }
    return result;
  }

  PreciseMatrix transpose() {
    return build(columnCount, rowCount, (i, j) -> getEntry(j, i));
  }

  /** Returns A Aᵀ. */
  PreciseMatrix computeGram() {
    return times(transpose());
  }

  PreciseMatrix computeKronecker(PreciseMatrix right) {
    int m = right.rowCount;
    int n = right.columnCount;
    return build(
        rowCount * m,
        columnCount * n,
        (i, j) -> getEntry(i / m, j / n).times(right.getEntry(i % m, j % n)));
  }

  PreciseMatrix appendDiagonalBlock(PreciseMatrix block) {
    return build(
        rowCount + block.rowCount,
        columnCount + block.columnCount,
        (i, j) -> {
          if (i < rowCount != j < columnCount) {
            return ZERO;
          }
          return i < rowCount ? getEntry(i, j) : block.getEntry(i - rowCount, j - columnCount);
        });
  }

  PreciseMatrix extractDiagonal() {
    return build(rowCount, columnCount, (i, j) -> i == j ? getEntry(i, j) : ZERO);
  }

  double computeMaxAbs() {
    double max = 0;
    for (double entry : highs) {
      max = Math.max(max, Math.abs(entry));
    }
    return max;
  }

  double computeSquaredNorm() {
    double sum = 0;
    for (double entry : highs) {
      sum += entry * entry;
    }
    return sum;
  }

  double computeMaxRowNorm() {
    double max = 0;
    for (int i = 0; i < rowCount; i++) {
      double sum = 0;
      for (int j = 0; j < columnCount; j++) {
        sum += getDouble(i, j) * getDouble(i, j);
      }
      max = Math.max(max, sum);
    }
    return Math.sqrt(max);
  }

  double[] computeDiagonalRoots() {
    double[] roots = new double[rowCount];
    Arrays.setAll(roots, i -> Math.sqrt(getDouble(i, i)));
    return roots;
  }

  private double[][] roundEntries(EntryFunction function) {
    double[][] rows = new double[rowCount][columnCount];
    for (int i = 0; i < rowCount; i++) {
      for (int j = 0; j < columnCount; j++) {
        rows[i][j] = function.computeEntry(i, j).high() + 0.0; // Normalizes -0.0.
      }
    }
    return rows;
  }

  /** Returns diag(units) A, rounded once. */
  double[][] roundFactor(double[] units) {
    return roundEntries((i, j) -> getEntry(i, j).times(units[i]));
  }

  /** Returns diag(units) A diag(units), rounded once. */
  double[][] roundCovariance(double[] units) {
    return roundEntries((i, j) -> getEntry(i, j).times(units[i]).times(units[j]));
  }

  /** Returns diag(units)⁻¹ A diag(units)⁻¹, rounded once. */
  double[][] roundPrecision(double[] units) {
    return roundEntries(
        (i, j) -> getEntry(i, j).dividedBy(DoubleDouble.of(units[i]).times(units[j])));
  }

  /** Returns diag(rowUnits) A diag(columnUnits)⁻¹, rounded once. */
  double[][] roundMap(double[] rowUnits, double[] columnUnits) {
    return roundEntries(
        (i, j) -> getEntry(i, j).times(rowUnits[i]).dividedBy(DoubleDouble.of(columnUnits[j])));
  }

  /** Returns the first column in {@code units}, rounded once. */
  double[] roundVector(double[] units) {
    double[] vector = new double[rowCount];
    Arrays.setAll(vector, i -> getEntry(i, 0).times(units[i]).high() + 0.0);
    return vector;
  }

  /** Returns the entries [i + offset][i] of {@link #roundCovariance}. */
  double[] roundBand(int offset, double[] units) {
    double[] band = new double[rowCount - offset];
    Arrays.setAll(
        band, i -> getEntry(i + offset, i).times(units[i + offset]).times(units[i]).high());
    return band;
  }
}
