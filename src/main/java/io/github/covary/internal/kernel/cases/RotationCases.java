package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.RotationKernels;

/** The cases of {@link RotationKernels}. */
public final class RotationCases extends KernelCases {
  private final RotationKernels kernels;

  public RotationCases(RotationKernels kernels) {
    super(RotationKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    return switch (kernelName) {
      case "applyRotations" -> prepareApplyRotations(n);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private Runnable prepareApplyRotations(int n) {
    GivensRotations rotations =
        new GivensRotations(3 * TILE, n % 2 == 0 ? 1 : -1, n % 4 == 1 ? 1 : 0);
    for (int row = 0; row < 3 * TILE; row++) {
      rotations.setRotation(row, a[row], b[row]);
    }
    return () ->
        kernels.applyRotations(rotations, 20, computeRowCount(n), x, X_OFFSET, x, SECOND_OFFSET);
  }
}
