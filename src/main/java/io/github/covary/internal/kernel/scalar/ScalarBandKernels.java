package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;

import io.github.covary.internal.kernel.BandKernels;

/** The scalar products with bands. */
public final class ScalarBandKernels implements BandKernels {
  @Override
  public void addProducts(
      double[] a, int aOffset, double[] b, int bOffset, double[] c, int cOffset, int length) {
    for (int i = 0; i < length; i++) {
      c[cOffset + i] = fma(a[aOffset + i], b[bOffset + i], c[cOffset + i]);
    }
  }

  @Override
  public void addFourProducts(
      double[][] a,
      int firstBand,
      int aOffset,
      double[] b,
      int bOffset,
      double[] c,
      int cOffset,
      int length) {
    for (int i = 0; i < length; i++) {
      double sum = fma(a[firstBand][aOffset + i], b[bOffset + i], c[cOffset + i]);
      sum = fma(a[firstBand + 1][aOffset + i], b[bOffset + i + 1], sum);
      sum = fma(a[firstBand + 2][aOffset + i], b[bOffset + i + 2], sum);
      c[cOffset + i] = fma(a[firstBand + 3][aOffset + i], b[bOffset + i + 3], sum);
    }
  }
}
