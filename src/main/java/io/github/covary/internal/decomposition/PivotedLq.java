package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import java.util.Arrays;

/** Finds the rank of a square root without squaring it, by reflections with row pivoting. */
public final class PivotedLq {
  private PivotedLq() {}

  /**
   * Factors a matrix, which is overwritten. Row i is dependent once its remainder is at most {@code
   * cutoff} scales[i], which becomes its row error. A row that is no longer than that becomes
   * exactly zero.
   *
   * @param minRank pivots that are taken even below the cutoff, unless their remainder is zero
   */
  public static RankRevealingFactor factorize(
      PackedMatrix matrix, double[] scales, double cutoff, int minRank, int maxRank) {
    int n = matrix.rowCount;
    matrix.scaleRows(Vectors.invertElements(scales));
    double[] squaredNorms = matrix.computeSquaredRowNorms();
    double[] residualSquaredNorms = padToPanels(squaredNorms);
    int[] pivots = new int[Math.min(maxRank, Math.min(n, matrix.columnCount))];

    double[] rowErrors = Vectors.scale(cutoff, scales);
    boolean isBelowCutoff = false;
    int rank = 0;
    for (; rank < pivots.length; rank++) {
      int pivot = Vectors.findMaxIndex(residualSquaredNorms, n);
      if (!(residualSquaredNorms[pivot] > (rank < minRank ? 0 : cutoff * cutoff))) {
        break;
      }
      isBelowCutoff |= residualSquaredNorms[pivot] <= cutoff * cutoff;
      pivots[rank] = pivot;
      rowErrors[pivot] = 0;
      eliminateRow(matrix, pivot, rank, residualSquaredNorms);
    }
    // A pivot below the cutoff shows that the cutoff is too coarse to identify zero rows.
    double[] finalScales = scales.clone();
    for (int i = 0; i < n && !isBelowCutoff; i++) {
      finalScales[i] = squaredNorms[i] > cutoff * cutoff ? scales[i] : 0;
    }
    PackedMatrix columns = matrix.copyColumnRange(0, rank).scaleRows(finalScales);
    return new RankRevealingFactor(
        columns, Arrays.copyOf(pivots, rank), rowErrors, RankQuality.EXACT);
  }

  /** Returns a copy of one value per row, with room for the last row panel's padding. */
  public static double[] padToPanels(double[] values) {
    return Arrays.copyOf(values, Math.ceilDiv(values.length, TILE) * TILE);
  }

  /**
   * Rotates the columns from {@code step} on, so that the pivot row ends with a positive entry
   * there. Sets each row's squared norm past that column, in an array from {@link #padToPanels}.
   */
  public static void eliminateRow(
      PackedMatrix matrix, int pivot, int step, double[] residualSquaredNorms) {
    HouseholderReflector reflector = new HouseholderReflector(matrix.columnCount);
    CostModel.recordFlops(20.0 * matrix.rowCount * (matrix.columnCount - step));
    // Swapping the largest entry forward keeps columns of very different scales accurate.
    int largest = reflector.loadRow(matrix, pivot, step);
    PanelOperations.swapRows(reflector.v, 0, step, largest, 1);
    reflector.generateReflector(step);
    for (int s = 0; s < matrix.rowPanels.length; s++) {
      double[] rowPanel = matrix.rowPanels[s];
      PanelOperations.swapRows(rowPanel, 0, step, largest, TILE);
      reflector.computeDotProducts(rowPanel);
      reflector.applyReflector(rowPanel);
      Kernels.getVector()
          .sumSquares(
              rowPanel,
              (step + 1) * TILE,
              matrix.columnCount - step - 1,
              residualSquaredNorms,
              s * TILE);
    }
    for (int k = step; k < matrix.columnCount; k++) {
      matrix.set(pivot, k, k == step ? reflector.beta : 0);
    }
    residualSquaredNorms[pivot] = 0;
    if (reflector.beta < 0) {
      for (int s = 0; s < matrix.rowPanels.length; s++) {
        PanelOperations.negate(matrix.rowPanels[s], step * TILE, TILE);
      }
    }
  }
}
