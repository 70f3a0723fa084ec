package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;

/**
 * A = P [B 0] Qᵀ for a lower bidiagonal B, by Householder reflections from the right and the left
 * in turn. Each pair takes one pass over A, which applies the previous pair and multiplies by this
 * one.
 */
final class Bidiagonalization {
  /** Row panels per partial sum of a product, which amortizes adding the sums. */
  private static final int PANELS_PER_GROUP = 4;

  /**
   * Beside a matrix of norm about 1, a column below this is zero. Its reciprocal could overflow.
   */
  private static final double MIN_COLUMN_NORM = 0x1p-500;

  final double[] diagonal;
  final double[] subdiagonal;

  /** P. */
  final ReflectorSequence leftReflectors;

  /** Q. */
  final ReflectorSequence rightReflectors;

  private final PackedMatrix a;
  private final HouseholderReflector left;
  private final HouseholderReflector right;

  // The pending update is p vᵀ + u zᵀ.
  private final double[] p;
  private final double[] v;
  private final double[] u;
  private final double[] z;

  /** The column that the left reflection eliminates. */
  private final double[] column;

  /** Per group of panels, its part of Aᵀ column, without the row of the column's first entry. */
  private final double[][] partialSums;

  /** Overwrites A, which has at least one row, no more rows than columns, and a norm up to 2¹⁰⁰. */
  Bidiagonalization(PackedMatrix a) {
    this.a = a;
    diagonal = new double[a.rowCount];
    subdiagonal = new double[a.rowCount];
    leftReflectors = new ReflectorSequence(a.rowCount - 1, a.rowCount, 1);
    rightReflectors = new ReflectorSequence(a.rowCount, a.columnCount, 0);
    left = new HouseholderReflector(a.rowCount);
    right = new HouseholderReflector(a.columnCount);
    p = new double[a.rowPanels.length * TILE];
    u = new double[p.length];
    column = new double[p.length];
    v = new double[a.columnCount];
    z = new double[a.columnCount];
    partialSums = new double[Math.ceilDiv(a.rowPanels.length, PANELS_PER_GROUP)][a.columnCount];
    for (int j = 0; j < a.rowCount; j++) {
      eliminateRow(j);
      if (j + 1 < a.rowCount) {
        updateAndMultiply(j);
        eliminateColumn(j);
      }
    }
  }

  private void eliminateRow(int j) {
    for (int k = j; k < a.columnCount; k++) {
      a.set(j, k, a.get(j, k) + p[j] * v[k] + u[j] * z[k]);
    }
    right.generateReflector(right.loadRow(a, j, j));
    diagonal[j] = right.beta;
    rightReflectors.setReflector(j, right);
  }

  private void updateAndMultiply(int j) {
    int firstPanel = (j + 1) / TILE;
    int firstGroup = firstPanel / PANELS_PER_GROUP;
    Parallel.run(
        partialSums.length - firstGroup,
        (CostModel.STREAMED_ENTRY + CostModel.GEMV_ENTRY) * (a.rowCount - j) * (a.columnCount - j),
        (from, to) -> {
          for (int group = firstGroup + from; group < firstGroup + to; group++) {
            Arrays.fill(partialSums[group], j, a.columnCount, 0);
            int end = Math.min(a.rowPanels.length, (group + 1) * PANELS_PER_GROUP);
            for (int s = Math.max(firstPanel, group * PANELS_PER_GROUP); s < end; s++) {
              processPanel(s, j, partialSums[group]);
            }
          }
        });
    System.arraycopy(right.v, j, v, j, a.columnCount - j);
    System.arraycopy(partialSums[firstGroup], j, z, j, a.columnCount - j);
    for (int group = firstGroup + 1; group < partialSums.length; group++) {
      Kernels.getVector().axpy(1, partialSums[group], j, z, j, z, j, a.columnCount - j);
    }
  }

  private void processPanel(int s, int j, double[] sum) {
    double[] rowPanel = a.rowPanels[s];
    int first = s * TILE;
    Kernels.getRankUpdate()
        .ger2GemvPanel(v, z, right.v, j, a.columnCount, p, u, first, rowPanel, p);
    for (int i = first; i < first + TILE; i++) {
      p[i] *= -right.tau;
      column[i] = i > j + 1 ? rowPanel[PackedMatrix.getIndexInPanel(i, j)] + p[i] : 0;
    }
    PanelOperations.gemmTransposed(
        rowPanel, j * TILE, column, first, TILE, sum, j, a.columnCount - j, 1);
  }

  /** With u = (1, column / (α − β)), sets z = −τ (A + p vᵀ)ᵀ u. */
  private void eliminateColumn(int j) {
    int next = j + 1;
    double alpha = a.get(next, j) + p[next];
    column[next] = alpha;
    int maxIndex = left.loadVector(column, next);
    if (Math.abs(column[maxIndex]) < MIN_COLUMN_NORM) {
      Arrays.fill(left.v, 0);
    }
    left.generateReflector(maxIndex);
    subdiagonal[j] = left.beta;
    leftReflectors.setReflector(j, left);
    u[j] = 0;
    System.arraycopy(left.v, next, u, next, a.rowCount - next);
    double columnScale = left.tau == 0 ? 0 : 1 / (alpha - left.beta);
    double projection = Norms.dot(u, p);
    for (int k = next; k < a.columnCount; k++) {
      z[k] = -left.tau * (a.get(next, k) + columnScale * z[k] + projection * v[k]);
    }
  }
}
