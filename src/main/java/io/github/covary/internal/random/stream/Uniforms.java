package io.github.covary.internal.random.stream;

/** Conversions from a random word to a uniform double. */
public final class Uniforms {
  /** The sign and exponent bits of 2.0; with any 52 mantissa bits they give a double in [2, 4). */
  public static final long BITS_OF_TWO = 0x4000_0000_0000_0000L;

  private Uniforms() {}

  /** Maps the top 52 bits to an odd multiple of 2⁻⁵² in (−1, 1), which is exactly symmetric. */
  public static double toSignedUniform(long word) {
    return Double.longBitsToDouble((word >>> 12) | BITS_OF_TWO) - 3 + 0x1p-52;
  }

  /** Maps the top 53 bits to a multiple of 2⁻⁵³ in (0, 1]. */
  static double toPositiveUniform(long word) {
    return (double) ((word >>> 11) + 1) * 0x1p-53;
  }
}
