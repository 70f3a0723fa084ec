package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.SmallKalmanKernels;
import java.util.Arrays;

/** The cases of {@link SmallKalmanKernels}. */
public final class SmallKalmanCases extends KernelCases {
  private final SmallKalmanKernels kernels;

  public SmallKalmanCases(SmallKalmanKernels kernels) {
    super(SmallKalmanKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int dimension = n % HALF_TILE + 1;
    return switch (kernelName) {
      case "applyMeasurementUpdate" -> () -> runMeasurementUpdate(n, dimension);
      case "trmmRight" -> prepareTrmmRight(n / HALF_TILE % HALF_TILE + 1, dimension);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  private void runMeasurementUpdate(int n, int dimension) {
    for (int i = 0; i < HALF_TILE * TILE; i++) {
      x[i] = i % TILE < i / TILE || i % TILE >= dimension ? 0 : x[i];
    }
    double magnitude = n % 3 == 2 ? 1e170 : 1; // 1e170 overflows the sum of squares.
    for (int i = 0; i < HALF_TILE; i++) {
      x[SECOND_OFFSET + i] = i < dimension ? b[n + i] * magnitude : 0;
    }
    x[LENGTH - 1] = kernels.applyMeasurementUpdate(x, dimension, x, SECOND_OFFSET);
  }

  private Runnable prepareTrmmRight(int rowCount, int dimension) {
    double[][] rows = createRows(rowCount, dimension);
    return () -> {
      Arrays.fill(x, 0, HALF_TILE * TILE, 0);
      kernels.trmmRight(rows, b, dimension, x);
    };
  }
}
