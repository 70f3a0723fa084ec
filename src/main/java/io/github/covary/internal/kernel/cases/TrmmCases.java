package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.TrmmKernels;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The cases of {@link TrmmKernels}. */
public final class TrmmCases extends KernelCases {
  private final TrmmKernels kernels;

  // Shared between calls, so that the warm-up also fits a small heap.
  private final Map<Integer, double[]> lowerRowPanels = new HashMap<>();
  private final double[] panel = new double[LENGTH];

  public TrmmCases(TrmmKernels kernels) {
    super(TrmmKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    return switch (kernelName) {
      case "trmmPanel" -> {
        double[] rowPanel = getLowerRowPanel(n / 2);
        yield () -> kernels.trmmPanel(rowPanel, 0, x, X_OFFSET, n / 2, rowCount);
      }
      case "trmvPanel" -> {
        double[] rowPanel = getLowerRowPanel(n / 2);
        yield () -> kernels.trmvPanel(rowPanel, 0, x, X_OFFSET, n / 2, rowCount);
      }
      case "trmmUnpack" -> prepareTrmmUnpack(n);
      case "trmmUnpackSmall" -> prepareTrmmUnpackSmall(n);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private Runnable prepareTrmmUnpack(int n) {
    double[][] rowPanels = new double[Math.ceilDiv(n, TILE)][];
    for (int s = 0; s < rowPanels.length; s++) {
      rowPanels[s] = getLowerRowPanel(s * TILE);
    }
    double[] shift = Arrays.copyOf(a, n);

    return () -> {
      System.arraycopy(b, 0, panel, 0, LENGTH);
      kernels.trmmUnpack(rowPanels, panel, shift, x, X_OFFSET);
    };
  }

  /** Nothing is restored from pointsEnd on, so a write there is a difference. */
  private Runnable prepareTrmmUnpackSmall(int n) {
    int dimension = n % HALF_TILE + 1;
    int panelCount = n / HALF_TILE % (TILE / dimension) + 1;
    double[] rowPanel =
        Arrays.copyOf(Arrays.copyOf(getLowerRowPanel(0), dimension * TILE), HALF_TILE * TILE);
    double[] shift = Arrays.copyOf(Arrays.copyOf(a, dimension), HALF_TILE);

    int length = panelCount * dimension * TILE;
    int[] trailingCounts = {0, n / HALF_TILE % HALF_TILE, HALF_TILE};
    return () -> {
      int offset = X_OFFSET;
      for (int trailingCount : trailingCounts) {
        int pointsEnd = offset + length + trailingCount;
        System.arraycopy(b, 0, panel, 0, 2 * TILE * TILE);
        kernels.trmmUnpackSmall(
            rowPanel, panel, panelCount, shift, dimension, x, offset, pointsEnd);
        restoreEntries(offset + length, trailingCount);
        offset = pointsEnd + TILE;
      }
    };
  }

  private double[] getLowerRowPanel(int startRow) {
    return lowerRowPanels.computeIfAbsent(startRow, this::createLowerRowPanel);
  }

  private double[] createLowerRowPanel(int startRow) {
    double[] rowPanel = Arrays.copyOf(a, (startRow + TILE) * TILE);
    for (int column = 1; column < TILE; column++) {
      int offset = (startRow + column) * TILE;
      Arrays.fill(rowPanel, offset, offset + column, 0);
    }
    return rowPanel;
  }
}
