package io.github.covary.internal.matrix;

import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.special.LogProduct;

/** A narrow or singular triangular factor, stored column by column from the diagonal down. */
public final class BandMatrix implements LowerBand {
  private final int size;

  /** The number of bands below the diagonal. */
  private final int bandwidth;

  private final double[] data;

  /** Creates a matrix of zeros. */
  public BandMatrix(int size, int bandwidth) {
    this.size = size;
    this.bandwidth = bandwidth;
    long length = size * (bandwidth + 1L);
    data =
        new double
            [AllocationLimits.requireArrayLength(length, size, bandwidth + 1L, "use fewer bands")];
  }

  /** Copies the lower half of a symmetric matrix, for a decomposition to overwrite. */
  public static BandMatrix copyLowerHalf(SymmetricBand matrix) {
    BandMatrix result = new BandMatrix(matrix.getSize(), matrix.getBandwidth());
    for (int k : matrix.getBandIndices()) {
      double[] band = matrix.getBand(k);
      for (int j = 0; j < band.length; j++) {
        result.data[result.getIndex(j + k, j)] = band[j];
      }
    }
    return result;
  }

  private double[] copyBand(int bandIndex) {
    double[] band = new double[size - bandIndex];
    for (int j = 0; j < band.length; j++) {
      band[j] = data[getIndex(j + bandIndex, j)];
    }
    return band;
  }

  public int getBandwidth() {
    return bandwidth;
  }

  @Override
  public int getSize() {
    return size;
  }

  @Override
  public double getDiagonalEntry(int index) {
    return data[getIndex(index, index)];
  }

  @Override
  public double computeGramLogDeterminant() {
    LogProduct product = new LogProduct();
    product.multiplyBy(data, 0, bandwidth + 1, size);
    return 2 * product.computeLog();
  }

  public double getSymmetricEntry(int row, int column) {
    return Math.abs(row - column) > bandwidth
        ? 0
        : data[getIndex(Math.max(row, column), Math.min(row, column))];
  }

  /** Returns the storage itself, for a decomposition to overwrite. */
  public double[] getEntries() {
    return data;
  }

  /** Returns where an entry on or below the diagonal is stored. */
  public int getIndex(int row, int column) {
    return column * bandwidth + row;
  }

  public int countSubdiagonalEntries(int column) {
    return Math.min(bandwidth, size - 1 - column);
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    for (int i = size - 1; i >= 0; i--) {
      applyLowerRow(i, x, offset, getDiagonalEntry(i), 1, width);
    }
  }

  @Override
  public void multiplyTransposed(double[] x, int offset, int width) {
    for (int i = 0; i < size; i++) {
      applyUpperRow(i, x, offset, getDiagonalEntry(i), 1, width);
    }
  }

  @Override
  public void solveNegated(double[] x, int offset, int width) {
    for (int i = 0; i < size; i++) {
      applyLowerRow(i, x, offset, 1, -1 / getDiagonalEntry(i), width);
    }
  }

  @Override
  public void solveTransposedNegated(double[] x, int offset, int width) {
    for (int i = size - 1; i >= 0; i--) {
      applyUpperRow(i, x, offset, 1, -1 / getDiagonalEntry(i), width);
    }
  }

  private void applyLowerRow(
      int i, double[] x, int offset, double beta, double resultScale, int width) {
    int first = Math.max(0, i - bandwidth);
    PanelOperations.gemvRow(
        data,
        getIndex(i, first),
        bandwidth,
        x,
        offset + first * width,
        i - first,
        x,
        offset + i * width,
        beta,
        resultScale,
        width);
  }

  private void applyUpperRow(
      int i, double[] x, int offset, double beta, double resultScale, int width) {
    PanelOperations.gemvRow(
        data,
        getIndex(i + 1, i),
        1,
        x,
        offset + (i + 1) * width,
        countSubdiagonalEntries(i),
        x,
        offset + i * width,
        beta,
        resultScale,
        width);
  }

  @Override
  public SymmetricBand computeSelectedInverse(int... bandIndices) {
    int requestedBandwidth = bandIndices[bandIndices.length - 1];
    BandMatrix inverse = new BandMatrix(size, Math.max(bandwidth, requestedBandwidth));
    for (int j = size - 1; j >= 0; j--) {
      double reciprocal = 1 / getDiagonalEntry(j);
      for (int i = j + inverse.countSubdiagonalEntries(j); i >= j; i--) {
        double sum = i == j ? reciprocal : 0;
        for (int k = j + 1; k <= j + countSubdiagonalEntries(j); k++) {
          sum -= data[getIndex(k, j)] * inverse.getSymmetricEntry(i, k);
        }
        inverse.data[inverse.getIndex(i, j)] = sum * reciprocal;
      }
    }
    double[][] bands = new double[requestedBandwidth + 1][];
    for (int k : bandIndices) {
      bands[k] = inverse.copyBand(k);
    }
    return new SymmetricBand(bands);
  }
}
