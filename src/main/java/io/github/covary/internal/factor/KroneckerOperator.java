package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/** A ⊗ B: reads a vector as a row-major grid, maps its rows by B and then its columns by A. */
public final class KroneckerOperator<T extends Operator> {

  /** A grid with fewer rows or columns wastes too much of its last panel. */
  private static final int MIN_VECTORIZED_SIDE = 3 * TILE;

  private final T left;
  private final T right;
  private final OperatorCost leftCost;
  private final OperatorCost rightCost;
  private final OperatorCost cost;

  public KroneckerOperator(T left, T right) {
    this.left = left;
    this.right = right;
    leftCost = left.getCost();
    rightCost = right.getCost();
    int rowCount = leftCost.length();
    int columnCount = rightCost.length();
    int n = AllocationLimits.requireDimension((long) rowCount * columnCount);
    double flops =
        columnCount * leftCost.flops()
            + rowCount * rightCost.flops()
            + CostModel.TRANSPOSED_ENTRY * n;
    cost = new OperatorCost(n, flops, Math.min(rowCount, columnCount) >= MIN_VECTORIZED_SIDE);
  }

  public OperatorCost getCost() {
    return cost;
  }

  public void apply(PartMap<T> map, double[] x, int offset, int width) {
    int rowCount = leftCost.length();
    int columnCount = rightCost.length() * width;
    if (width == TILE) {
      for (int i = 0; i < rowCount; i++) {
        map.apply(right, x, offset + i * columnCount, TILE);
      }
    } else {
      applyToFibers(right, rightCost, map, rowCount, x, offset, columnCount, 1);
    }
    applyToFibers(left, leftCost, map, columnCount, x, offset, 1, columnCount);
  }

  /** Entry k of fiber i is x[offset + i fiberStride + k entryStride]. */
  private void applyToFibers(
      T factor,
      OperatorCost cost,
      PartMap<T> map,
      int fiberCount,
      double[] x,
      int offset,
      int fiberStride,
      int entryStride) {
    // Strided entries are best fetched a whole cache line at a time, whatever the factor's panel
    // width.
    int width =
        fiberCount >= 4 && (entryStride == 1 ? cost.getPanelWidth() == TILE : cost.fitsInPanel())
            ? TILE
            : 1;
    int groupCount = (fiberCount - 1) / width + 1;
    double flops = fiberCount * cost.flops();
    if (Parallel.shouldFork(flops)) {
      Parallel.run(
          groupCount,
          flops,
          (from, to) ->
              applyToGroups(
                  factor,
                  cost.length(),
                  map,
                  from * width,
                  Math.min(fiberCount, to * width),
                  x,
                  offset,
                  fiberStride,
                  entryStride,
                  width));
    } else {
      applyToGroups(
          factor, cost.length(), map, 0, fiberCount, x, offset, fiberStride, entryStride, width);
    }
  }

  private void applyToGroups(
      T factor,
      int length,
      PartMap<T> map,
      int from,
      int to,
      double[] x,
      int offset,
      int fiberStride,
      int entryStride,
      int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(length * width);
    for (int first = from; first < to; first += width) {
      int fiberCount = Math.min(width, to - first);
      int start = offset + first * fiberStride;
      if (width == TILE && entryStride == 1) {
        RowMajorView rows = RowMajorView.of(x, start, fiberCount, length);
        rows.packPanel(0, fiberCount, null, panel, width);
        map.apply(factor, panel, 0, width);
        rows.unpackPanel(panel, width, null, 0, fiberCount);
      } else {
        if (fiberCount < width) {
          Arrays.fill(panel, 0, length * width, 0);
        }
        copyFibers(x, start, entryStride, panel, 0, width, fiberCount, length);
        map.apply(factor, panel, 0, width);
        copyFibers(panel, 0, width, x, start, entryStride, fiberCount, length);
      }
    }
    workspace.release();
  }

  /** Copies fibers that start at consecutive indices. */
  private static void copyFibers(
      double[] source,
      int sourceOffset,
      int sourceStride,
      double[] target,
      int targetOffset,
      int targetStride,
      int fiberCount,
      int length) {
    if (fiberCount == TILE) {
      Kernels.getVector()
          .copyRows(source, sourceOffset, sourceStride, target, targetOffset, targetStride, length);
      return;
    }
    for (int l = 0; l < fiberCount; l++) {
      for (int k = 0; k < length; k++) {
        target[targetOffset + l + k * targetStride] = source[sourceOffset + l + k * sourceStride];
      }
    }
  }
}
