package io.github.covary.internal.kernel.cases;

import io.github.covary.internal.kernel.SymvKernels;

/** The cases of {@link SymvKernels}. */
public final class SymvCases extends KernelCases {
  private final SymvKernels kernels;

  public SymvCases(SymvKernels kernels) {
    super(SymvKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    return switch (kernelName) {
      case "symvPanel" -> () -> kernels.symvPanel(a, n / 3, n, b, SECOND_OFFSET, x, x);
      default -> throw createMissingCaseException(kernelName);
    };
  }
}
