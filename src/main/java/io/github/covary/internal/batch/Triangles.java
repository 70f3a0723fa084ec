package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.InterleavedKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.Workspace;

/** The layout of the triangles of {@link InterleavedKernels}, and loops over their columns. */
final class Triangles {
  private Triangles() {}

  static int countRows(int n) {
    return n * (n + 1) / 2;
  }

  /** Returns the offset of the panel row that holds entry (i, j), for j ≤ i. */
  static int getOffset(int n, int i, int j) {
    return (countRows(n) - countRows(n - j) + i - j) * TILE;
  }

  /** Returns the column-major n × n matrix, with zeros above its diagonal. */
  static double[] acquireSquare(double[] lower, int n, Workspace workspace) {
    double[] square = PanelOperations.acquireZeros(workspace, n * n * TILE);
    for (int j = 0; j < n; j++) {
      System.arraycopy(lower, getOffset(n, j, j), square, (j * n + j) * TILE, (n - j) * TILE);
    }
    return square;
  }

  /** Returns the n rows of the diagonal of L Lᵀ. */
  static double[] acquireVariances(double[] lower, int n, Workspace workspace) {
    double[] variances = PanelOperations.acquireZeros(workspace, n * TILE);
    for (int j = 0, entry = 0; j < n; j++) {
      for (int i = j * TILE; i < n * TILE; i++, entry++) {
        variances[i] += lower[entry] * lower[entry];
      }
    }
    return variances;
  }

  /** Returns the row ‖L⁻¹ B‖², in the Frobenius norm. Overwrites the triangle B. */
  static double[] acquireSolveNorms(double[] lower, int n, double[] b, Workspace workspace) {
    for (int j = 0; j < n; j++) {
      int column = getOffset(n, j, j);
      Kernels.getInterleaved().solveLower(lower, column, n - j, b, column);
    }
    double[] squaredNorms = workspace.acquire(TILE);
    Kernels.getVector().sumSquares(b, 0, countRows(n), squaredNorms, 0);
    return squaredNorms;
  }
}
