package io.github.covary.internal.random.stream;

/**
 * The standard normals of draw 0, in order. C2 keeps the state of an instance that does not escape
 * in registers.
 */
public final class FirstDraw {
  private final Bits128 key;
  private final Xoroshiro generator;
  private int coordinate;

  public FirstDraw(Bits128 key) {
    this.key = key;
    generator = new Xoroshiro(Keys.computeStateWord(key, 0, 0), Keys.computeStateWord(key, 0, 1));
  }

  public double nextNormal() {
    return Ziggurat.computeNormal(generator.nextLong(), key, 0, coordinate++);
  }
}
