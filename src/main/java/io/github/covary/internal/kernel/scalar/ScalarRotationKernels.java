package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.RotationKernels;

/** The scalar Givens rotations. */
public final class ScalarRotationKernels implements RotationKernels {
  @Override
  public void applyRotations(
      GivensRotations rotations,
      int firstRow,
      int rowCount,
      double[] x,
      int xOffset,
      double[] w,
      int wOffset) {
    for (int i = 0, r = firstRow; i < rowCount; i++, r += rotations.rowStep) {
      double cos = rotations.cos[r];
      double sin = rotations.sin[r];
      for (int l = 0; l < TILE; l++) {
        double entry = x[xOffset + r * TILE + l];
        x[xOffset + (r + rotations.outputRowShift) * TILE + l] =
            fma(w[wOffset + l], sin, entry * cos);
        w[wOffset + l] = fma(w[wOffset + l], cos, entry * -sin);
      }
    }
  }
}
