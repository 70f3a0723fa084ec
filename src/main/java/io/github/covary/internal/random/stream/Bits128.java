package io.github.covary.internal.random.stream;

/** A key, or one block of the Threefry-2x64-13 generator (Salmon et al., 2011). */
public record Bits128(long first, long second) {
  private static final long KEY_PARITY = 0x1BD11BDAA9FC1A22L;

  /** The rotation distances of rounds 0 to 7, one byte each, so that the JIT can fold them. */
  private static final long ROTATIONS = 0x15_18_20_10_1F_0C_2A_10L;

  /** Returns this key's Threefry block for the counter (counter0, counter1). */
  public Bits128 computeBlock(long counter0, long counter1) {
    return new Bits128(computeWord(counter0, counter1, 0), computeWord(counter0, counter1, 1));
  }

  /**
   * Returns word 0 or 1 of {@link #computeBlock}. It allocates nothing even if C2 does not inline
   * it; if C2 does, calls for both words share their rounds.
   */
  public long computeWord(long counter0, long counter1, int wordIndex) {
    long x = counter0 + first;
    long y = counter1 + second;
    for (int injection = 1; injection <= 3; injection++) {
      int rotations = (int) (ROTATIONS >>> (injection == 2 ? 32 : 0));
      x += y;
      y = Long.rotateLeft(y, rotations) ^ x;
      x += y;
      y = Long.rotateLeft(y, rotations >> 8) ^ x;
      x += y;
      y = Long.rotateLeft(y, rotations >> 16) ^ x;
      x += y;
      y = (Long.rotateLeft(y, rotations >> 24) ^ x) + getScheduleWord(injection + 1) + injection;
      x += getScheduleWord(injection);
    }
    x += y;
    return wordIndex == 0 ? x : Long.rotateLeft(y, 16) ^ x;
  }

  /** Returns a word of the key schedule, which has period 3, for 1 ≤ {@code index} ≤ 4. */
  public long getScheduleWord(int index) {
    if (index == 2) {
      return KEY_PARITY ^ first ^ second;
    }
    return index == 3 ? first : second;
  }
}
