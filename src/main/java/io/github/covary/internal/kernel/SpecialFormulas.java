package io.github.covary.internal.kernel;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_10;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_11;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_2;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_3;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_4;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_5;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_6;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_7;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_8;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_9;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_1;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_2;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_3;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_4;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_5;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_6;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_7;

/** One element of the {@link SpecialKernels}, and the constants that all implementations share. */
public final class SpecialFormulas {
  public static final double LOG_TWO = 0x1.62e42fefa39efp-1;

  /** Has 32 significant bits, so its product with a binary exponent is exact. */
  public static final double LOG_TWO_HEAD = 0x1.62e42feep-1;

  public static final double LOG_TWO_TAIL = 0x1.a39ef35793c76p-33;
  public static final double INVERSE_LOG_TWO = 0x1.71547652b82fep0;
  public static final double INVERSE_SQRT_TWO_PI = 0x1.9884533d43651p-2;

  /** exp is 0 or ∞ beyond this magnitude. */
  public static final double MAX_EXP_ARGUMENT = 800;

  /** exp(−x² / 2) is 0 beyond this magnitude. */
  public static final double MAX_GAUSSIAN_ARGUMENT = 40;

  /** Adding this rounds to an integer k, and leaves k plus two exponent biases in the low bits. */
  public static final double ROUNDING_SHIFT = 0x1.8p52 + 2 * Double.MAX_EXPONENT;

  /** The same for k ≤ 0, with one bias plus 256, so that 2ᵏ / GAUSSIAN_SCALE is a normal double. */
  public static final double GAUSSIAN_SHIFT = 0x1.8p52 + Double.MAX_EXPONENT + 256;

  public static final double GAUSSIAN_SCALE = 0x1p-256;

  public static final int FRACTION_BITS = Double.PRECISION - 1;
  public static final long FRACTION_MASK = (1L << FRACTION_BITS) - 1;
  public static final long SQRT_HALF_BITS = 0x3fe6_a09e_667f_3bcdL;
  public static final long ONE_BITS = 0x3ff0_0000_0000_0000L;

  /** Multiplying by this, which is 2^FRACTION_BITS, makes every subnormal number normal. */
  public static final double SUBNORMAL_SCALE = 0x1p52;

  /** Here the series' truncation and the cancellation of two tails both cost under 1e-14. */
  public static final double NARROW_THRESHOLD = 0x1p-10;

  private SpecialFormulas() {}

  public static double exp(double x) {
    double clamped = Math.abs(x) > MAX_EXP_ARGUMENT ? Math.copySign(MAX_EXP_ARGUMENT, x) : x;
    double shifted = fma(clamped, INVERSE_LOG_TWO, ROUNDING_SHIFT);
    double k = shifted - ROUNDING_SHIFT;
    double r = fma(k, -LOG_TWO_TAIL, fma(k, -LOG_TWO_HEAD, clamped));
    return scaleByPowerOfTwo(computeExpm1(r) + 1, shifted);
  }

  /** Returns factor exp(−x² / 2), without the error of up to 800 ulps from rounding x². */
  public static double multiplyByGaussian(double x, double factor) {
    double t = Math.abs(x) > MAX_GAUSSIAN_ARGUMENT ? MAX_GAUSSIAN_ARGUMENT : Math.abs(x);
    double shifted = fma(t * t, -0.5 * INVERSE_LOG_TWO, GAUSSIAN_SHIFT);
    double k = shifted - GAUSSIAN_SHIFT;
    double r = fma(k, -LOG_TWO_TAIL, subtractHalfSquare(k * -LOG_TWO_HEAD, t));

    double power = Double.longBitsToDouble(Double.doubleToRawLongBits(shifted) << FRACTION_BITS);
    double scaled = factor * power * GAUSSIAN_SCALE;
    return fma(computeExpm1(r), scaled, scaled);
  }

  private static double subtractHalfSquare(double minuend, double t) {
    if (Fma.FUSED) {
      return Math.fma(t, t * -0.5, minuend);
    }
    double head = (float) t; // Its square is exact.
    return minuend - 0.5 * head * head - 0.5 * (t - head) * (t + head);
  }

