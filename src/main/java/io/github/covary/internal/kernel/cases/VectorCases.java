package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.VectorKernels;

/** The cases of {@link VectorKernels}. */
public final class VectorCases extends KernelCases {
  private final VectorKernels kernels;

  public VectorCases(VectorKernels kernels) {
    super(VectorKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    return switch (kernelName) {
      case "scal" -> () -> kernels.scal(0.3, a, 3, x, X_OFFSET, n);
      case "axpy" -> () -> kernels.axpy(0.3, a, 3, x, X_OFFSET, x, X_OFFSET, n);
      case "multiplyElements" -> () -> kernels.multiplyElements(a, x, X_OFFSET, n);
      case "isFinite" -> () -> runIsFinite(n);
      case "scaleRows" -> () -> kernels.scaleRows(a, x, X_OFFSET, n);
      case "scaleLanes" -> () -> kernels.scaleLanes(a, 3, b, x, n);
      case "sumSquares" -> () -> kernels.sumSquares(a, 3, n, x, X_OFFSET);
      case "sumScaledSquares" -> () -> kernels.sumScaledSquares(a, 3, b, 5, a, 9, n, x);
      case "copyRows" ->
          () -> kernels.copyRows(a, 3, n, x, X_OFFSET, TILE + n % 3, computeRowCount(n));
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private void runIsFinite(int n) {
    x[X_OFFSET + n + 1] = Double.NaN;
    requireResult(kernels.isFinite(x, X_OFFSET, n + 1), true, n);
    x[X_OFFSET + 5 * computeRowCount(n) % (n + 1)] = NON_FINITE[n % 3];
    requireResult(kernels.isFinite(x, X_OFFSET, n + 1), false, n);
  }
}
