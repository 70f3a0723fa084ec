package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.BandKernels;
import io.github.covary.internal.kernel.scalar.ScalarBandKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD products with bands. */
final class SimdBandKernels implements BandKernels {
  private static final ScalarBandKernels SCALAR = new ScalarBandKernels();

  @Override
  public void addProducts(
      double[] a, int aOffset, double[] b, int bOffset, double[] c, int cOffset, int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector.fromArray(DOUBLES, a, aOffset + i)
          .fma(
              DoubleVector.fromArray(DOUBLES, b, bOffset + i),
              DoubleVector.fromArray(DOUBLES, c, cOffset + i))
          .intoArray(c, cOffset + i);
    }
    for (; i < length; i++) {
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
    double[] a0 = a[firstBand];
    double[] a1 = a[firstBand + 1];
    double[] a2 = a[firstBand + 2];
    double[] a3 = a[firstBand + 3];
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector sum = DoubleVector.fromArray(DOUBLES, c, cOffset + i);
      sum =
          DoubleVector.fromArray(DOUBLES, a0, aOffset + i)
              .fma(DoubleVector.fromArray(DOUBLES, b, bOffset + i), sum);
      sum =
          DoubleVector.fromArray(DOUBLES, a1, aOffset + i)
              .fma(DoubleVector.fromArray(DOUBLES, b, bOffset + i + 1), sum);
      sum =
          DoubleVector.fromArray(DOUBLES, a2, aOffset + i)
              .fma(DoubleVector.fromArray(DOUBLES, b, bOffset + i + 2), sum);
      sum =
          DoubleVector.fromArray(DOUBLES, a3, aOffset + i)
              .fma(DoubleVector.fromArray(DOUBLES, b, bOffset + i + 3), sum);
      sum.intoArray(c, cOffset + i);
    }
    SCALAR.addFourProducts(a, firstBand, aOffset + i, b, bOffset + i, c, cOffset + i, length - i);
  }
}
