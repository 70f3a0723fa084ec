package io.github.covary.internal.density;

import io.github.covary.internal.io.ConvertingStorage;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.matrix.UnrolledTriangularMatrix;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;

/** {@link Density} for dimensions so small that packing would cost more than SIMD saves. */
@SuppressWarnings("ArrayRecordComponent") // A job, never compared.
record UnrolledDensity(
    double[] mean,
    UnrolledTriangularMatrix lower,
    PointReader points,
    double[] out,
    double scale,
    double constantTerm)
    implements RangeTask, Runnable {

  @Override
  public void run() {
    Parallel.run(out.length, CostModel.UNROLLED_POINT * out.length, this);
  }

  @Override
  public void run(int from, int to) {
    if (points instanceof ConvertingStorage storage) {
      convertAndEvaluate(storage, from, to);
      return;
    }
    double[] buffer = new double[mean.length];
    for (int i = from; i < to; i++) {
      out[i] =
          constantTerm
              + scale
                  * Density.computeSquaredDistance(
                      mean, lower, points.readRow(i, buffer), points.getOffset(i));
    }
  }

  /** Converts a block of rows at a time. Even a RowCursor costs as much per row as the density. */
  private void convertAndEvaluate(ConvertingStorage storage, int from, int to) {
    int n = mean.length;
    int blockRowCount = ConvertingStorage.countBlockRows(n);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] block = workspace.acquire(blockRowCount * n);
    for (int first = from, rowCount; first < to; first += rowCount) {
      rowCount = Math.min(blockRowCount, to - first);
      storage.copyRows(first, rowCount, block);
      for (int i = 0; i < rowCount; i++) {
        out[first + i] =
            constantTerm + scale * Density.computeSquaredDistance(mean, lower, block, i * n);
      }
    }
    workspace.release();
  }
}
