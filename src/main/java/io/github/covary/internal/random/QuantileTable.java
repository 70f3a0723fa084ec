package io.github.covary.internal.random;

import static io.github.covary.internal.kernel.Fma.fma;

import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.SpecialFunctions;

/**
 * Φ⁻¹ of a uniform with 32 binary digits, by piecewise cubic interpolation. The error is under
 * 1e-10, a third of the smallest rounding of those digits, so Φ of a result has the digits of its
 * argument. It takes half the time of Φ⁻¹ to full precision.
 */
final class QuantileTable {
  /** Each power of two of the tail probability has 2⁶ pieces, the fewest that give that error. */
  private static final int PIECE_BIT_COUNT = 6;

  private static final int COEFFICIENT_COUNT = 4;
  private static final int PIECE_COUNT = (2 * Integer.SIZE) << PIECE_BIT_COUNT;

  /** Per piece, a polynomial in t, lowest degree first. See {@link #encodeTails} for t. */
  private static final double[] COEFFICIENTS = computeCoefficients();

  private QuantileTable() {}

  /**
   * Sets each entry of {@code out} to Φ⁻¹((k + ½) / 2³²), for k of {@code digits} read unsigned.
   */
  static void computeQuantiles(int[] digits, int count, double[] out, int outOffset) {
    encodeTails(digits, count, out, outOffset);
    // C2 loads the copy's bits as integers, which is faster than moving t's between registers (JDK
    // 25).
    Workspace workspace = Workspace.getForCurrentThread();
    double[] copy = workspace.acquire(count);
    System.arraycopy(out, outOffset, copy, 0, count);
    double[] c = COEFFICIENTS;
    for (int i = 0; i < count; i++) {
      double t = out[outOffset + i];
      int offset = getOffset(copy[i]);
      out[outOffset + i] =
          fma(fma(fma(c[offset + 3], t, c[offset + 2]), t, c[offset + 1]), t, c[offset]);
    }
    workspace.release();
  }

  /**
   * Writes t = 2³² p for p below ½, and 2⁶⁴ (1 − p) above it, so that the 64 exponents of t select
   * the side too. It is exact and has no branch, so C2 vectorizes it.
   */
  private static void encodeTails(int[] digits, int count, double[] out, int outOffset) {
    for (int i = 0; i < count; i++) {
      double signedTail = digits[i] + 0.5;
      double tail = Math.abs(signedTail);
      out[outOffset + i] = (tail + signedTail) * 0.5 + (tail - signedTail) * 0x1p31;
    }
  }

  /** The low bits of t's exponent and the high bits of its fraction select its piece. */
  private static int getOffset(double t) {
    // One shift and one mask, which also removes the table's bounds checks.
    int shift =
        Double.PRECISION - 1 - PIECE_BIT_COUNT - Integer.numberOfTrailingZeros(COEFFICIENT_COUNT);
    return (int) (Double.doubleToRawLongBits(t) >>> shift)
        & ((PIECE_COUNT - 1) * COEFFICIENT_COUNT);
  }

  private static double[] computeCoefficients() {
    double[] table = new double[PIECE_COUNT * COEFFICIENT_COUNT];
    for (double start = 0.5, width; start < 0x1p31; start += width) {
      width = Math.scalb(1.0, Math.getExponent(start) - PIECE_BIT_COUNT);
      double[] c = interpolate(start, width);
      for (int k = 0; k < COEFFICIENT_COUNT; k++) {
        table[getOffset(start) + k] = c[k];
        table[getOffset(start * 0x1p32) + k] = -Math.scalb(c[k], -Integer.SIZE * k);
      }
    }
    return table;
  }

  /** Interpolates at Chebyshev nodes, by divided differences that are then expanded in powers. */
  private static double[] interpolate(double start, double width) {
    double[] nodes = new double[COEFFICIENT_COUNT];
    double[] c = new double[COEFFICIENT_COUNT];
    for (int k = 0; k < c.length; k++) {
      nodes[k] = start + 0.5 * width * (1 - StrictMath.cos((k + 0.5) * Math.PI / c.length));
      c[k] = SpecialFunctions.computeQuantile(nodes[k] * 0x1p-32);
    }
    for (int order = 1; order < c.length; order++) {
      for (int k = c.length - 1; k >= order; k--) {
        c[k] = (c[k] - c[k - 1]) / (nodes[k] - nodes[k - order]);
      }
    }
    for (int node = c.length - 2; node >= 0; node--) {
      for (int k = node; k < c.length - 1; k++) {
        c[k] -= nodes[node] * c[k + 1];
      }
    }
    return c;
  }
}
