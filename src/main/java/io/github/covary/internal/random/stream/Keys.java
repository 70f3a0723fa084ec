package io.github.covary.internal.random.stream;

/**
 * The Threefry counters of a key. The second counter word is the domain, so no two uses share a
 * block. These numbers define the released stream and never change.
 */
public final class Keys {
  public static final long DRAW_DOMAIN = 0;
  private static final long FOLD_IN_DOMAIN = 1;
  private static final long SPLIT_DOMAIN = 2;
  private static final long SEED_DOMAIN = 3;
  private static final long COMPONENT_DOMAIN = 12;
  private static final long K_MEANS_DOMAIN = 13;

  /** The scramble of the Sobol points behind quasi-random draws. */
  public static final long QUASI_RANDOM_DRAW_DOMAIN = 4;

  /** The scrambles of the Sobol points of an integral. */
  public static final long QUASI_RANDOM_INTEGRAL_DOMAIN = 5;

  /** The keys of the independent blocks of a box. */
  public static final long BOX_BLOCK_DOMAIN = 8;

  /** The key of a truncated draw, and under that key the generator of each attempt. */
  public static final long TRUNCATED_DRAW_DOMAIN = 9;

  /** The key of the untruncated draws that complete a box's unbounded coordinates. */
  public static final long UNBOUNDED_DRAW_DOMAIN = 10;

  private Keys() {}

  public static Bits128 deriveFromSeed(long seed) {
    return new Bits128(0, 0).computeBlock(seed, SEED_DOMAIN);
  }

  public static Bits128 foldIn(Bits128 key, long data) {
    return key.computeBlock(data, FOLD_IN_DOMAIN);
  }

  public static Bits128 deriveChild(Bits128 key, int index) {
    return key.computeBlock(index, SPLIT_DOMAIN);
  }

  /**
   * Returns word 0 or 1 of the initial state of a draw's {@link Xoroshiro}. Output j of that
   * generator gives coordinate j.
   */
  public static long computeStateWord(Bits128 key, long draw, int wordIndex) {
    return key.computeWord(draw, DRAW_DOMAIN, wordIndex);
  }

  /** Returns the word that selects the component of a mixture's draw. */
  public static long computeComponentWord(Bits128 key, long draw) {
    return key.computeWord(draw, COMPONENT_DOMAIN, 0);
  }

  /** Returns the word that selects one candidate for a seed of k-means++. */
  public static long computeSeedingWord(Bits128 key, int seed, int candidate) {
    return key.computeWord(((long) seed << 32) | candidate, K_MEANS_DOMAIN, 0);
  }

  /**
   * Returns word 0 or 1 for a retry of the ziggurat. Each coordinate has its own counters, so a
   * rejection changes no other normal.
   */
  static long computeRetryWord(Bits128 key, long draw, int coordinate, int attempt, int wordIndex) {
    return key.computeWord(draw, ((coordinate + 1L) << 32) | attempt, wordIndex);
  }
}
