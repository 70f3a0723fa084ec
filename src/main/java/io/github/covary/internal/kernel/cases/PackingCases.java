package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.PackingKernels;

/** The cases of {@link PackingKernels}. */
public final class PackingCases extends KernelCases {
  private final PackingKernels kernels;

  public PackingCases(PackingKernels kernels) {
    super(PackingKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    int pointCount = (rowCount + 3) & -4;
    int stride = n + rowCount % 2;
    return switch (kernelName) {
      case "packPanel" -> () -> kernels.packPanel(a, 3, stride, pointCount, b, n, x, X_OFFSET);
      case "packPanelFromRows" -> {
        double[][] rows = createRows(TILE + 1, n + 3);
        yield () -> kernels.packPanelFromRows(rows, 1, pointCount, 3, b, n, x, X_OFFSET);
      }
      case "unpackPanel" -> () -> kernels.unpackPanel(a, 3, b, n, x, X_OFFSET, stride);
      case "equalsTranspose" -> prepareEqualsTranspose(n, rowCount);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private Runnable prepareEqualsTranspose(int n, int rowCount) {
    int startRow = n / 24 * TILE;
    int stride = startRow + TILE;
    double[] zeros = new double[stride];
    return () -> {
      kernels.packPanel(a, 0, stride, TILE, zeros, stride, x, 0);
      requireResult(kernels.equalsTranspose(a, 0, stride, startRow, x, 0), true, n);
      x[7 * n % (startRow + rowCount) * TILE + rowCount - 1] += n % 2 == 0 ? 1 : NON_FINITE[n % 3];
      requireResult(kernels.equalsTranspose(a, 0, stride, startRow, x, 0), false, n);
    };
  }
}
