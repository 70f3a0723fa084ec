package io.github.covary.bench;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.random.stream.Xoroshiro;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * The harness's only access to the library's internal packages, for what no public method returns.
 */
public final class LibraryInternals {
  private LibraryInternals() {}

  public static double computeSquaredNorm(double[] values) {
    return Norms.computeSquaredNorm(values, 0, values.length);
  }

  /** Maps a sample index to the generator of its random words, for the key of seed. */
  static LongFunction<LongSupplier> createWordStream(long seed) {
    return createWordStream(Keys.deriveFromSeed(seed));
  }

  /** As {@link #createWordStream(long)}, for child childIndex of the key of seed. */
  static LongFunction<LongSupplier> createChildWordStream(long seed, int childIndex) {
    return createWordStream(Keys.deriveChild(Keys.deriveFromSeed(seed), childIndex));
  }

  private static LongFunction<LongSupplier> createWordStream(Bits128 key) {
    return index ->
        new Xoroshiro(Keys.computeStateWord(key, index, 0), Keys.computeStateWord(key, index, 1))
            ::nextLong;
  }
}
