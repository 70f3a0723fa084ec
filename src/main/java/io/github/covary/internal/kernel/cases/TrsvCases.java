package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.TrsvKernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import java.util.Arrays;

/** The cases of {@link TrsvKernels}. */
public final class TrsvCases extends KernelCases {
  private final TrsvKernels kernels;

  public TrsvCases(TrsvKernels kernels) {
    super(TrsvKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int rowCount = computeRowCount(n);
    return switch (kernelName) {
      case "trsvPanel" -> prepareTrsvPanel(n / 2, rowCount);
      case "trsvSquaredNorm" -> prepareTrsvSquaredNorm(n, rowCount);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  /** The operands have their minimum lengths, so that a read past them throws. */
  private Runnable prepareTrsvPanel(int solvedRowCount, int rowCount) {
    double[] rowPanel = Arrays.copyOf(a, 3 + (solvedRowCount + rowCount) * TILE);
    double[] scales = Arrays.copyOf(b, 5 + rowCount);
    double[] shortX = new double[X_OFFSET + solvedRowCount + TILE];
    return () -> {
      System.arraycopy(x, 0, shortX, 0, shortX.length);
      x[1] =
          kernels.trsvPanel(
              rowPanel, 3, scales, 5, shortX, X_OFFSET, solvedRowCount, rowCount, 0.3);
      x[0] = kernels.trsvPanel(rowPanel, 3, scales, 5, x, X_OFFSET, solvedRowCount, rowCount, 0.3);
      if (rowCount < TILE) {
        restoreEntries(X_OFFSET + solvedRowCount + rowCount, TILE + HALF_TILE - rowCount);
      }
    };
  }

  private Runnable prepareTrsvSquaredNorm(int n, int rowCount) {
    int dimension = Math.max(ScalarBlas.MAX_UNROLLED_DIMENSION + 1, rowCount);
    double[] rowPanel = Arrays.copyOf(a, dimension * TILE);
    double[] scales = Arrays.copyOf(b, dimension);
    double[] point = Arrays.copyOf(initial, n + dimension);
    double[] shift = Arrays.copyOfRange(b, n, n + dimension);
    return () -> x[0] = kernels.trsvSquaredNorm(rowPanel, scales, point, n, shift);
  }
}
