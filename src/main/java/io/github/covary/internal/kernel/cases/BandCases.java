package io.github.covary.internal.kernel.cases;

import io.github.covary.internal.kernel.BandKernels;

/** The cases of {@link BandKernels}. */
public final class BandCases extends KernelCases {
  private final BandKernels kernels;

  public BandCases(BandKernels kernels) {
    super(BandKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    return switch (kernelName) {
      case "addProducts" -> () -> kernels.addProducts(a, 3, b, 5, x, X_OFFSET, n);

      case "addFourProducts" -> {
        double[][] bands = createRows(5, n + 3);
        yield () -> kernels.addFourProducts(bands, 1, 3, b, 5, x, X_OFFSET, n);
      }
      default -> throw createMissingCaseException(kernelName);
    };
  }
}
