package io.github.covary.internal.random.stream;

import static io.github.covary.internal.random.stream.Uniforms.toPositiveUniform;
import static io.github.covary.internal.random.stream.ZigguratTables.TAIL_START;
import static io.github.covary.internal.random.stream.ZigguratTables.computeCandidate;
import static io.github.covary.internal.random.stream.ZigguratTables.getEdge;
import static io.github.covary.internal.random.stream.ZigguratTables.getLayer;
import static io.github.covary.internal.random.stream.ZigguratTables.getLowerDensity;
import static io.github.covary.internal.random.stream.ZigguratTables.isAccepted;

/** The exact ziggurat transform over {@link ZigguratTables}, with its wedges and its tail. */
public final class Ziggurat {
  private Ziggurat() {}

  /** Returns the word's normal. The fast path is short enough to inline. */
  public static double computeNormal(long word, Bits128 key, long draw, int coordinate) {
    double x = computeCandidate(word);
    return isAccepted(word, x) ? x : computeNormalWithRetries(word, key, draw, coordinate);
  }

  /** Returns the normal of any word, taking further bits from the coordinate's retry counters. */
  public static double computeNormalWithRetries(
      long firstWord, Bits128 key, long draw, int coordinate) {
    long word = firstWord;
    for (int attempt = 0; ; attempt++) {
      double x = computeCandidate(word);
      if (isAccepted(word, x)) {
        return x;
      }
      int layer = getLayer(word);
      if (layer == 0) {
        return Math.copySign(sampleTail(key, draw, coordinate, attempt), x);
      }
      long ordinateWord = Keys.computeRetryWord(key, draw, coordinate, attempt, 0);
      word = Keys.computeRetryWord(key, draw, coordinate, attempt, 1);
      double lowerDensity = getLowerDensity(layer);
      double y =
          lowerDensity
              + toPositiveUniform(ordinateWord) * (getLowerDensity(layer + 1) - lowerDensity);
      // The density at x is lowerDensity exp t. The squeeze 1 + t ≤ exp t ≤ 1 + t + t² avoids most
      // calls of exp.
      double t = 0.5 * (getEdge(layer) * getEdge(layer) - x * x);
      long acceptMask = maskIfLess(y, lowerDensity * (1 + t));
      long undecidedMask = maskIfLess(y, lowerDensity * (1 + t + t * t)) & ~acceptMask;
      if (undecidedMask != 0 && y < StrictMath.exp(-0.5 * x * x)) {
        return x;
      }
      // Half of the wedge tests reject, so a branch on the result would be mispredicted. This
      // branch
      // includes the next word's fast test, and is nearly always taken.
      double nextCandidate = computeCandidate(word);
      if ((acceptMask | maskIfLess(Math.abs(nextCandidate), getEdge(getLayer(word) + 1))) != 0) {
        return selectByMask(acceptMask, x, nextCandidate);
      }
    }
  }

  /** Returns all ones if a &lt; b, and zero otherwise. */
  private static long maskIfLess(double a, double b) {
    return Double.doubleToRawLongBits(a - b) >> 63;
  }

  private static double selectByMask(long mask, double ifSet, double ifClear) {
    return Double.longBitsToDouble(
        (Double.doubleToRawLongBits(ifSet) & mask) | (Double.doubleToRawLongBits(ifClear) & ~mask));
  }

  /** Marsaglia's rejection method for the tail beyond TAIL_START. */
  private static double sampleTail(Bits128 key, long draw, int coordinate, int firstAttempt) {
    for (int attempt = firstAttempt; ; attempt++) {
      long word0 = Keys.computeRetryWord(key, draw, coordinate, attempt, 0);
      long word1 = Keys.computeRetryWord(key, draw, coordinate, attempt, 1);
      double exceedance = -StrictMath.log(toPositiveUniform(word0)) / TAIL_START;
      if (-2 * StrictMath.log(toPositiveUniform(word1)) > exceedance * exceedance) {
        return TAIL_START + exceedance;
      }
    }
  }
}
