package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.FOUR_VECTOR_LANES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.THIRD_VECTOR_OFFSET;
import static jdk.incubator.vector.VectorOperators.ADD;

import io.github.covary.internal.kernel.VectorKernels;
import io.github.covary.internal.kernel.scalar.ScalarVectorKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD level-1 kernels. */
final class SimdVectorKernels implements VectorKernels {
  private static final ScalarVectorKernels SCALAR = new ScalarVectorKernels();

  @Override
  public void scal(double alpha, double[] x, int xOffset, double[] out, int outOffset, int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector.fromArray(DOUBLES, x, xOffset + i).mul(alpha).intoArray(out, outOffset + i);
    }
    for (; i < length; i++) {
      out[outOffset + i] = x[xOffset + i] * alpha;
    }
  }

  @Override
  public void axpy(
      double alpha,
      double[] x,
      int xOffset,
      double[] y,
      int yOffset,
      double[] out,
      int outOffset,
      int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector addend = DoubleVector.fromArray(DOUBLES, y, yOffset + i);
      DoubleVector.fromArray(DOUBLES, x, xOffset + i)
          .fma(DoubleVector.broadcast(DOUBLES, alpha), addend)
          .intoArray(out, outOffset + i);
    }
    for (; i < length; i++) {
      out[outOffset + i] = fma(x[xOffset + i], alpha, y[yOffset + i]);
    }
  }

  @Override
  public void multiplyElements(double[] scales, double[] x, int xOffset, int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector.fromArray(DOUBLES, x, xOffset + i)
          .mul(DoubleVector.fromArray(DOUBLES, scales, i))
          .intoArray(x, xOffset + i);
    }
    for (; i < length; i++) {
      x[xOffset + i] *= scales[i];
    }
  }

  /** Sums 0 x[i], which is NaN exactly when x[i] is not finite. */
  @Override
  public boolean isFinite(double[] x, int xOffset, int length) {
    DoubleVector zero = DoubleVector.zero(DOUBLES);
    DoubleVector sum0 = zero;
    DoubleVector sum1 = zero;
    int i = 0;
    for (; i != (length & -2 * LANES); i += 2 * LANES) {
      sum0 = DoubleVector.fromArray(DOUBLES, x, xOffset + i).fma(zero, sum0);
      sum1 = DoubleVector.fromArray(DOUBLES, x, xOffset + i + LANES).fma(zero, sum1);
    }
    boolean hasNoNan =
        CAN_USE_MASKS ? sum0.eq(sum1).allTrue() : sum0.add(sum1).reduceLanes(ADD) == 0;
    return hasNoNan && (i == length || SCALAR.isFinite(x, xOffset + i, length - i));
  }

  @Override
  public void scaleRows(double[] scales, double[] x, int xOffset, int rowCount) {
    for (int r = 0; r < rowCount; r++) {
      for (int l = 0; l < TILE; l += LANES) {
        int i = xOffset + r * TILE + l;
        DoubleVector.fromArray(DOUBLES, x, i).mul(scales[r]).intoArray(x, i);
      }
    }
  }

  @Override
  public void scaleLanes(
      double[] scales, int scalesOffset, double[] x, double[] out, int rowCount) {
    for (int l = 0; l < TILE; l += 2 * LANES) {
      DoubleVector s0 = DoubleVector.fromArray(DOUBLES, scales, scalesOffset + l);
      DoubleVector s1 = DoubleVector.fromArray(DOUBLES, scales, scalesOffset + l + LANES);
      for (int i = l; i < rowCount * TILE; i += TILE) {
        DoubleVector.fromArray(DOUBLES, x, i).mul(s0).intoArray(out, i);
        DoubleVector.fromArray(DOUBLES, x, i + LANES).mul(s1).intoArray(out, i + LANES);
      }
    }
  }

  /** Four sums at a time, since two leave the loop waiting for the FMA latency. */
  @Override
  public void sumSquares(double[] x, int xOffset, int rowCount, double[] sums, int sumsOffset) {
    for (int l = 0; l < TILE; l += FOUR_VECTOR_LANES) {
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      DoubleVector s2 = s0;
      DoubleVector s3 = s0;
      for (int r = 0; r < rowCount; r++) {
        int i = xOffset + l + r * TILE;
        DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, i);
        DoubleVector x1 = DoubleVector.fromArray(DOUBLES, x, i + LANES);
        DoubleVector x2 = DoubleVector.fromArray(DOUBLES, x, i + THIRD_VECTOR_OFFSET);
        DoubleVector x3 = DoubleVector.fromArray(DOUBLES, x, i + THIRD_VECTOR_OFFSET + LANES);
        s0 = x0.fma(x0, s0);
        s1 = x1.fma(x1, s1);
        s2 = x2.fma(x2, s2);
        s3 = x3.fma(x3, s3);
      }
      s0.intoArray(sums, sumsOffset + l);
      s1.intoArray(sums, sumsOffset + l + LANES);
      s2.intoArray(sums, sumsOffset + l + THIRD_VECTOR_OFFSET);
      s3.intoArray(sums, sumsOffset + l + THIRD_VECTOR_OFFSET + LANES);
    }
  }

  @Override
  public void sumScaledSquares(
      double[] x,
      int xOffset,
      double[] shift,
      int shiftOffset,
      double[] scales,
      int scalesOffset,
      int rowCount,
      double[] sums) {
    for (int l = 0; l < TILE; l += 2 * LANES) {
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      for (int i = l; i < rowCount * TILE; i += TILE) {
        DoubleVector x0 =
            DoubleVector.fromArray(DOUBLES, x, xOffset + i)
                .sub(DoubleVector.fromArray(DOUBLES, shift, shiftOffset + i))
                .mul(DoubleVector.fromArray(DOUBLES, scales, scalesOffset + i));
        DoubleVector x1 =
            DoubleVector.fromArray(DOUBLES, x, xOffset + i + LANES)
                .sub(DoubleVector.fromArray(DOUBLES, shift, shiftOffset + i + LANES))
                .mul(DoubleVector.fromArray(DOUBLES, scales, scalesOffset + i + LANES));
        s0 = x0.fma(x0, s0);
        s1 = x1.fma(x1, s1);
      }
      s0.intoArray(sums, l);
      s1.intoArray(sums, l + LANES);
    }
  }

  @Override
  public void copyRows(
      double[] source,
      int sourceOffset,
      int sourceStride,
      double[] target,
      int targetOffset,
      int targetStride,
      int rowCount) {
    for (int k = 0; k < rowCount; k++) {
      int sourceRow = sourceOffset + k * sourceStride;
      int targetRow = targetOffset + k * targetStride;
      for (int l = 0; l < TILE; l += 2 * LANES) {
        DoubleVector.fromArray(DOUBLES, source, sourceRow + l).intoArray(target, targetRow + l);
        DoubleVector.fromArray(DOUBLES, source, sourceRow + l + LANES)
            .intoArray(target, targetRow + l + LANES);
      }
    }
  }
}