  /** Sums the even and odd powers separately, which halves the dependency chain. */
  private static double computeExpm1(double r) {
    double s = r * r;
    double even = fma(fma(fma(fma(s, EXP_10, EXP_8), s, EXP_6), s, EXP_4), s, EXP_2);
    double odd = fma(fma(fma(fma(s, EXP_11, EXP_9), s, EXP_7), s, EXP_5), s, EXP_3);
    return fma(fma(odd, r, even), s, r);
  }

  /** Multiplies by 2ᵏ in two halves, so that the result underflows and overflows correctly. */
  private static double scaleByPowerOfTwo(double value, double shifted) {
    long bits = Double.doubleToRawLongBits(shifted);
    long half = bits >>> 1;
    return value
        * Double.longBitsToDouble(half << FRACTION_BITS)
        * Double.longBitsToDouble((bits - half) << FRACTION_BITS);
  }

  /** Writes x as 2ᵏ (1 + f), with 1 + f in [√½, √2). */
  public static double log(double x) {
    if (!(x > 0 && x < Double.POSITIVE_INFINITY)) {
      return x == 0 ? Double.NEGATIVE_INFINITY : x < 0 ? Double.NaN : x;
    }
    boolean isSubnormal = x < Double.MIN_NORMAL;
    long bits =
        Double.doubleToRawLongBits(isSubnormal ? x * SUBNORMAL_SCALE : x)
            + (ONE_BITS - SQRT_HALF_BITS);
    int k =
        (int) (bits >>> FRACTION_BITS) - Double.MAX_EXPONENT - (isSubnormal ? FRACTION_BITS : 0);
    double f = Double.longBitsToDouble((bits & FRACTION_MASK) + SQRT_HALF_BITS) - 1;
    double s = f / (f + 2);
    double z = s * s;
    double w = z * z;
    double odd = fma(fma(fma(w, LOG_7, LOG_5), w, LOG_3), w, LOG_1);
    double even = fma(fma(w, LOG_6, LOG_4), w, LOG_2);
    return fma(k, LOG_TWO, fma(fma(fma(even, z, odd), z, -f), s, f));
  }

  /** Returns y of {@link SpecialKernels#splitLogCdf}. */
  public static double computeLogCdfArgument(double x, double scaledTail, double tail) {
    return x > 0 ? 1 - tail : scaledTail;
  }

  /** Returns z of {@link SpecialKernels#splitLogCdf}: for x > 0, the rounding error of y. */
  public static double computeLogCdfAddend(double x, double tail) {
    return x > 0 ? 1 - (1 - tail) - tail : x * -0.5 * x;
  }

  /** Returns (near² − far²) / 2, from the width, or a value whose exp is 0 if that may overflow. */
  public static double computeRatioExponent(double near, double far, double width) {
    return far < -RationalFunction.MAX_ARGUMENT ? far : (near + far) * 0.5 * width;
  }

  /** Returns one element of {@link SpecialKernels#combineTails}. */
  public static double combineTails(double near, double nearTail, double farTail, double ratio) {
    return fma(farTail, near > 0 ? ratio : -ratio, nearTail);
  }

  /** Returns whether the density is nearly constant on an interval, or the interval is empty. */
  public static boolean isNarrow(double midpoint, double width) {
    double radius = width < 0 ? 0 : width * 0.5;
    double product = radius * midpoint;
    return product * product + radius * radius < NARROW_THRESHOLD;
  }

  /** Returns a narrow interval's probability over exp(−midpoint² / 2), by its Hermite series. */
  public static double computeNarrowFactor(double midpoint, double width) {
    double radius = width < 0 ? 0 : width * 0.5;
    double product = radius * midpoint;
    double u = product * product;
    double v = radius * radius;
    double constant = fma(fma(fma(v, -1.0 / 336, 1.0 / 40), v, -1.0 / 6), v, 1);
    double linear = fma(fma(v, 1.0 / 112, -1.0 / 20), v, 1.0 / 6);
    double quadratic = fma(u, 1.0 / 5040, fma(v, -1.0 / 336, 1.0 / 120));
    return fma(fma(quadratic, u, linear), u, constant) * (radius * (2 * INVERSE_SQRT_TWO_PI));
  }
}
