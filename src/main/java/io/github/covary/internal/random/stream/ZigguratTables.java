package io.github.covary.internal.random.stream;

/**
 * The 1024 layers of Marsaglia and Tsang's ziggurat. A word's low 10 bits select a layer, and its
 * top 52 bits a candidate in it. Only StrictMath and unfused arithmetic are used, so every JVM
 * gives the same bits.
 */
public final class ZigguratTables {
  /** The abscissa at which the tail starts, for LAYER_COUNT layers. */
  static final double TAIL_START = 4.038849846109504;

  private static final int LAYER_COUNT = 1024;

  /** The area of each layer under exp(−x²/2). */
  private static final double LAYER_AREA = 0.001226324646353088;

  private static final double[] EDGES = new double[LAYER_COUNT + 1];
  private static final double[] DENSITIES = new double[LAYER_COUNT + 1];

  static {
    DENSITIES[1] = StrictMath.exp(-0.5 * TAIL_START * TAIL_START);
    EDGES[0] = LAYER_AREA / DENSITIES[1];
    EDGES[1] = TAIL_START;
    for (int i = 2; i < LAYER_COUNT; i++) {
      DENSITIES[i] = DENSITIES[i - 1] + LAYER_AREA / EDGES[i - 1];
      EDGES[i] = Math.sqrt(-2 * StrictMath.log(DENSITIES[i]));
    }
    DENSITIES[LAYER_COUNT] = 1;
  }

  private ZigguratTables() {}

  /** Returns the word's layer. Masking before the cast saves C2 a move (JDK 25). */
  public static int getLayer(long word) {
    return (int) (word & (LAYER_COUNT - 1));
  }

  /** Returns half the layer's width. */
  public static double getEdge(int layer) {
    return EDGES[layer];
  }

  /** Returns the unnormalized density at the layer's lower boundary. */
  static double getLowerDensity(int layer) {
    return DENSITIES[layer];
  }

  /** Returns the word's candidate, which is uniform over the width of its layer. */
  public static double computeCandidate(long word) {
    return Uniforms.toSignedUniform(word) * EDGES[getLayer(word)];
  }

  /** The fast test: a candidate within the next layer's width is the word's normal. */
  public static boolean isAccepted(long word, double candidate) {
    return Math.abs(candidate) < EDGES[getLayer(word) + 1];
  }
}
