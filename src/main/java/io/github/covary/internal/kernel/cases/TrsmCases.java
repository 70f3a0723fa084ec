package io.github.covary.internal.kernel.cases;

import io.github.covary.internal.kernel.TrsmKernels;

/** The cases of {@link TrsmKernels}. */
public final class TrsmCases extends KernelCases {
  private final TrsmKernels kernels;

  public TrsmCases(TrsmKernels kernels) {
    super(TrsmKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    return switch (kernelName) {
      case "trsmFourRows" ->
          () -> kernels.trsmFourRows(a, 3, b, 5, x, X_OFFSET, n / 2, rowCount, n % 2 == 0 ? 1 : -1);
      default -> throw createMissingCaseException(kernelName);
    };
  }
}
