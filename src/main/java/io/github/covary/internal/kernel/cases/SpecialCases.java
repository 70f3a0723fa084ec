package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.SpecialCoefficients.SCALED_TAIL;

import io.github.covary.internal.kernel.SpecialKernels;

/** The cases of {@link SpecialKernels}. */
public final class SpecialCases extends KernelCases {
  /** Multiplied by normals, these reach every clamp, a narrow interval and the subnormals. */
  private static final double[] MAGNITUDES = {1, 0.01, 30, 700, 1e30, 1e-310, 0};

  private final SpecialKernels kernels;

  public SpecialCases(SpecialKernels kernels) {
    super(SpecialKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int length = (n + HALF_TILE - 1) & -HALF_TILE;
    double[] t = new double[length + 3];
    for (int i = 0; i < t.length; i++) {
      t[i] = a[i] * MAGNITUDES[(i + n) % MAGNITUDES.length];
    }
    double[] first = new double[length];
    double[] second = new double[length];
    double[] work = new double[2 * length];
    Runnable call =
        switch (kernelName) {
          case "exp" -> () -> kernels.exp(t, 3, x, X_OFFSET, length);
          case "log" -> () -> kernels.log(t, 3, x, X_OFFSET, length);
          case "evaluateRational" -> () -> kernels.evaluateRational(SCALED_TAIL, t, 3, x, length);
          case "multiplyByGaussian" ->
              () -> kernels.multiplyByGaussian(t, 3, b, 0.5, work, x, X_OFFSET, length);
          case "splitLogCdf" -> () -> kernels.splitLogCdf(t, 3, first, x, length);
          case "reflectIntervals" ->
              () -> kernels.reflectIntervals(t, 3, b, 5, a, first, second, x, length);
          case "combineTails" -> () -> kernels.combineTails(t, x, a, b, length);
          case "expandNarrowIntervals" ->
              () -> kernels.expandNarrowIntervals(x, b, t, first, length);
          case "multiplyByComplement" ->
              () -> x[SECOND_OFFSET] = kernels.multiplyByComplement(t, 3, 0.1, x, length);
          case "shiftAndScale" -> () -> kernels.shiftAndScale(t, 3, 0.5, b, x, X_OFFSET, length);
          default -> throw createMissingCaseException(kernelName);
        };
    // Further outputs have no offset, so they are copied into x afterwards.
    return () -> {
      System.arraycopy(b, 0, first, 0, length);
      call.run();
      System.arraycopy(first, 0, x, X_OFFSET + length, length);
      System.arraycopy(second, 0, x, X_OFFSET + 2 * length, length);
    };
  }
}
