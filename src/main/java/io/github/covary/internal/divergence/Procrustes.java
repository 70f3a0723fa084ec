package io.github.covary.internal.divergence;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.SingularValueDecomposition;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import java.util.stream.IntStream;

/**
 * The minimum of ‖A − B Q‖ over orthogonal Q, in the Frobenius norm, where the narrower matrix is
 * padded with zero columns. With Aᵀ B = U S Vᵀ, it is ‖A U − B V‖, whose square is ‖A‖² + ‖B‖² − 2
 * tr S.
 */
final class Procrustes {
  /** A square below this fraction of ‖A‖² + ‖B‖² has lost three digits to cancellation. */
  private static final double CANCELLATION_RATIO = 1e-3;

  /**
   * The vectors of a singular value σ add an error of ε² σmax² / σ to the square. Those below this
   * fraction of σmax are therefore aligned again, on their own scale.
   */
  private static final double MIN_RESOLVED_RATIO = 1e-5;

  private Procrustes() {}

  /** Modifies neither matrix. Their entries must be finite. */
  static double computeDistance(PackedMatrix a, PackedMatrix b) {
    if (a.columnCount > b.columnCount) {
      return computeDistance(b, a);
    }
    int exponent = Math.getExponent(Math.max(Norms.findMaxMagnitude(a), Norms.findMaxMagnitude(b)));
    double scale = Math.scalb(1.0, -exponent);
    return Math.scalb(
        Math.sqrt(computeSquaredDistance(copyScaled(a, scale), copyScaled(b, scale))), exponent);
  }

  /** Returns a rectangular copy. */
  private static PackedMatrix copyScaled(PackedMatrix matrix, double scale) {
    PackedMatrix copy = PackedMatrix.createZeros(matrix.rowCount, matrix.columnCount);
    for (int s = 0; s < copy.rowPanels.length; s++) {
      Kernels.getVector()
          .scal(
              scale,
              matrix.rowPanels[s],
              0,
              copy.rowPanels[s],
              0,
              matrix.getPanelColumnCount(s) * TILE);
    }
    return copy;
  }

  /** Overwrites both matrices. */
  private static double computeSquaredDistance(PackedMatrix a, PackedMatrix b) {
    double total = Norms.sumElements(PackedMatrix.computeSquaredRowNorms(a, b), a.rowCount);
    if (a.columnCount == 0 || total == 0) {
      return total;
    }
    var svd = new SingularValueDecomposition(a.transpose().multiplyMatrix(b));
    double difference = total - 2 * Norms.sumElements(svd.computeSingularValues(), a.columnCount);
    if (difference >= CANCELLATION_RATIO * total) {
      return difference;
    }
    double[] values = svd.applySingularVectors(a, b);
    double minResolved = MIN_RESOLVED_RATIO * Vectors.findMax(values);
    int[] resolved =
        IntStream.range(0, values.length).filter(k -> values[k] >= minResolved).toArray();
    PackedMatrix residual = selectColumns(a, resolved);
    residual.addScaled(-1, selectColumns(b, resolved));
    double remainder =
        computeDistance(
            selectColumns(a, Vectors.computeComplement(resolved, a.columnCount)),
            selectColumns(b, Vectors.computeComplement(resolved, b.columnCount)));
    return Norms.sumElements(residual.computeSquaredRowNorms(), a.rowCount) + remainder * remainder;
  }

  private static PackedMatrix selectColumns(PackedMatrix matrix, int[] columns) {
    PackedMatrix result = PackedMatrix.createZeros(matrix.rowCount, columns.length);
    for (int s = 0; s < result.rowPanels.length; s++) {
      PanelOperations.gatherRows(matrix.rowPanels[s], 0, columns, result.rowPanels[s], TILE);
    }
    return result;
  }
}
