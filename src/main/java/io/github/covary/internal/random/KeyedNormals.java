package io.github.covary.internal.random;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.RandomKernels.ACCEPT_MASK_OFFSET;
import static io.github.covary.internal.kernel.RandomKernels.WORDS_OFFSET;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.RandomKernels;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.random.stream.Xoroshiro;
import io.github.covary.internal.random.stream.Ziggurat;
import io.github.covary.internal.random.stream.ZigguratTables;
import io.github.covary.internal.runtime.Prefetcher;
import io.github.covary.internal.runtime.Workspace;

/**
 * The pseudo-random normals of a key, from draw {@code baseDraw} on. docs/random.md defines them.
 */
public record KeyedNormals(Bits128 key, long baseDraw) implements NormalSource {

  @Override
  public NormalSource skipDraws(long drawCount) {
    return new KeyedNormals(key, baseDraw + drawCount);
  }

  @Override
  public void fillDraw(int draw, int n, double[] out) {
    fillDraw(key, baseDraw + draw, n, out);
  }

  /** Sets the first n entries of {@code out} to the normals of one draw. */
  public static void fillDraw(Bits128 key, long draw, int n, double[] out) {
    Xoroshiro generator =
        new Xoroshiro(Keys.computeStateWord(key, draw, 0), Keys.computeStateWord(key, draw, 1));
    // A call that returned into this loop would make C2 spill the generator's state (JDK 25).
    for (int j = 0; j < n; j++) {
      long word = generator.nextLong();
      out[j] = ZigguratTables.computeCandidate(word);
      if (!ZigguratTables.isAccepted(word, out[j])) {
        out[j] = Ziggurat.computeNormalWithRetries(word, key, draw, j);
        fillRemainder(j + 1, generator.getState0(), generator.getState1(), key, draw, n, out);
        return;
      }
    }
  }

  private static void fillRemainder(
      int firstCoordinate, long state0, long state1, Bits128 key, long draw, int n, double[] out) {
    Xoroshiro generator = new Xoroshiro(state0, state1);
    for (int j = firstCoordinate; j < n; j++) {
      out[j] = Ziggurat.computeNormal(generator.nextLong(), key, draw, j);
    }
  }

  @Override
  public void fillPanels(
      int firstDraw,
      int drawCount,
      int n,
      double[] out,
      Workspace workspace,
      Prefetcher destination) {
    long first = baseDraw + firstDraw;
    int panelCount = Math.ceilDiv(drawCount, TILE);
    long[] buffer = workspace.getRandomWords(RandomKernels.BUFFER_LENGTH);
    RandomKernels kernels = Kernels.getRandom();
    int prefetchedCount = 0;
    for (int row = 0; row < n; row += TILE) {
      int rowCount = Math.min(TILE, n - row);
      for (int p = 0; p < panelCount; p++) {
        if (row == 0) {
          kernels.seedGenerators(key, first + (long) p * TILE, Keys.DRAW_DOMAIN, buffer);
        }
        kernels.generateWords(buffer, p * rowCount, rowCount);
      }
      prefetchedCount = destination.prefetchRows(firstDraw, drawCount, prefetchedCount);
      kernels.computeCandidates(buffer, panelCount * rowCount, out, row * TILE);
      prefetchedCount = destination.prefetchRows(firstDraw, drawCount, prefetchedCount);
      replaceRejected(buffer, key, first, n, row, out);
    }
  }

  /** Replaces each candidate from {@code firstRow} on that failed the fast test by its normal. */
  private static void replaceRejected(
      long[] buffer, Bits128 key, long firstDraw, int n, int firstRow, double[] out) {
    long rejected0 = ~buffer[ACCEPT_MASK_OFFSET];
    long rejected1 = ~buffer[ACCEPT_MASK_OFFSET + 1];
    long rejected2 = ~buffer[ACCEPT_MASK_OFFSET + 2];
    long rejected3 = ~buffer[ACCEPT_MASK_OFFSET + 3];
    // One loop for all four masks, because the exit branch of each loop would be mispredicted.
    for (long groups = rejected0 | rejected1 | rejected2 | rejected3;
        groups != 0;
        groups &= groups - 1) {
      int g = Long.numberOfTrailingZeros(groups);
      long laneMask =
          ((rejected0 >>> g) & 1)
              + 2 * ((rejected1 >>> g) & 1)
              + 4 * ((rejected2 >>> g) & 1)
              + 8 * ((rejected3 >>> g) & 1);
      do {
        int i = 4 * g + Long.numberOfTrailingZeros(laneMask);
        int row = firstRow + i / TILE;
        int draw = row / n * TILE + i % TILE;
        out[firstRow * TILE + i] =
            Ziggurat.computeNormalWithRetries(
                buffer[WORDS_OFFSET + i], key, firstDraw + draw, row % n);
        laneMask &= laneMask - 1;
      } while (laneMask != 0);
    }
  }
}
