package io.github.covary.internal.gradient;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Fma;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.runtime.OperatorCost;

/** Vectors stored one after the other in an array, which unlike a row panel needs no padding. */
final class VectorBatches {
  private VectorBatches() {}

  static RowMajorView viewRows(double[] vectors, int length) {
    return RowMajorView.of(vectors, 0, vectors.length / length, length);
  }

  /** Returns the image of each vector. */
  static double[] mapVectors(PanelMap map, OperatorCost cost, double[] vectors) {
    double[] images = new double[vectors.length];
    PanelLoop.mapRows(
        map, cost, viewRows(vectors, cost.length()), null, viewRows(images, cost.length()));
    return images;
  }

  /** Reads each vector as a row-major grid, and returns the transposed grids. */
  static double[] transposeGrids(double[] vectors, int rowCount, int columnCount) {
    double[] transposed = new double[vectors.length];
    for (int offset = 0; offset < vectors.length; offset += rowCount * columnCount) {
      for (int i = 0; i < rowCount; i++) {
        for (int j = 0; j < columnCount; j++) {
          transposed[offset + j * rowCount + i] = vectors[offset + i * columnCount + j];
        }
      }
    }
    return transposed;
  }

  /** Returns entries [{@code from}, {@code to}) of each vector. */
  static double[] sliceVectors(double[] vectors, int length, int from, int to) {
    double[] slices = new double[vectors.length / length * (to - from)];
    for (int i = 0; i < vectors.length / length; i++) {
      System.arraycopy(vectors, i * length + from, slices, i * (to - from), to - from);
    }
    return slices;
  }

  /** Returns the diagonal of Σᵢ aᵢ bᵢᵀ. */
  static double[] computeOuterDiagonal(double[] a, double[] b, int length) {
    double[] sum = new double[length];
    for (int offset = 0; offset < a.length; offset += length) {
      for (int j = 0; j < length; j++) {
        sum[j] = Fma.fma(a[offset + j], b[offset + j], sum[j]);
      }
    }
    return sum;
  }
}
