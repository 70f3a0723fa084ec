package io.github.covary.internal.random.stream;

/**
 * The xoroshiro128++ generator (Blackman and Vigna, 2021). C2 keeps the state of an instance that
 * does not escape in registers.
 */
public final class Xoroshiro {
  private long state0;
  private long state1;

  public Xoroshiro(long state0, long state1) {
    this.state0 = state0;
    this.state1 = state1;
  }

  public long getState0() {
    return state0;
  }

  public long getState1() {
    return state1;
  }

  public long nextLong() {
    long word = Long.rotateLeft(state0 + state1, 17) + state0;
    long mixed = state0 ^ state1;
    state0 = Long.rotateLeft(state0, 49) ^ mixed ^ (mixed << 21);
    state1 = Long.rotateLeft(mixed, 28);
    return word;
  }
}
