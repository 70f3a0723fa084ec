package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT0_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT1_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT2_MASK;
import static io.github.covary.internal.kernel.simd.Species.LONGS;
import static io.github.covary.internal.random.stream.ZigguratTables.getEdge;
import static io.github.covary.internal.random.stream.ZigguratTables.getLayer;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.ROL;
import static jdk.incubator.vector.VectorOperators.XOR;

import io.github.covary.internal.kernel.RandomKernels;
import io.github.covary.internal.kernel.scalar.ScalarRandomKernels;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Uniforms;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;

/** The SIMD random generators, one per lane. */
final class SimdRandomKernels implements RandomKernels {
  private static final long[] LANE_INDICES = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  private static final ScalarRandomKernels SCALAR = new ScalarRandomKernels();

  /**
   * Threefry's 13 rounds are split over three methods, which keeps each inside the inlining budget
   * of C2. JDK 17 needed that; on JDK 25 a single method does not box either.
   */
  @Override
  public void seedGenerators(Bits128 key, long firstCounter, long domain, long[] buffer) {
    runRounds0To3(
        firstCounter + key.first(),
        domain + key.second(),
        key.getScheduleWord(1),
        key.getScheduleWord(2) + 1,
        buffer);
    runRounds4To7(key.getScheduleWord(2), key.getScheduleWord(3) + 2, buffer);
    runRounds8To12(key.getScheduleWord(3), key.getScheduleWord(4) + 3, buffer);
  }

  /** Two independent vectors of generators hide the latency of each step. */
  @Override
  public void generateWords(long[] buffer, int firstRow, int rowCount) {
    for (int l = 0; l < TILE; l += 2 * LANES) {
      LongVector a0 = LongVector.fromArray(LONGS, buffer, STATE0_OFFSET + l);
      LongVector a1 = LongVector.fromArray(LONGS, buffer, STATE1_OFFSET + l);
      LongVector b0 = LongVector.fromArray(LONGS, buffer, STATE0_OFFSET + l + LANES);
      LongVector b1 = LongVector.fromArray(LONGS, buffer, STATE1_OFFSET + l + LANES);
      for (int i = WORDS_OFFSET + firstRow * TILE + l, end = i + rowCount * TILE;
          i != end;
          i += TILE) {
        a0.add(a1).lanewise(ROL, 17).add(a0).intoArray(buffer, i);
        a1 = a1.lanewise(XOR, a0);
        a0 = a0.lanewise(ROL, 49).lanewise(XOR, a1).lanewise(XOR, a1.lanewise(LSHL, 21));
        a1 = a1.lanewise(ROL, 28);
        b0.add(b1).lanewise(ROL, 17).add(b0).intoArray(buffer, i + LANES);
        b1 = b1.lanewise(XOR, b0);
        b0 = b0.lanewise(ROL, 49).lanewise(XOR, b1).lanewise(XOR, b1.lanewise(LSHL, 21));
        b1 = b1.lanewise(ROL, 28);
      }
      a0.intoArray(buffer, STATE0_OFFSET + l);
      a1.intoArray(buffer, STATE1_OFFSET + l);
      b0.intoArray(buffer, STATE0_OFFSET + l + LANES);
      b1.intoArray(buffer, STATE1_OFFSET + l + LANES);
    }
  }

  @Override
  public void computeCandidates(
      long[] buffer, int rowCount, double[] candidates, int candidatesOffset) {
    if (CAN_USE_MASKS) {
      blendCandidates(buffer, rowCount * TILE, candidates, candidatesOffset);
    } else {
      SCALAR.computeCandidates(buffer, rowCount, candidates, candidatesOffset);
    }
  }

