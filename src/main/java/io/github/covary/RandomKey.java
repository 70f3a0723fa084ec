package io.github.covary;

import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable identifier of a stream of draws, as in JAX. The same key always gives the same
 * draws, so derive a new one for each use with {@link #foldIn} or {@link #split}.
 */
public final class RandomKey extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  /** A key's two objects, and its references in the array and the list of {@link #split}. */
  private static final long BYTES_PER_KEY = 64;

  final transient Bits128 bits;

  RandomKey(Bits128 bits) {
    this.bits = bits;
  }

  /**
   * Returns the key for a seed. Consecutive seeds give unrelated streams.
   *
   * @param seed any number
   * @return the key
   */
  public static RandomKey of(long seed) {
    return new RandomKey(Keys.deriveFromSeed(seed));
  }

  /**
   * Returns a key made of a generator's next two longs.
   *
   * @param source the generator
   * @return the key
   */
  public static RandomKey from(RandomGenerator source) {
    Arguments.requireNonNull(source, "source");
    return new RandomKey(new Bits128(source.nextLong(), source.nextLong()));
  }

  /**
   * Derives a key from this one and a number, such as a step or a task.
   *
   * @param data any number
   * @return a key independent of this one and of those for other numbers
   */
  public RandomKey foldIn(long data) {
    return new RandomKey(Keys.foldIn(bits, data));
  }

  /**
   * Derives independent keys. Key i does not depend on the count.
   *
   * @param count the number of keys; not negative
   * @return an unmodifiable list
   */
  public List<RandomKey> split(int count) {
    Arguments.requireAtLeast(0, count, "count");
    long requiredBytes = BYTES_PER_KEY * count;
    long maxHeapBytes = Runtime.getRuntime().maxMemory();
    if (requiredBytes > maxHeapBytes) {
      throw new IllegalArgumentException(
          "split(count = %s) needs about %s MiB, but the maximum heap is %s MiB; use foldIn"
              .formatted(count, requiredBytes >> 20, maxHeapBytes >> 20));
    }
    RandomKey[] keys = new RandomKey[count];
    for (int i = 0; i < count; i++) {
      keys[i] = new RandomKey(Keys.deriveChild(bits, i));
    }
    return List.of(keys);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RandomKey that && bits.equals(that.bits);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(bits.first() ^ bits.second());
  }

  @Override
  public String toString() {
    return "RandomKey["
        + HexFormat.of().toHexDigits(bits.first())
        + HexFormat.of().toHexDigits(bits.second())
        + "]";
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromKey(this);
  }

  /**
   * Refuses a stream that bypasses the versioned form.
   *
   * @param in the stream
   * @throws InvalidObjectException always
   */
  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw SerialForm.createBypassException();
  }
}
