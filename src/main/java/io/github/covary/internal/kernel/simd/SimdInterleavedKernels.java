package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.FOUR_VECTOR_LANES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import io.github.covary.internal.kernel.InterleavedKernels;
import io.github.covary.internal.kernel.scalar.ScalarInterleavedKernels;
import jdk.incubator.vector.DoubleVector;

/**
 * The SIMD kernels for one matrix per lane. A sum runs in four vectors, which hides the latency of
 * its FMAs. With eight lanes the last two are never stored, so C2 removes them.
 */
final class SimdInterleavedKernels implements InterleavedKernels {

  // The offsets of the third and fourth vectors.
  private static final int THIRD = Species.THIRD_VECTOR_OFFSET;
  private static final int FOURTH = THIRD + LANES;

  @Override
  public void factorize(double[] a, int n, double[] margins, double[] lower, double[] ratios) {
    for (int l = 0; l < TILE; l += LANES) {
      broadcast(DOUBLES, 1.0).intoArray(ratios, l);
    }
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      factorizePivot(a, n, j, column, margins, lower, ratios);
      eliminateColumn(a, n, j, column, lower, ratios);
    }
  }

  /** Sets entry (j, j) of {@code lower}, and row 1 of {@code ratios} to its reciprocal. */
  private static void factorizePivot(
      double[] a, int n, int j, int column, double[] margins, double[] lower, double[] ratios) {
    for (int l = 0; l != TILE; l += LANES) {
      DoubleVector sum = DoubleVector.zero(DOUBLES);
      for (int k = j * TILE + l, stride = n * TILE; k != column + l; k += stride) {
        stride -= TILE;
        DoubleVector entry = fromArray(DOUBLES, lower, k);
        sum = entry.fma(entry, sum);
      }
      DoubleVector variance = fromArray(DOUBLES, a, column + l);
      DoubleVector root = variance.sub(sum).sqrt();
      DoubleVector reciprocal = broadcast(DOUBLES, 1.0).div(root);
      variance
          .add(fromArray(DOUBLES, margins, j * TILE + l))
          .mul(reciprocal)
          .mul(reciprocal)
          .mul(fromArray(DOUBLES, ratios, l))
          .intoArray(ratios, l);
      reciprocal.intoArray(ratios, TILE + l);
      root.intoArray(lower, column + l);
    }
  }

  /** Sets column j of {@code lower} below its diagonal. */
  private static void eliminateColumn(
      double[] a, int n, int j, int column, double[] lower, double[] ratios) {
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      for (int i = TILE, end = (n - j) * TILE; i != end; i += TILE) {
        DoubleVector s0 = DoubleVector.zero(DOUBLES);
        DoubleVector s1 = s0;
        DoubleVector s2 = s0;
        DoubleVector s3 = s0;
        for (int k = j * TILE + l, stride = n * TILE; stride != end; k += stride) {
          stride -= TILE;
          s0 = fromArray(DOUBLES, lower, k + i).fma(fromArray(DOUBLES, lower, k), s0);
          s1 =
              fromArray(DOUBLES, lower, k + i + LANES)
                  .fma(fromArray(DOUBLES, lower, k + LANES), s1);
          s2 =
              fromArray(DOUBLES, lower, k + i + THIRD)
                  .fma(fromArray(DOUBLES, lower, k + THIRD), s2);
          s3 =
              fromArray(DOUBLES, lower, k + i + FOURTH)
                  .fma(fromArray(DOUBLES, lower, k + FOURTH), s3);
        }
        int row = column + i + l;
        fromArray(DOUBLES, a, row)
            .sub(s0)
            .mul(fromArray(DOUBLES, ratios, TILE + l))
            .intoArray(lower, row);
        fromArray(DOUBLES, a, row + LANES)
            .sub(s1)
            .mul(fromArray(DOUBLES, ratios, TILE + l + LANES))
            .intoArray(lower, row + LANES);
        if (THIRD != 0) {
          fromArray(DOUBLES, a, row + THIRD)
              .sub(s2)
              .mul(fromArray(DOUBLES, ratios, TILE + l + THIRD))
              .intoArray(lower, row + THIRD);
          fromArray(DOUBLES, a, row + FOURTH)
              .sub(s3)
              .mul(fromArray(DOUBLES, ratios, TILE + l + FOURTH))
              .intoArray(lower, row + FOURTH);
        }
      }
    }
  }

  @Override
  public void solveLower(double[] lower, int lowerOffset, int n, double[] x, int xOffset) {
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      for (int i = l, end = n * TILE + l; i != end; i += TILE) {
        DoubleVector s0 = DoubleVector.zero(DOUBLES);
        DoubleVector s1 = s0;
        DoubleVector s2 = s0;
        DoubleVector s3 = s0;
        int entry = lowerOffset + i;
        int row = xOffset + i;
        for (int k = xOffset + l, stride = n * TILE; k != row; k += TILE) {
          s0 = fromArray(DOUBLES, lower, entry).fma(fromArray(DOUBLES, x, k), s0);
          s1 = fromArray(DOUBLES, lower, entry + LANES).fma(fromArray(DOUBLES, x, k + LANES), s1);
          s2 = fromArray(DOUBLES, lower, entry + THIRD).fma(fromArray(DOUBLES, x, k + THIRD), s2);
          s3 = fromArray(DOUBLES, lower, entry + FOURTH).fma(fromArray(DOUBLES, x, k + FOURTH), s3);
          stride -= TILE;
          entry += stride;
        }
        fromArray(DOUBLES, x, row).sub(s0).div(fromArray(DOUBLES, lower, entry)).intoArray(x, row);
        fromArray(DOUBLES, x, row + LANES)
            .sub(s1)
            .div(fromArray(DOUBLES, lower, entry + LANES))
            .intoArray(x, row + LANES);
        if (THIRD != 0) {
          fromArray(DOUBLES, x, row + THIRD)
              .sub(s2)
              .div(fromArray(DOUBLES, lower, entry + THIRD))
              .intoArray(x, row + THIRD);
          fromArray(DOUBLES, x, row + FOURTH)
              .sub(s3)
              .div(fromArray(DOUBLES, lower, entry + FOURTH))
              .intoArray(x, row + FOURTH);
        }
      }
    }
  }

  @Override
  public void computeSharedDistance(
      double[] point,
      int pointOffset,
      double[] means,
      double[] lower,
      double[] reciprocals,
      int n,
      double[] work,
      double[] out,
      int outOffset) {
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      DoubleVector d0 = DoubleVector.zero(DOUBLES);
      DoubleVector d1 = d0;
      DoubleVector d2 = d0;
      DoubleVector d3 = d0;
      for (int i = l, end = n * TILE + l, index = pointOffset; i != end; i += TILE, index++) {
        DoubleVector s0 = DoubleVector.zero(DOUBLES);
        DoubleVector s1 = s0;
        DoubleVector s2 = s0;
        DoubleVector s3 = s0;
        for (int k = l, entry = i, stride = n * TILE; k != i; k += TILE, entry += stride) {
          s0 = fromArray(DOUBLES, lower, entry).fma(fromArray(DOUBLES, work, k), s0);
          s1 =
              fromArray(DOUBLES, lower, entry + LANES).fma(fromArray(DOUBLES, work, k + LANES), s1);
          s2 =
              fromArray(DOUBLES, lower, entry + THIRD).fma(fromArray(DOUBLES, work, k + THIRD), s2);
          s3 =
              fromArray(DOUBLES, lower, entry + FOURTH)
                  .fma(fromArray(DOUBLES, work, k + FOURTH), s3);
          stride -= TILE;
        }
        DoubleVector x = broadcast(DOUBLES, point[index]);
        s0 = x.sub(fromArray(DOUBLES, means, i)).sub(s0).mul(fromArray(DOUBLES, reciprocals, i));
        s1 =
            x.sub(fromArray(DOUBLES, means, i + LANES))
                .sub(s1)
                .mul(fromArray(DOUBLES, reciprocals, i + LANES));
        s2 =
            x.sub(fromArray(DOUBLES, means, i + THIRD))
                .sub(s2)
                .mul(fromArray(DOUBLES, reciprocals, i + THIRD));
        s3 =
            x.sub(fromArray(DOUBLES, means, i + FOURTH))
                .sub(s3)
                .mul(fromArray(DOUBLES, reciprocals, i + FOURTH));
        d0 = s0.fma(s0, d0);
        d1 = s1.fma(s1, d1);
        d2 = s2.fma(s2, d2);
        d3 = s3.fma(s3, d3);
        s0.intoArray(work, i);
        s1.intoArray(work, i + LANES);
        if (THIRD != 0) {
          s2.intoArray(work, i + THIRD);
          s3.intoArray(work, i + FOURTH);
        }
      }
      d0.intoArray(out, outOffset + l);
      d1.intoArray(out, outOffset + l + LANES);
      if (THIRD != 0) {
        d2.intoArray(out, outOffset + l + THIRD);
        d3.intoArray(out, outOffset + l + FOURTH);
      }
    }
  }

  @Override
  public void addLowerProduct(double[] lower, int n, double[] x, double[] out) {
    int entry = 0;
    for (int j = 0, end = n * TILE; j != end; j += TILE) {
      for (int i = j; i != end; i += LANES, entry += LANES) {
        fromArray(DOUBLES, lower, entry)
            .fma(fromArray(DOUBLES, x, j + (i & (TILE - 1))), fromArray(DOUBLES, out, i))
            .intoArray(out, i);
      }
    }
  }

  @Override
  public void multiplyDiagonal(double[] lower, int n, double[] out) {
    for (int l = 0; l != TILE; l += LANES) {
      DoubleVector product = broadcast(DOUBLES, 1.0);
      DoubleVector guard = broadcast(DOUBLES, ScalarInterleavedKernels.UNDERFLOW_GUARD);
      for (int entry = l, stride = n * TILE; stride != 0; entry += stride, stride -= TILE) {
        DoubleVector diagonal = fromArray(DOUBLES, lower, entry);
        product = product.mul(diagonal);
        guard = guard.mul(diagonal);
      }
      product.add(DoubleVector.zero(DOUBLES).div(guard)).intoArray(out, l);
    }
  }

  @Override
  public void multiplyShared(
      double[] a,
      int aOffset,
      int aStride,
      int rowCount,
      double[] x,
      int xOffset,
      int length,
      double[] out,
      int outOffset) {
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      int end = xOffset + length * TILE + l;
      for (int row = outOffset + l, rowEnd = row + rowCount * TILE, start = aOffset;
          row != rowEnd;
          row += TILE, start += aStride) {
        DoubleVector s0 = DoubleVector.zero(DOUBLES);
        DoubleVector s1 = s0;
        DoubleVector s2 = s0;
        DoubleVector s3 = s0;
        for (int k = xOffset + l, entry = start; k != end; k += TILE, entry++) {
          DoubleVector multiplier = broadcast(DOUBLES, a[entry]);
          s0 = multiplier.fma(fromArray(DOUBLES, x, k), s0);
          s1 = multiplier.fma(fromArray(DOUBLES, x, k + LANES), s1);
          s2 = multiplier.fma(fromArray(DOUBLES, x, k + THIRD), s2);
          s3 = multiplier.fma(fromArray(DOUBLES, x, k + FOURTH), s3);
        }
        s0.intoArray(out, row);
        s1.intoArray(out, row + LANES);
        if (THIRD != 0) {
          s2.intoArray(out, row + THIRD);
          s3.intoArray(out, row + FOURTH);
        }
      }
    }
  }

  @Override
  public void addGram(double[] m, int n, int columnCount, double[] q, double[] out) {
    int stride = n * TILE;
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      int entry = 0;
      for (int j = 0; j != stride; j += TILE) {
        int end = columnCount * stride + j + l;
        for (int i = 0; i != stride - j; i += TILE, entry++) {
          DoubleVector s0 = broadcast(DOUBLES, q[entry]);
          DoubleVector s1 = s0;
          DoubleVector s2 = s0;
          DoubleVector s3 = s0;
          for (int k = j + l; k != end; k += stride) {
            s0 = fromArray(DOUBLES, m, k + i).fma(fromArray(DOUBLES, m, k), s0);
            s1 = fromArray(DOUBLES, m, k + i + LANES).fma(fromArray(DOUBLES, m, k + LANES), s1);
            s2 = fromArray(DOUBLES, m, k + i + THIRD).fma(fromArray(DOUBLES, m, k + THIRD), s2);
            s3 = fromArray(DOUBLES, m, k + i + FOURTH).fma(fromArray(DOUBLES, m, k + FOURTH), s3);
          }
          int row = entry * TILE + l;
          s0.intoArray(out, row);
          s1.intoArray(out, row + LANES);
          if (THIRD != 0) {
            s2.intoArray(out, row + THIRD);
            s3.intoArray(out, row + FOURTH);
          }
        }
      }
    }
  }

  /** Rows 3 j to 3 j + 2 of {@code work} hold fⱼ and the two coefficients of column j. */
  @Override
  public void applyObservation(
      double[] h,
      int hOffset,
      int n,
      double[] innovation,
      int innovationOffset,
      double[] prior,
      double[] posterior,
      double[] shift,
      double[] evidence,
      double[] work) {
    for (int j = 0, column = 0; j < n; column += (n - j++) * TILE) {
      multiplyShared(h, hOffset + j, 0, 1, prior, column, n - j, work, 3 * j * TILE);
    }
    multiplyShared(h, hOffset, 0, 1, shift, 0, n, work, 3 * n * TILE);
    computeRotations(n, innovation, innovationOffset, evidence, work);
    rotateRows(n, prior, posterior, shift, work);
  }

  /** Replaces hᵀ shift, in the last row of {@code work}, by the weight e / s of the gain. */
  private static void computeRotations(
      int n, double[] innovation, int innovationOffset, double[] evidence, double[] work) {
    DoubleVector one = broadcast(DOUBLES, 1.0);
    for (int l = 0; l != TILE; l += LANES) {
      DoubleVector variance = one;
      DoubleVector stddev = one;
      int weightIndex = 3 * n * TILE + l;
      for (int index = weightIndex; index != l; ) {
        index -= 3 * TILE;
        DoubleVector f = fromArray(DOUBLES, work, index);
        DoubleVector nextVariance = f.fma(f, variance);
        DoubleVector nextStddev = nextVariance.sqrt();
        DoubleVector reciprocal = one.div(stddev.mul(nextStddev));
        variance.mul(reciprocal).intoArray(work, index + TILE);
        f.mul(reciprocal).neg().intoArray(work, index + 2 * TILE);
        variance = nextVariance;
        stddev = nextStddev;
      }
      DoubleVector residual =
          fromArray(DOUBLES, innovation, innovationOffset + l)
              .sub(fromArray(DOUBLES, work, weightIndex));
      DoubleVector weight = residual.div(variance);
      weight.intoArray(work, weightIndex);
      residual.fma(weight, fromArray(DOUBLES, evidence, l)).intoArray(evidence, l);
      fromArray(DOUBLES, evidence, TILE + l).mul(stddev).intoArray(evidence, TILE + l);
    }
  }

  private static void rotateRows(
      int n, double[] prior, double[] posterior, double[] shift, double[] work) {
    int end = n * TILE;
    for (int l = 0; l != TILE; l += FOUR_VECTOR_LANES) {
      for (int i = 0, diagonal = l; i != end; diagonal += end - i, i += TILE) {
        DoubleVector g0 = DoubleVector.zero(DOUBLES);
        DoubleVector g1 = g0;
        DoubleVector g2 = g0;
        DoubleVector g3 = g0;
        for (int j = i, entry = diagonal; j != -TILE; entry -= end - j, j -= TILE) {
          int f = 3 * j + l;
          DoubleVector e0 = fromArray(DOUBLES, prior, entry);
          DoubleVector e1 = fromArray(DOUBLES, prior, entry + LANES);
          DoubleVector e2 = fromArray(DOUBLES, prior, entry + THIRD);
          DoubleVector e3 = fromArray(DOUBLES, prior, entry + FOURTH);
          e0.fma(fromArray(DOUBLES, work, f + TILE), g0.mul(fromArray(DOUBLES, work, f + 2 * TILE)))
              .intoArray(posterior, entry);
          e1.fma(
                  fromArray(DOUBLES, work, f + (TILE + LANES)),
                  g1.mul(fromArray(DOUBLES, work, f + (2 * TILE + LANES))))
              .intoArray(posterior, entry + LANES);
          if (THIRD != 0) {
            e2.fma(
                    fromArray(DOUBLES, work, f + (TILE + THIRD)),
                    g2.mul(fromArray(DOUBLES, work, f + (2 * TILE + THIRD))))
                .intoArray(posterior, entry + THIRD);
            e3.fma(
                    fromArray(DOUBLES, work, f + (TILE + FOURTH)),
                    g3.mul(fromArray(DOUBLES, work, f + (2 * TILE + FOURTH))))
                .intoArray(posterior, entry + FOURTH);
          }
          g0 = e0.fma(fromArray(DOUBLES, work, f), g0);
          g1 = e1.fma(fromArray(DOUBLES, work, f + LANES), g1);
          g2 = e2.fma(fromArray(DOUBLES, work, f + THIRD), g2);
          g3 = e3.fma(fromArray(DOUBLES, work, f + FOURTH), g3);
        }
        int row = i + l;
        int weight = 3 * end + l;
        g0.fma(fromArray(DOUBLES, work, weight), fromArray(DOUBLES, shift, row))
            .intoArray(shift, row);
        g1.fma(fromArray(DOUBLES, work, weight + LANES), fromArray(DOUBLES, shift, row + LANES))
            .intoArray(shift, row + LANES);
        if (THIRD != 0) {
          g2.fma(fromArray(DOUBLES, work, weight + THIRD), fromArray(DOUBLES, shift, row + THIRD))
              .intoArray(shift, row + THIRD);
          g3.fma(fromArray(DOUBLES, work, weight + FOURTH), fromArray(DOUBLES, shift, row + FOURTH))
              .intoArray(shift, row + FOURTH);
        }
      }
    }
  }
}
