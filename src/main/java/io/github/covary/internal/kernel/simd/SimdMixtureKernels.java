package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.FOUR_VECTOR_LANES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.THIRD_VECTOR_OFFSET;

import io.github.covary.internal.kernel.MixtureKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD mixture kernels. */
final class SimdMixtureKernels implements MixtureKernels {
  @Override
  public void centerRows(double[] x, int xOffset, double[] center, double[] out) {
    for (int r = 0; r < center.length; r++) {
      DoubleVector shift = DoubleVector.broadcast(DOUBLES, center[r]);
      for (int l = 0; l < TILE; l += LANES) {
        DoubleVector.fromArray(DOUBLES, x, xOffset + r * TILE + l)
            .sub(shift)
            .intoArray(out, r * TILE + l);
      }
    }
  }

  @Override
  public void gatherCentered(
      double[] x,
      int[] indices,
      double[] scales,
      int from,
      int to,
      double[] center,
      double[] sums,
      int offset,
      double[] out) {
    for (int l = 0; l < TILE; l += FOUR_VECTOR_LANES) {
      int lane = offset + l;
      DoubleVector center0 = DoubleVector.fromArray(DOUBLES, center, lane);
      DoubleVector center1 = DoubleVector.fromArray(DOUBLES, center, lane + LANES);
      DoubleVector center2 = DoubleVector.fromArray(DOUBLES, center, lane + THIRD_VECTOR_OFFSET);
      DoubleVector center3 =
          DoubleVector.fromArray(DOUBLES, center, lane + THIRD_VECTOR_OFFSET + LANES);
      DoubleVector sum0 = DoubleVector.fromArray(DOUBLES, sums, lane);
      DoubleVector sum1 = DoubleVector.fromArray(DOUBLES, sums, lane + LANES);
      DoubleVector sum2 = DoubleVector.fromArray(DOUBLES, sums, lane + THIRD_VECTOR_OFFSET);
      DoubleVector sum3 = DoubleVector.fromArray(DOUBLES, sums, lane + THIRD_VECTOR_OFFSET + LANES);
      for (int k = from; k < to; k++) {
        int source = indices[k] * TILE + l;
        int target = (k - from) * TILE + l;
        DoubleVector scale = DoubleVector.broadcast(DOUBLES, scales[k]);
        DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, source).sub(center0).mul(scale);
        DoubleVector x1 =
            DoubleVector.fromArray(DOUBLES, x, source + LANES).sub(center1).mul(scale);
        DoubleVector x2 =
            DoubleVector.fromArray(DOUBLES, x, source + THIRD_VECTOR_OFFSET)
                .sub(center2)
                .mul(scale);
        DoubleVector x3 =
            DoubleVector.fromArray(DOUBLES, x, source + THIRD_VECTOR_OFFSET + LANES)
                .sub(center3)
                .mul(scale);
        x0.intoArray(out, target);
        x1.intoArray(out, target + LANES);
        x2.intoArray(out, target + THIRD_VECTOR_OFFSET);
        x3.intoArray(out, target + THIRD_VECTOR_OFFSET + LANES);
        sum0 = x0.fma(scale, sum0);
        sum1 = x1.fma(scale, sum1);
        sum2 = x2.fma(scale, sum2);
        sum3 = x3.fma(scale, sum3);
      }
      sum0.intoArray(sums, lane);
      sum1.intoArray(sums, lane + LANES);
      sum2.intoArray(sums, lane + THIRD_VECTOR_OFFSET);
      sum3.intoArray(sums, lane + THIRD_VECTOR_OFFSET + LANES);
    }
  }

  /** Tiles of 4, 6 and 6 rows: the first has the least depth to amortize a larger one. */
  @Override
  public void addAffineSquares(
      double[] a,
      double[] bias,
      int startRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] sums,
      int sumsOffset) {
    int endRow = startRow + rowCount;
    for (int l = 0; l < TILE; l += 2 * LANES) {
      addFourSquares(
          a,
          0,
          bias,
          startRow,
          x,
          xOffset + l,
          Math.min(endRow, startRow + 4),
          sums,
          sumsOffset + l);
    }
    for (int r = 4; r < rowCount; r += 6) {
      int depth = Math.min(endRow, startRow + r + 6);
      for (int l = 0; l < TILE; l += 2 * LANES) {
        addSixSquares(a, r, bias, startRow + r, x, xOffset + l, depth, sums, sumsOffset + l);
      }
    }
  }

  private static void addFourSquares(
      double[] a,
      int aOffset,
      double[] bias,
      int biasOffset,
      double[] x,
      int xOffset,
      int depth,
      double[] sums,
      int sumsOffset) {
    DoubleVector z00 = DoubleVector.broadcast(DOUBLES, bias[biasOffset]);
    DoubleVector z01 = z00;
    DoubleVector z10 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 1]);
    DoubleVector z11 = z10;
    DoubleVector z20 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 2]);
    DoubleVector z21 = z20;
    DoubleVector z30 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 3]);
    DoubleVector z31 = z30;
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i < end; i += TILE) {
      DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta);
      DoubleVector x1 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[i]);
      z00 = a0.fma(x0, z00);
      z01 = a0.fma(x1, z01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      z10 = a1.fma(x0, z10);
      z11 = a1.fma(x1, z11);
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      z20 = a2.fma(x0, z20);
      z21 = a2.fma(x1, z21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      z30 = a3.fma(x0, z30);
      z31 = a3.fma(x1, z31);
    }
    DoubleVector sum0 = DoubleVector.fromArray(DOUBLES, sums, sumsOffset);
    sum0 = z10.fma(z10, z00.fma(z00, sum0));
    sum0 = z30.fma(z30, z20.fma(z20, sum0));
    sum0.intoArray(sums, sumsOffset);
    DoubleVector sum1 = DoubleVector.fromArray(DOUBLES, sums, sumsOffset + LANES);
    sum1 = z11.fma(z11, z01.fma(z01, sum1));
    sum1 = z31.fma(z31, z21.fma(z21, sum1));
    sum1.intoArray(sums, sumsOffset + LANES);
  }

  /** The exits are never taken; see {@link GemmMicrokernels#gemmSixRows}. */
  private static void addSixSquares(
      double[] a,
      int aOffset,
      double[] bias,
      int biasOffset,
      double[] x,
      int xOffset,
      int depth,
      double[] sums,
      int sumsOffset) {
    DoubleVector z00 = DoubleVector.broadcast(DOUBLES, bias[biasOffset]);
    DoubleVector z01 = z00;
    DoubleVector z10 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 1]);
    DoubleVector z11 = z10;
    DoubleVector z20 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 2]);
    DoubleVector z21 = z20;
    DoubleVector z30 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 3]);
    DoubleVector z31 = z30;
    DoubleVector z40 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 4]);
    DoubleVector z41 = z40;
    DoubleVector z50 = DoubleVector.broadcast(DOUBLES, bias[biasOffset + 5]);
    DoubleVector z51 = z50;
    int indexDelta = xOffset - aOffset;
    for (int i = aOffset, end = aOffset + depth * TILE; i < end; i += TILE) {
      DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta);
      DoubleVector x1 = DoubleVector.fromArray(DOUBLES, x, i + indexDelta + LANES);
      DoubleVector a0 = DoubleVector.broadcast(DOUBLES, a[i]);
      z00 = a0.fma(x0, z00);
      z01 = a0.fma(x1, z01);
      DoubleVector a1 = DoubleVector.broadcast(DOUBLES, a[i + 1]);
      z10 = a1.fma(x0, z10);
      z11 = a1.fma(x1, z11);
      if (i == -TILE) {
        break;
      }
      DoubleVector a2 = DoubleVector.broadcast(DOUBLES, a[i + 2]);
      z20 = a2.fma(x0, z20);
      z21 = a2.fma(x1, z21);
      DoubleVector a3 = DoubleVector.broadcast(DOUBLES, a[i + 3]);
      z30 = a3.fma(x0, z30);
      z31 = a3.fma(x1, z31);
      if (i == -2 * TILE) {
        break;
      }
      DoubleVector a4 = DoubleVector.broadcast(DOUBLES, a[i + 4]);
      z40 = a4.fma(x0, z40);
      z41 = a4.fma(x1, z41);
      DoubleVector a5 = DoubleVector.broadcast(DOUBLES, a[i + 5]);
      z50 = a5.fma(x0, z50);
      z51 = a5.fma(x1, z51);
    }
    DoubleVector sum0 = DoubleVector.fromArray(DOUBLES, sums, sumsOffset);
    sum0 = z10.fma(z10, z00.fma(z00, sum0));
    sum0 = z30.fma(z30, z20.fma(z20, sum0));
    sum0 = z50.fma(z50, z40.fma(z40, sum0));
    sum0.intoArray(sums, sumsOffset);
    DoubleVector sum1 = DoubleVector.fromArray(DOUBLES, sums, sumsOffset + LANES);
    sum1 = z11.fma(z11, z01.fma(z01, sum1));
    sum1 = z31.fma(z31, z21.fma(z21, sum1));
    sum1 = z51.fma(z51, z41.fma(z41, sum1));
    sum1.intoArray(sums, sumsOffset + LANES);
  }

  @Override
  public void convertToLogTerms(double constant, double[] terms, double[] maxima, int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector term =
          DoubleVector.broadcast(DOUBLES, constant)
              .sub(DoubleVector.fromArray(DOUBLES, terms, i).mul(0.5));
      term.intoArray(terms, i);
      DoubleVector.fromArray(DOUBLES, maxima, i).max(term).intoArray(maxima, i);
    }
    for (; i < length; i++) {
      terms[i] = constant - 0.5 * terms[i];
      maxima[i] = Math.max(maxima[i], terms[i]);
    }
  }

  @Override
  public void sqrtElements(double[] x, int length) {
    int i = 0;
    for (; i < (length & -LANES); i += LANES) {
      DoubleVector.fromArray(DOUBLES, x, i).sqrt().intoArray(x, i);
    }
    for (; i < length; i++) {
      x[i] = Math.sqrt(x[i]);
    }
  }
}
