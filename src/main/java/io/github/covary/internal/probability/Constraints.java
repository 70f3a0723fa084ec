package io.github.covary.internal.probability;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/**
 * The inequalities lower ≤ A z ≤ upper, for a vector z. The arrays are never modified.
 *
 * @param widths upper − lower, computed before the bounds were shifted and rounded
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Constraints(PackedMatrix matrix, double[] lower, double[] upper, double[] widths) {
  int getRowCount() {
    return lower.length;
  }

  /** Returns some inequalities, each multiplied by its nonzero entry of {@code scales}. */
  Constraints selectScaledRows(int[] rows, int columnCount, double[] scales) {
    double[] scaledLower = new double[rows.length];
    double[] scaledUpper = new double[rows.length];
    Arrays.setAll(scaledLower, i -> scales[i] * (scales[i] > 0 ? lower : upper)[rows[i]]);
    Arrays.setAll(scaledUpper, i -> scales[i] * (scales[i] > 0 ? upper : lower)[rows[i]]);
    return new Constraints(
        matrix.selectSubmatrix(rows, 0, columnCount).scaleRows(scales),
        scaledLower,
        scaledUpper,
        Vectors.multiplyElements(
            Vectors.gatherAtIndices(widths, rows), Vectors.absElements(scales)));
  }

  /** Returns M with M Mᵀ = Aᵀ diag(curvatures) A. */
  PackedMatrix computeCurvatureRoot(double[] curvatures) {
    return matrix.copy().scaleRows(Vectors.sqrtElements(curvatures)).transpose();
  }

  /** Returns the standard normal e given that location + stddev e lies within a row's bounds. */
  TruncatedNormal truncateRow(int row, double location, double stddev) {
    return TruncatedNormal.fromInterval(
        (lower[row] - location) / stddev, (upper[row] - location) / stddev, widths[row] / stddev);
  }
}
