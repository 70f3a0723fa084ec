package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;

/**
 * M = U [S 0] Vᵀ, with errors relative to ‖M‖. S is in no order, and U and V are only ever applied.
 */
public final class SingularValueDecomposition {
  private final Bidiagonalization bidiagonal;
  private final int rowCount;

  /** Overwrites M, which has at least one row, no more rows than columns, and a norm up to 2¹⁰⁰. */
  public SingularValueDecomposition(PackedMatrix m) {
    bidiagonal = new Bidiagonalization(m);
    rowCount = m.rowCount;
  }

  /** Returns the diagonal of S, in O(n²). */
  public double[] computeSingularValues() {
    PackedMatrix empty = PackedMatrix.createZeros(0, rowCount);
    return Vectors.absElements(new BidiagonalQl(bidiagonal, empty, empty).diagonal);
  }

  /** Replaces two rectangular matrices A and B by A U and B V, and returns the diagonal of S. */
  public double[] applySingularVectors(PackedMatrix a, PackedMatrix b) {
    applyReflectors(bidiagonal.leftReflectors, a);
    applyReflectors(bidiagonal.rightReflectors, b);
    double[] values = new BidiagonalQl(bidiagonal, a, b).diagonal;
    double[] signs = new double[rowCount];
    for (int k = 0; k < rowCount; k++) {
      signs[k] = Math.copySign(1, values[k]);
    }
    for (double[] rowPanel : a.rowPanels) {
      PanelOperations.scaleRows(signs, rowPanel, 0, TILE);
    }
    return Vectors.absElements(values);
  }

  /** Also reverses the columns that the sweeps act on, as {@link QlIteration} expects. */
  private void applyReflectors(ReflectorSequence reflectors, PackedMatrix target) {
    target.mapRows(
        (x, _, _) -> {
          reflectors.multiplyTransposed(x);
          for (int i = 0, j = rowCount - 1; i < j; i++, j--) {
            PanelOperations.swapRows(x, 0, i, j, TILE);
          }
        },
        2.0 * rowCount * target.columnCount);
  }
}
