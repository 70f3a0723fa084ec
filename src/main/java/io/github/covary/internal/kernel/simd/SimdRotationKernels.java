package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.FOUR_VECTOR_LANES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.THIRD_VECTOR_OFFSET;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.RotationKernels;
import jdk.incubator.vector.DoubleVector;

/** The SIMD Givens rotations. */
final class SimdRotationKernels implements RotationKernels {
  @Override
  public void applyRotations(
      GivensRotations rotations,
      int firstRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] w,
      int wOffset) {
    for (int l = 0; l < TILE; l += FOUR_VECTOR_LANES) {
      rotateFourVectors(rotations, firstRow, rowCount, x, xOffset + l, w, wOffset + l);
    }
  }

  /** Four vectors share each rotation's loads and hide its latency. */
  private static void rotateFourVectors(
      GivensRotations rotations,
      int firstRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] w,
      int wOffset) {
    DoubleVector w0 = DoubleVector.fromArray(DOUBLES, w, wOffset);
    DoubleVector w1 = DoubleVector.fromArray(DOUBLES, w, wOffset + LANES);
    DoubleVector w2 = DoubleVector.fromArray(DOUBLES, w, wOffset + THIRD_VECTOR_OFFSET);
    DoubleVector w3 = DoubleVector.fromArray(DOUBLES, w, wOffset + THIRD_VECTOR_OFFSET + LANES);
    for (int r = firstRow, end = firstRow + rowCount * rotations.rowStep;
        r != end;
        r += rotations.rowStep) {
      DoubleVector cos = DoubleVector.broadcast(DOUBLES, rotations.cos[r]);
      DoubleVector sin = DoubleVector.broadcast(DOUBLES, rotations.sin[r]);
      DoubleVector minusSin = sin.neg();
      int inOffset = xOffset + r * TILE;
      int outOffset = inOffset + rotations.outputRowShift * TILE;
      DoubleVector x0 = DoubleVector.fromArray(DOUBLES, x, inOffset);
      DoubleVector x1 = DoubleVector.fromArray(DOUBLES, x, inOffset + LANES);
      DoubleVector x2 = DoubleVector.fromArray(DOUBLES, x, inOffset + THIRD_VECTOR_OFFSET);
      DoubleVector x3 = DoubleVector.fromArray(DOUBLES, x, inOffset + THIRD_VECTOR_OFFSET + LANES);
      w0.fma(sin, x0.mul(cos)).intoArray(x, outOffset);
      w0 = w0.fma(cos, x0.mul(minusSin));
      w1.fma(sin, x1.mul(cos)).intoArray(x, outOffset + LANES);
      w1 = w1.fma(cos, x1.mul(minusSin));
      w2.fma(sin, x2.mul(cos)).intoArray(x, outOffset + THIRD_VECTOR_OFFSET);
      w2 = w2.fma(cos, x2.mul(minusSin));
      w3.fma(sin, x3.mul(cos)).intoArray(x, outOffset + THIRD_VECTOR_OFFSET + LANES);
      w3 = w3.fma(cos, x3.mul(minusSin));
    }
    w0.intoArray(w, wOffset);
    w1.intoArray(w, wOffset + LANES);
    w2.intoArray(w, wOffset + THIRD_VECTOR_OFFSET);
    w3.intoArray(w, wOffset + THIRD_VECTOR_OFFSET + LANES);
  }
}
