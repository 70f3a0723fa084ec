package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.runtime.CostModel;
import java.util.Arrays;

/**
 * Adds a block of outer products to L Lᵀ by Householder reflections of [L B], in place and without
 * allocating. L may be singular.
 */
public final class BlockCholeskyUpdate {
  /** Amortizes each reflection's square root and divisions, while a row panel of B takes 4 KiB. */
  public static final int BLOCK_SIZE = 32;

  /** Column 0 holds the column of L that is being reflected, and the others hold B. */
  private final PackedMatrix work;

  private final HouseholderReflector reflector = new HouseholderReflector(BLOCK_SIZE + 1);

  /** Starts with B = 0. */
  public BlockCholeskyUpdate(int dimension) {
    work = PackedMatrix.createZeros(dimension, BLOCK_SIZE + 1);
  }

  public double[] copyColumn(int column) {
    double[] entries = new double[work.rowCount];
    Arrays.setAll(entries, i -> work.get(i, column + 1));
    return entries;
  }

  public void setColumn(int column, double[] entries) {
    for (int s = 0; s < work.rowPanels.length; s++) {
      System.arraycopy(
          entries, s * TILE, work.rowPanels[s], (column + 1) * TILE, work.getPanelRowCount(s));
    }
  }

  /** Sets L Lᵀ to factorScale² L Lᵀ + B diag(columnScales)² Bᵀ, and B to 0. */
  public void updateFactor(PackedMatrix lower, double factorScale, double[] columnScales) {
    CostModel.recordFlops(CostModel.ROTATION * BLOCK_SIZE * work.rowCount * work.rowCount);
    for (double[] rowPanel : work.rowPanels) {
      Kernels.getVector().scaleRows(columnScales, rowPanel, TILE, BLOCK_SIZE);
    }
    for (int i = 0; i < work.rowCount; i++) {
      for (int s = i / TILE; s < work.rowPanels.length; s++) {
        Kernels.getVector()
            .scal(factorScale, lower.rowPanels[s], i * TILE, work.rowPanels[s], 0, TILE);
      }
      eliminateRow(i, lower);
    }
  }

  /** Reflects row i of B into column 0, and stores that as column i of L. */
  private void eliminateRow(int i, PackedMatrix lower) {
    reflector.generateReflector(reflector.loadRow(work, i, 0));
    for (int k = 0; k <= BLOCK_SIZE; k++) {
      work.set(i, k, 0);
    }
    double sign = reflector.beta < 0 ? -1 : 1;
    for (int s = i / TILE; s < work.rowPanels.length; s++) {
      reflector.computeDotProducts(work.rowPanels[s]);
      reflector.applyReflector(work.rowPanels[s]);
      Kernels.getVector().scal(sign, work.rowPanels[s], 0, lower.rowPanels[s], i * TILE, TILE);
    }
    lower.set(i, i, sign * reflector.beta);
  }
}
