package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT0_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT1_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT2_MASK;
import static io.github.covary.internal.kernel.simd.Species.SECOND_VECTOR_OFFSET;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.SmallKalmanKernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import jdk.incubator.vector.DoubleVector;

/**
 * The SIMD steps of a small Kalman filter, for at least four lanes; a column is two vectors. The
 * loops end on {@code !=}, because the setup of a counted loop in C2 takes longer than these loops
 * run (JDK 25).
 */
final class SimdSmallKalmanKernels implements SmallKalmanKernels {
  private static final double[] ZERO_ROW = new double[HALF_TILE];

  @Override
  public double applyMeasurementUpdate(double[] lower, int n, double[] h, int hOffset) {
    DoubleVector g0 = DoubleVector.zero(DOUBLES);
    DoubleVector g1 = g0;
    double sigma = 1;
    double sumOfSquares = 1;
    for (int columnOffset = (n - 1) * TILE; columnOffset != -TILE; columnOffset -= TILE) {
      double f = ScalarBlas.dotHalfTile(lower, columnOffset, h, hOffset);
      sumOfSquares = fma(f, f, sumOfSquares);
      double nextSigma = GivensRotations.computeNextNorm(sumOfSquares, sigma, f);
      DoubleVector cos = DoubleVector.broadcast(DOUBLES, sigma / nextSigma);
      DoubleVector sin = DoubleVector.broadcast(DOUBLES, f / nextSigma);
      sigma = nextSigma;
      DoubleVector column0 = DoubleVector.fromArray(DOUBLES, lower, columnOffset);
      DoubleVector column1 =
          DoubleVector.fromArray(DOUBLES, lower, columnOffset + SECOND_VECTOR_OFFSET);
      column0.mul(cos).sub(sin.mul(g0)).intoArray(lower, columnOffset);
      column1.mul(cos).sub(sin.mul(g1)).intoArray(lower, columnOffset + SECOND_VECTOR_OFFSET);
      g0 = cos.fma(g0, column0.mul(sin));
      g1 = cos.fma(g1, column1.mul(sin));
    }
    g0.intoArray(h, hOffset);
    g1.intoArray(h, hOffset + SECOND_VECTOR_OFFSET);
    return sigma;
  }

  /** Packs A into {@code out}, and then overwrites its columns in ascending order. */
  @Override
  public void trmmRight(double[][] a, double[] lower, int n, double[] out) {
    packLanes(a, 0, n, out);
    if (a.length > LANES) {
      packLanes(a, LANES, n, out);
    }
    int end = n * TILE;
    for (int columnOffset = 0, diagonalIndex = 0;
        columnOffset != end;
        columnOffset += TILE, diagonalIndex += TILE + 1) {
      DoubleVector sum0 = DoubleVector.zero(DOUBLES);
      DoubleVector sum1 = sum0;
      for (int k = columnOffset, index = diagonalIndex; k != end; k += TILE, index++) {
        DoubleVector multiplier = DoubleVector.broadcast(DOUBLES, lower[index]);
        sum0 = multiplier.fma(DoubleVector.fromArray(DOUBLES, out, k), sum0);
        sum1 = multiplier.fma(DoubleVector.fromArray(DOUBLES, out, k + SECOND_VECTOR_OFFSET), sum1);
      }
      sum0.intoArray(out, columnOffset);
      sum1.intoArray(out, columnOffset + SECOND_VECTOR_OFFSET);
    }
  }

  /** Stores whole vectors, because store forwarding fails for a load that spans several stores. */
  private static void packLanes(double[][] a, int firstRow, int n, double[] out) {
    double[] r0 = getRowOrZeros(a, firstRow);
    double[] r1 = getRowOrZeros(a, firstRow + 1);
    double[] r2 = getRowOrZeros(a, firstRow + 2);
    double[] r3 = getRowOrZeros(a, firstRow + 3);
    double[] r4 = getRowOrZeros(a, firstRow + 4);
    double[] r5 = getRowOrZeros(a, firstRow + 5);
    double[] r6 = getRowOrZeros(a, firstRow + 6);
    double[] r7 = getRowOrZeros(a, firstRow + 7);
    for (int j = 0, outOffset = firstRow, end = firstRow + n * TILE;
        outOffset != end;
        j++, outOffset += TILE) {
      DoubleVector column =
          DoubleVector.broadcast(DOUBLES, r0[j])
              .blend(DoubleVector.broadcast(DOUBLES, r1[j]), LANE_BIT0_MASK)
              .blend(
                  DoubleVector.broadcast(DOUBLES, r2[j])
                      .blend(DoubleVector.broadcast(DOUBLES, r3[j]), LANE_BIT0_MASK),
                  LANE_BIT1_MASK);
      if (LANES == 8) {
        column =
            column.blend(
                DoubleVector.broadcast(DOUBLES, r4[j])
                    .blend(DoubleVector.broadcast(DOUBLES, r5[j]), LANE_BIT0_MASK)
                    .blend(
                        DoubleVector.broadcast(DOUBLES, r6[j])
                            .blend(DoubleVector.broadcast(DOUBLES, r7[j]), LANE_BIT0_MASK),
                        LANE_BIT1_MASK),
                LANE_BIT2_MASK);
      }
      column.intoArray(out, outOffset);
    }
  }

  private static double[] getRowOrZeros(double[][] a, int row) {
    return row < a.length ? a[row] : ZERO_ROW;
  }
}
