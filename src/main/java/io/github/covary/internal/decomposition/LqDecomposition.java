package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * M = [L 0] Hᵀ with L lower trapezoidal and H orthogonal: the QR factorization of Mᵀ, by blocks of
 * TILE reflections. Each step first swaps the largest entry forward, which keeps columns of very
 * different scales accurate.
 */
public final class LqDecomposition {
  private final PackedMatrix lower;

  /** Row j is reflection j's vector. */
  private final PackedMatrix reflectors;

  /** One tile per block: the Gram matrix of its Householder vectors. */
  private final double[] reflectorGram;

  private final double[] negatedTaus;
  private final int[] pivotColumns;

  /** Overwrites a rectangular matrix. */
  public LqDecomposition(PackedMatrix matrix) {
    int stepCount = Math.min(matrix.rowCount, matrix.columnCount);
    reflectors = matrix;
    lower = PackedMatrix.createZeros(matrix.rowCount, stepCount);
    negatedTaus = new double[stepCount];
    pivotColumns = new int[stepCount];
    reflectorGram = new double[countBlocks() * TILE * TILE];
    HouseholderReflector reflector = new HouseholderReflector(matrix.columnCount);
    for (int block = 0; block < countBlocks(); block++) {
      factorizePanel(block, reflector);
      updateTrailingPanels(block);
    }
    for (int i = 0; i < matrix.rowCount; i++) {
      for (int k = 0; k < Math.min(i, stepCount); k++) {
        lower.set(i, k, matrix.get(i, k));
        matrix.set(i, k, 0);
      }
    }
  }

  public PackedMatrix getLower() {
    return lower;
  }

  private int countBlocks() {
    return (pivotColumns.length + TILE - 1) / TILE;
  }

  private int getBlockSize(int block) {
    return Math.min(TILE, pivotColumns.length - block * TILE);
  }

  private void factorizePanel(int block, HouseholderReflector reflector) {
    double[] rowPanel = reflectors.rowPanels[block];
    for (int lane = 0; lane < getBlockSize(block); lane++) {
      int step = block * TILE + lane;
      pivotColumns[step] = reflector.loadRow(reflectors, step, step);
      PanelOperations.swapRows(rowPanel, 0, step, pivotColumns[step], TILE);
      PanelOperations.swapRows(reflector.v, 0, step, pivotColumns[step], 1);
      reflector.generateReflector(step);
      reflector.computeDotProducts(rowPanel);
      // Earlier lanes already hold their own vectors, which must stay as they are.
      for (int previousLane = 0; previousLane < lane; previousLane++) {
        reflectorGram[(block * TILE + previousLane) * TILE + lane] =
            reflector.dotProducts[previousLane];
      }
      Arrays.fill(reflector.dotProducts, 0, lane + 1, 0);
      reflector.applyReflector(rowPanel);
      for (int k = step; k < reflectors.columnCount; k++) {
        rowPanel[k * TILE + lane] = reflector.v[k];
      }
      negatedTaus[step] = -reflector.tau;
      lower.set(step, step, reflector.beta);
    }
  }

  private void updateTrailingPanels(int block) {
    int first = block * TILE;
    // The diagonal tile of L is saved while the row panel holds the Householder vectors.
    double[] tile = new double[getBlockSize(block) * TILE];
    double[] rowPanel = reflectors.rowPanels[block];
    int tileOffset = first * TILE;
    System.arraycopy(rowPanel, tileOffset, tile, 0, tile.length);
    for (int k = 0; k < getBlockSize(block); k++) {
      Arrays.fill(rowPanel, tileOffset + k * TILE + k + 1, tileOffset + (k + 1) * TILE, 0);
    }
    int panelCount = reflectors.rowPanels.length - block - 1;
    Parallel.run(
        panelCount,
        4.0 * TILE * TILE * (panelCount + 1) * (reflectors.columnCount - first),
        (from, to) -> {
          for (int s = from; s < to; s++) {
            applyBlockReflector(block, true, reflectors.rowPanels[block + 1 + s], 0, TILE);
          }
        });
    System.arraycopy(tile, 0, rowPanel, tileOffset, tile.length);
  }

  /** x ← Hᵀ x or H x, for a panel. Hᵀ maps the rows of M to those of L. */
  public void applyOrthogonalFactor(boolean isTransposed, double[] x, int offset, int width) {
    for (int i = 0; i < countBlocks(); i++) {
      applyBlockReflector(isTransposed ? i : countBlocks() - 1 - i, isTransposed, x, offset, width);
    }
  }

  private void applyBlockReflector(
      int block, boolean isForward, double[] x, int offset, int width) {
    int first = block * TILE;
    int count = getBlockSize(block);
    for (int step = first; isForward && step < first + count; step++) {
      PanelOperations.swapRows(x, offset, step, pivotColumns[step], width);
    }
    Workspace workspace = Workspace.getForCurrentThread();
    double[] weights = PanelOperations.acquireZeros(workspace, count * width);
    double[] rowPanel = reflectors.rowPanels[block];
    int length = reflectors.columnCount - first;
    PanelOperations.gemm(
        rowPanel, first * TILE, x, offset + first * width, length, weights, 0, count, width);
    if (isForward) {
      PanelOperations.trsm(
          reflectorGram, first * TILE, negatedTaus, first, weights, 0, 0, count, width);
    } else {
      PanelOperations.trsmTransposed(
          reflectorGram, first * TILE, negatedTaus, first, weights, 0, count, width);
    }
    PanelOperations.gemmTransposed(
        rowPanel, first * TILE, weights, 0, count, x, offset + first * width, length, width);
    workspace.release();
    for (int step = first + count - 1; !isForward && step >= first; step--) {
      PanelOperations.swapRows(x, offset, step, pivotColumns[step], width);
    }
  }
}
