package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.VectorKernels;
import java.util.Arrays;

/** The scalar level-1 kernels. */
public final class ScalarVectorKernels implements VectorKernels {
  @Override
  public void scal(double alpha, double[] x, int xOffset, double[] out, int outOffset, int length) {
    for (int i = 0; i < length; i++) {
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
    for (int i = 0; i < length; i++) {
      out[outOffset + i] = fma(x[xOffset + i], alpha, y[yOffset + i]);
    }
  }

  @Override
  public void multiplyElements(double[] scales, double[] x, int xOffset, int length) {
    for (int i = 0; i < length; i++) {
      x[xOffset + i] *= scales[i];
    }
  }

  @Override
  public boolean isFinite(double[] x, int xOffset, int length) {
    for (int i = xOffset; i < xOffset + length; i++) {
      if (!Double.isFinite(x[i])) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void scaleRows(double[] scales, double[] x, int xOffset, int rowCount) {
    for (int r = 0; r < rowCount; r++) {
      scal(scales[r], x, xOffset + r * TILE, x, xOffset + r * TILE, TILE);
    }
  }

  @Override
  public void scaleLanes(
      double[] scales, int scalesOffset, double[] x, double[] out, int rowCount) {
    for (int i = 0; i < rowCount * TILE; i++) {
      out[i] = x[i] * scales[scalesOffset + (i & (TILE - 1))];
    }
  }

  @Override
  public void sumSquares(double[] x, int xOffset, int rowCount, double[] sums, int sumsOffset) {
    for (int l = 0; l < TILE; l += 4) {
      double s0 = 0;
      double s1 = 0;
      double s2 = 0;
      double s3 = 0;
      for (int r = 0; r < rowCount; r++) {
        int rowOffset = xOffset + l + r * TILE;
        s0 = fma(x[rowOffset], x[rowOffset], s0);
        s1 = fma(x[rowOffset + 1], x[rowOffset + 1], s1);
        s2 = fma(x[rowOffset + 2], x[rowOffset + 2], s2);
        s3 = fma(x[rowOffset + 3], x[rowOffset + 3], s3);
      }
      sums[sumsOffset + l] = s0;
      sums[sumsOffset + l + 1] = s1;
      sums[sumsOffset + l + 2] = s2;
      sums[sumsOffset + l + 3] = s3;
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
    Arrays.fill(sums, 0, TILE, 0);
    for (int i = 0; i < rowCount * TILE; i++) {
      double entry = (x[xOffset + i] - shift[shiftOffset + i]) * scales[scalesOffset + i];
      sums[i & (TILE - 1)] = fma(entry, entry, sums[i & (TILE - 1)]);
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
      System.arraycopy(
          source, sourceOffset + k * sourceStride, target, targetOffset + k * targetStride, TILE);
    }
  }
}
