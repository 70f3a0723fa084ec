package io.github.covary.internal.kernel.scalar;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.RandomKernels;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Xoroshiro;
import io.github.covary.internal.random.stream.ZigguratTables;
import java.util.Arrays;

/** The scalar random generators. */
public final class ScalarRandomKernels implements RandomKernels {
  @Override
  public void seedGenerators(Bits128 key, long firstCounter, long domain, long[] buffer) {
    for (int l = 0; l < TILE; l++) {
      Bits128 block = key.computeBlock(firstCounter + l, domain);
      buffer[STATE0_OFFSET + l] = block.first();
      buffer[STATE1_OFFSET + l] = block.second();
    }
  }

  @Override
  public void generateWords(long[] buffer, int firstRow, int rowCount) {
    // Two independent generators hide the latency of each step.
    for (int l = 0; l < TILE; l += 2) {
      Xoroshiro generator0 = new Xoroshiro(buffer[STATE0_OFFSET + l], buffer[STATE1_OFFSET + l]);
      Xoroshiro generator1 =
          new Xoroshiro(buffer[STATE0_OFFSET + l + 1], buffer[STATE1_OFFSET + l + 1]);
      for (int i = WORDS_OFFSET + firstRow * TILE + l, end = i + rowCount * TILE;
          i != end;
          i += TILE) {
        buffer[i] = generator0.nextLong();
        buffer[i + 1] = generator1.nextLong();
      }
      buffer[STATE0_OFFSET + l] = generator0.getState0();
      buffer[STATE1_OFFSET + l] = generator0.getState1();
      buffer[STATE0_OFFSET + l + 1] = generator1.getState0();
      buffer[STATE1_OFFSET + l + 1] = generator1.getState1();
    }
  }

  @Override
  public void computeCandidates(
      long[] buffer, int rowCount, double[] candidates, int candidatesOffset) {
    Arrays.fill(buffer, ACCEPT_MASK_OFFSET, ACCEPT_MASK_OFFSET + ACCEPT_MASK_COUNT, -1L);
    for (int i = 0; i < rowCount * TILE; i++) {
      long word = buffer[WORDS_OFFSET + i];
      double candidate = ZigguratTables.computeCandidate(word);
      candidates[candidatesOffset + i] = candidate;
      if (!ZigguratTables.isAccepted(word, candidate)) {
        buffer[ACCEPT_MASK_OFFSET + (i & 3)] &= ~(1L << (i >> 2));
      }
    }
  }
}
