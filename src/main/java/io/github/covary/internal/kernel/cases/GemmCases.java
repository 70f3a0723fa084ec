package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GemmKernels;

/** The cases of {@link GemmKernels}. */
public final class GemmCases extends KernelCases {
  private final GemmKernels kernels;

  public GemmCases(GemmKernels kernels) {
    super(GemmKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    return switch (kernelName) {
      case "gemmTile" -> () -> runGemmTile(n, n == MAX_WARM_UP_SIZE ? MAX_SIZE : n, rowCount);
      case "syrkTile" -> () -> runSyrkTile(n, rowCount);
      case "gemvPanel" -> () -> kernels.gemvPanel(a, 3, rowCount, b, 5, n, x, X_OFFSET, 0.3, -2);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  /** One depth of the warm-up is large, so that it takes the branch that splits the depth. */
  private void runGemmTile(int n, int depth, int rowCount) {
    int laneCount = TILE - n / TILE % 4 * 5;
    kernels.gemmTile(a, 3, b, 5, depth, x, X_OFFSET, rowCount, laneCount, -1);
    kernels.gemmTile(b, 3, a, 5, depth, x, X_OFFSET, rowCount, laneCount, 1);
    restoreLanes(laneCount, rowCount);
  }

  private void runSyrkTile(int n, int rowCount) {
    kernels.syrkTile(a, 3, n, x, X_OFFSET, rowCount, -1);
    restoreLanes(rowCount, rowCount);
    for (int r = 0; r < rowCount; r++) {
      restoreEntries(X_OFFSET + r * TILE, r);
    }
  }
}
