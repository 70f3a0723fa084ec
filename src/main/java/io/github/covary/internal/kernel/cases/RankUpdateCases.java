package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.RankUpdateKernels;

/** The cases of {@link RankUpdateKernels}. */
public final class RankUpdateCases extends KernelCases {
  private final RankUpdateKernels kernels;

  public RankUpdateCases(RankUpdateKernels kernels) {
    super(RankUpdateKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    return switch (kernelName) {
      case "gemmTransposedPanel" -> () -> runGemmTransposedPanel(n, rowCount);
      case "gerPanel" -> () -> kernels.gerPanel(a, 3, b, 5, 0.3, x, X_OFFSET, n);
      case "ger2GemvPanel" ->
          () -> kernels.ger2GemvPanel(a, b, initial, n / 3, n, b, x, SECOND_OFFSET, x, x);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private void runGemmTransposedPanel(int n, int rowCount) {
    int laneCount = TILE - n % 3 * 6;
    kernels.gemmTransposedPanel(a, 3, b, 5, rowCount, x, X_OFFSET, n, laneCount);
    restoreLanes(laneCount, n);
  }
}
