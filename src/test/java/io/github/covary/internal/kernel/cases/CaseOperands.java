package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.cases.KernelCases.NON_FINITE;
import static io.github.covary.internal.kernel.cases.KernelCases.X_OFFSET;

import java.util.Arrays;
import java.util.Random;

/** The tests' access to the operands of {@link KernelCases}. */
public final class CaseOperands {
  private CaseOperands() {}

  /** Puts NaN or infinity in a leading entry and a panel entry of one operand. */
  public static void injectNonFinite(KernelCases cases, int n, int variant) {
    Random random = new Random(31L * n + variant);
    double[] operand = new double[][] {cases.a, cases.b, cases.initial}[variant % 3];
    operand[random.nextInt(X_OFFSET + n + 1)] = NON_FINITE[random.nextInt(3)];
    operand[random.nextInt(X_OFFSET + (n / 2 + 1) * TILE)] = NON_FINITE[random.nextInt(3)];
  }

  public static boolean isOutputUnchanged(KernelCases cases) {
    return Arrays.equals(cases.x, cases.initial);
  }
}
