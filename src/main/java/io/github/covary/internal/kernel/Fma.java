package io.github.covary.internal.kernel;

/**
 * Multiply-add that is fused only where the CPU has the instruction. Elsewhere {@link Math#fma}
 * uses BigDecimal.
 */
public final class Fma {
  /** A quiet NaN whose payload differs from that of {@link Double#NaN}. */
  private static final long NAN_WITH_PAYLOAD = 0x7ff8_0000_0000_0001L;

  /**
   * Depends only on the CPU, the JVM and its flags. The payload test comes first, because reading a
   * VM flag costs a cold start tens of milliseconds and needs {@code jdk.management}.
   */
  public static final boolean FUSED = preservesNanPayload() || VmFlags.isOn("UseFMA");

  private Fma() {}

  /** Returns a b + c, rounded once if {@link #FUSED} and twice otherwise. */
  public static double fma(double a, double b, double c) {
    return FUSED ? Math.fma(a, b, c) : a * b + c;
  }

  /**
   * The FMA instructions of x86-64 and AArch64 return a NaN operand unchanged, whereas the software
   * {@link Math#fma} of JDK 25 returns {@link Double#NaN}. A false result is inconclusive: RISC-V's
   * instruction also drops the payload.
   */
  private static boolean preservesNanPayload() {
    double result = Math.fma(Double.longBitsToDouble(NAN_WITH_PAYLOAD), 1, 1);
    return Double.doubleToRawLongBits(result) == NAN_WITH_PAYLOAD;
  }
}
