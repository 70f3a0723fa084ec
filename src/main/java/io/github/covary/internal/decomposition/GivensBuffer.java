package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;

/**
 * Buffers the rotations of QL sweeps for a matrix of vectors. Several are applied to one row panel
 * before the next, so that it stays in cache and row panels can go to different threads.
 */
final class GivensBuffer {
  /** Enough sweeps to amortize loading a row panel, and forking. */
  private static final int BUFFER_CAPACITY = 96;

  private final PackedMatrix vectors;
  private final GivensRotations[] rotations = new GivensRotations[BUFFER_CAPACITY];
  private final int[] firstColumns = new int[BUFFER_CAPACITY];
  private final int[] lastColumns = new int[BUFFER_CAPACITY];
  private int sweepCount;

  GivensBuffer(PackedMatrix vectors) {
    this.vectors = vectors;
  }

  /** Starts a sweep over columns {@code last} down to {@code first}. */
  void addSweep(int first, int last) {
    if (sweepCount == BUFFER_CAPACITY) {
      flushSweeps();
    }
    if (rotations[sweepCount] == null) {
      rotations[sweepCount] = new GivensRotations(vectors.columnCount, -1, 1);
    }
    firstColumns[sweepCount] = first;
    lastColumns[sweepCount] = last;
    sweepCount++;
  }

  /** Makes the current sweep map columns (x, y) = (i, i + 1) to (cos x − sin y, sin x + cos y). */
  void setRotation(int i, double cos, double sin) {
    // The kernel exchanges the two columns, and negates the running one at every step.
    boolean isNegated = (lastColumns[sweepCount - 1] - i) % 2 == 0;
    rotations[sweepCount - 1].setRotation(i, sin, isNegated ? -cos : cos);
  }

  void flushSweeps() {
    Parallel.run(
        vectors.rowPanels.length,
        CostModel.ROTATION * sweepCount * vectors.rowCount * (lastColumns[0] - firstColumns[0]),
        this::applyToPanels);
    sweepCount = 0;
  }

  private void applyToPanels(int from, int to) {
    double[] runningColumn = new double[TILE];
    for (int s = from; s < to; s++) {
      double[] rowPanel = vectors.rowPanels[s];
      for (int i = 0; i < sweepCount; i++) {
        int length = lastColumns[i] - firstColumns[i];
        Kernels.getVector().copyRows(rowPanel, lastColumns[i] * TILE, 0, runningColumn, 0, 0, 1);
        Kernels.getRotation()
            .applyRotations(
                rotations[i], lastColumns[i] - 1, length, rowPanel, 0, runningColumn, 0);
        Kernels.getVector()
            .scal(
                length % 2 == 0 ? 1 : -1, runningColumn, 0, rowPanel, firstColumns[i] * TILE, TILE);
      }
    }
  }
}
