package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Fma.fma;
import static java.util.Objects.requireNonNull;

import io.github.covary.internal.kernel.Kernels;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable symmetric band matrix, stored band by band. A band of zeros takes no memory, so the
 * precision matrix of a lattice is as small as its stencil.
 */
public final class SymmetricBand {

  private final double[] diagonal;

  /** Band k holds the entries (j + k, j), or is null if all are zero. Matrices share bands. */
  private final double[] @Nullable [] bands;

  /** The indices of the bands that are not null, ascending. The first is 0. */
  private final int[] bandIndices;

  /** Takes ownership of the arrays. */
  SymmetricBand(double[] @Nullable [] bands) {
    this.bands = bands;
    diagonal = requireNonNull(bands[0]);
    int[] indices = new int[bands.length];
    int count = 1;
    for (int k = 1; k < bands.length; k++) {
      if (isZero(bands[k])) {
        bands[k] = null;
      } else {
        indices[count++] = k;
      }
    }
    bandIndices = Arrays.copyOf(indices, count);
  }

  /** Copies the bands, of which band k has k entries fewer than the first. */
  public static SymmetricBand of(double[]... bands) {
    double[] @Nullable [] copies = new double[bands.length][];
    for (int k = 0; k < bands.length; k++) {
      copies[k] = k > 0 && isZero(bands[k]) ? null : bands[k].clone();
    }
    return new SymmetricBand(copies);
  }

  private static boolean isZero(double @Nullable [] band) {
    return band == null || PanelOperations.countLeadingZeros(band, 0, band.length) == band.length;
  }

  /** Returns every band, zeros included. The caller must not modify them. */
  public double[][] toBands() {
    double[][] result = new double[bands.length][];
    for (int k = 0; k < bands.length; k++) {
      double[] band = bands[k];
      result[k] = band != null ? band : new double[getSize() - k];
    }
    return result;
  }

  public int getSize() {
    return diagonal.length;
  }

  /** Returns the index of the last band that is not zero. */
  public int getBandwidth() {
    return bandIndices[bandIndices.length - 1];
  }

  /** Returns 0 and the indices of the other bands that are not zero. It must not be modified. */
  public int[] getBandIndices() {
    return bandIndices;
  }

  /** Returns the storage of a band that {@link #getBandIndices} lists. */
  double[] getBand(int bandIndex) {
    return requireNonNull(bands[bandIndex]);
  }

  /** Returns the storage of all bands, with null for those that {@link #getBandIndices} omits. */
  double[] @Nullable [] getStorage() {
    return bands;
  }

  public double[] copyDiagonal() {
    return diagonal.clone();
  }

  public double getEntry(int row, int column) {
    int bandIndex = Math.abs(row - column);
    double[] band = bandIndex < bands.length ? bands[bandIndex] : null;
    return band == null ? 0 : band[Math.min(row, column)];
  }

  public boolean isFinite() {
    for (int k : bandIndices) {
      if (!Kernels.getVector().isFinite(getBand(k), 0, getSize() - k)) {
        return false;
      }
    }
    return true;
  }

  public SymmetricBand scaleCopy(double factor) {
    double[] @Nullable [] scaled = new double[bands.length][];
    for (int k : bandIndices) {
      scaled[k] = Vectors.scale(factor, getBand(k));
    }
    return new SymmetricBand(scaled);
  }

  public SymmetricBand plus(SymmetricBand other) {
    double[] @Nullable [] sum = Arrays.copyOf(bands, Math.max(bands.length, other.bands.length));
    for (int k : other.bandIndices) {
      double[] band = sum[k];
      sum[k] = band == null ? other.getBand(k) : Vectors.add(band, other.getBand(k));
    }
    return new SymmetricBand(sum);
  }

  public SymmetricBand plusDiagonal(double[] entries) {
    return withDiagonal(Vectors.add(diagonal, entries));
  }

  /** Takes ownership of the array. */
  public SymmetricBand withDiagonal(double[] entries) {
    double[] @Nullable [] replaced = bands.clone();
    replaced[0] = entries;
    return new SymmetricBand(replaced);
  }

  /** Returns the submatrix at ascending {@code indices}, which is no wider than this matrix. */
  public SymmetricBand selectSubmatrix(int[] indices) {
    double[] @Nullable [] selected = new double[Math.min(bands.length, indices.length)][];
    selected[0] = Vectors.gatherAtIndices(diagonal, indices);
    for (int b = 1; b < bandIndices.length; b++) {
      double[] band = getBand(bandIndices[b]);
      for (int column = 0, row = 0; column < indices.length; column++) {
        while (row < indices.length && indices[row] - indices[column] < bandIndices[b]) {
          row++;
        }
        if (row < indices.length && indices[row] - indices[column] == bandIndices[b]) {
          double[] target = selected[row - column];
          if (target == null) {
            target = new double[indices.length - (row - column)];
            selected[row - column] = target;
          }
          target[column] = band[indices[column]];
        }
      }
    }
    return new SymmetricBand(selected);
  }

  /** Returns tr(A B). */
  public double computeProductTrace(SymmetricBand other) {
    double trace = 0;
    for (int j = 0; j < getSize(); j++) {
      double offDiagonal = 0;
      for (int b = 1; b < bandIndices.length && bandIndices[b] < getSize() - j; b++) {
        int k = bandIndices[b];
        offDiagonal = fma(getBand(k)[j], other.getEntry(j + k, j), offDiagonal);
      }
      trace += diagonal[j] * other.diagonal[j] + 2 * offDiagonal;
    }
    return trace;
  }
}
