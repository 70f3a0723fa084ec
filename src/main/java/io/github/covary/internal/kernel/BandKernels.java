package io.github.covary.internal.kernel;

/** Products of the bands of a matrix with a vector. */
public interface BandKernels {
  /**
   * Adds a[aOffset + i] b[bOffset + i] to c[cOffset + i], for i below {@code length}. The range of
   * c must not overlap the others.
   */
  void addProducts(
      double[] a, int aOffset, double[] b, int bOffset, double[] c, int cOffset, int length);

  /**
   * Computes {@link #addProducts} for a[firstBand + k] and bOffset + k, with k from 0 to 3, in one
   * pass over c.
   */
  void addFourProducts(
      double[][] a,
      int firstBand,
      int aOffset,
      double[] b,
      int bOffset,
      double[] c,
      int cOffset,
      int length);
}