  private static void runRounds0To3(long startX, long startY, long keyX, long keyY, long[] buffer) {
    for (int l = 0; l < TILE; l += LANES) {
      LongVector x = LongVector.fromArray(LONGS, LANE_INDICES, l).add(startX);
      LongVector y = LongVector.broadcast(LONGS, startY);
      x = x.add(y);
      y = y.lanewise(ROL, 16).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 42).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 12).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 31).lanewise(XOR, x);
      x.add(keyX).intoArray(buffer, STATE0_OFFSET + l);
      y.add(keyY).intoArray(buffer, STATE1_OFFSET + l);
    }
  }

  private static void runRounds4To7(long keyX, long keyY, long[] buffer) {
    for (int l = 0; l < TILE; l += LANES) {
      LongVector x = LongVector.fromArray(LONGS, buffer, STATE0_OFFSET + l);
      LongVector y = LongVector.fromArray(LONGS, buffer, STATE1_OFFSET + l);
      x = x.add(y);
      y = y.lanewise(ROL, 16).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 32).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 24).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 21).lanewise(XOR, x);
      x.add(keyX).intoArray(buffer, STATE0_OFFSET + l);
      y.add(keyY).intoArray(buffer, STATE1_OFFSET + l);
    }
  }

  private static void runRounds8To12(long keyX, long keyY, long[] buffer) {
    for (int l = 0; l < TILE; l += LANES) {
      LongVector x = LongVector.fromArray(LONGS, buffer, STATE0_OFFSET + l);
      LongVector y = LongVector.fromArray(LONGS, buffer, STATE1_OFFSET + l);
      x = x.add(y);
      y = y.lanewise(ROL, 16).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 42).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 12).lanewise(XOR, x);
      x = x.add(y);
      y = y.lanewise(ROL, 31).lanewise(XOR, x);
      y = y.add(keyY);
      x = x.add(keyX).add(y);
      x.intoArray(buffer, STATE0_OFFSET + l);
      y.lanewise(ROL, 16).lanewise(XOR, x).intoArray(buffer, STATE1_OFFSET + l);
    }
  }

  /**
   * Computes {@link #computeCandidates} with no branch on a word. Broadcasts and blends look up the
   * edges faster than a gather does (JDK 25).
   */
  private static void blendCandidates(
      long[] buffer, int wordCount, double[] candidates, int candidatesOffset) {
    LongVector acceptMasks = LongVector.broadcast(LONGS, -1L);
    // Software pipelining: each acceptance test runs one iteration after its operands are loaded.
    DoubleVector x = DoubleVector.zero(DOUBLES);
    DoubleVector nextEdges = DoubleVector.broadcast(DOUBLES, 1);
    for (int i = wordCount - LANES; i >= 0; i -= LANES) {
      int layer0 = getLayer(buffer[WORDS_OFFSET + i]);
      int layer1 = getLayer(buffer[WORDS_OFFSET + i + 1]);
      int layer2 = getLayer(buffer[WORDS_OFFSET + i + 2]);
      int layer3 = getLayer(buffer[WORDS_OFFSET + i + 3]);
      acceptMasks =
          acceptMasks
              .add(acceptMasks)
              .or(x.abs().sub(nextEdges).reinterpretAsLongs().lanewise(LSHR, 63));
      // C2 folds these loads into their broadcasts only if they precede the words' load (JDK 25).
      DoubleVector edges =
          DoubleVector.broadcast(DOUBLES, getEdge(layer0))
              .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer1)), LANE_BIT0_MASK)
              .blend(
                  DoubleVector.broadcast(DOUBLES, getEdge(layer2))
                      .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer3)), LANE_BIT0_MASK),
                  LANE_BIT1_MASK);
      nextEdges =
          DoubleVector.broadcast(DOUBLES, getEdge(layer0 + 1))
              .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer1 + 1)), LANE_BIT0_MASK)
              .blend(
                  DoubleVector.broadcast(DOUBLES, getEdge(layer2 + 1))
                      .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer3 + 1)), LANE_BIT0_MASK),
                  LANE_BIT1_MASK);
      if (LANES == 8) {
        layer0 = getLayer(buffer[WORDS_OFFSET + i + 4]);
        layer1 = getLayer(buffer[WORDS_OFFSET + i + 5]);
        layer2 = getLayer(buffer[WORDS_OFFSET + i + 6]);
        layer3 = getLayer(buffer[WORDS_OFFSET + i + 7]);
        edges =
            edges.blend(
                DoubleVector.broadcast(DOUBLES, getEdge(layer0))
                    .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer1)), LANE_BIT0_MASK)
                    .blend(
                        DoubleVector.broadcast(DOUBLES, getEdge(layer2))
                            .blend(
                                DoubleVector.broadcast(DOUBLES, getEdge(layer3)), LANE_BIT0_MASK),
                        LANE_BIT1_MASK),
                LANE_BIT2_MASK);
        nextEdges =
            nextEdges.blend(
                DoubleVector.broadcast(DOUBLES, getEdge(layer0 + 1))
                    .blend(DoubleVector.broadcast(DOUBLES, getEdge(layer1 + 1)), LANE_BIT0_MASK)
                    .blend(
                        DoubleVector.broadcast(DOUBLES, getEdge(layer2 + 1))
                            .blend(
                                DoubleVector.broadcast(DOUBLES, getEdge(layer3 + 1)),
                                LANE_BIT0_MASK),
                        LANE_BIT1_MASK),
                LANE_BIT2_MASK);
        acceptMasks = acceptMasks.add(acceptMasks).or(1);
      }
      x =
          edges.mul(
              LongVector.fromArray(LONGS, buffer, WORDS_OFFSET + i)
                  .lanewise(LSHR, 12)
                  .or(Uniforms.BITS_OF_TWO)
                  .reinterpretAsDoubles()
                  .sub(3)
                  .add(0x1p-52));
      x.intoArray(candidates, candidatesOffset + i);
    }
    acceptMasks =
        acceptMasks
            .add(acceptMasks)
            .or(x.abs().sub(nextEdges).reinterpretAsLongs().lanewise(LSHR, 63));
    acceptMasks.intoArray(buffer, ACCEPT_MASK_OFFSET);
    // With eight lanes each mask uses alternate bits, so lanes 4 to 7 interleave with lanes 0 to 3.
    for (int l = ACCEPT_MASK_OFFSET; l < ACCEPT_MASK_OFFSET + LANES - ACCEPT_MASK_COUNT; l++) {
      buffer[l] &= Long.rotateLeft(buffer[l + ACCEPT_MASK_COUNT], 1);
    }
  }
}
