package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

/** Kernel matrices, which are positive definite in exact arithmetic but numerically singular. */
public final class KernelMatrices {
  private KernelMatrices() {}

  /** Returns {@code count} equally spaced values, including {@code from} and {@code to}. */
  public static double[] createGrid(double from, double to, int count) {
    return createVector(count, i -> from + (to - from) * i / (count - 1));
  }

  public static double[][] createRbfMatrix(double[] times, double lengthScale) {
    return createMatrix(
        times.length, times.length, (i, j) -> evaluateRbf(times[i] - times[j], lengthScale));
  }

  /** Returns the Mauna Loa CO₂ kernel matrix: trend, seasonal and short-term components. */
  public static double[][] createMaunaLoaMatrix(double[] years) {
    return createMatrix(
        years.length,
        years.length,
        (i, j) -> {
          double lag = Math.abs(years[i] - years[j]);
          double seasonal = evaluateRbf(lag, 90) * evaluateRbf(Math.sin(Math.PI * lag), 0.65);
          return 3600 * evaluateRbf(lag, 60) + 6.25 * seasonal + 0.36 * evaluateRbf(lag, 1);
        });
  }

  private static double evaluateRbf(double lag, double lengthScale) {
    return Math.exp(-lag * lag / (2 * lengthScale * lengthScale));
  }
}
