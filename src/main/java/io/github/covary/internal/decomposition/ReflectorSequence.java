package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * Q = H₀ H₁ …, where Hⱼ = I − τⱼ vⱼ vⱼᵀ acts on the coordinates from {@code shift} + j on. Each
 * block of TILE reflections is applied to a panel by two matrix products.
 */
final class ReflectorSequence {
  private final int length;
  private final int shift;
  private final double[] tau;

  /** Per block, a panel of its vectors V, from the block's first coordinate on. */
  private final double[][] blocks;

  /** Per block, Vᵀ V. */
  private final double[][] grams;

  ReflectorSequence(int count, int length, int shift) {
    this.length = length;
    this.shift = shift;
    tau = new double[count];
    blocks = new double[Math.ceilDiv(count, TILE)][];
    grams = new double[blocks.length][];
  }

  /** Stores Hⱼ. The calls must come in ascending order of j. */
  void setReflector(int j, HouseholderReflector reflector) {
    int block = j / TILE;
    int lane = j % TILE;
    int start = shift + block * TILE;
    if (lane == 0) {
      blocks[block] = new double[(length - start) * TILE];
    }
    double[] vectors = blocks[block];
    for (int i = lane; i < length - start; i++) {
      vectors[i * TILE + lane] = reflector.v[start + i];
    }
    tau[j] = reflector.tau;
    if (lane + 1 == countReflectors(block)) {
      grams[block] = new double[(lane + 1) * TILE];
      Kernels.getGemm()
          .gemmTile(vectors, 0, vectors, 0, length - start, grams[block], 0, lane + 1, lane + 1, 1);
    }
  }

  /** x ← Q x, for a panel. */
  void multiply(double[] panel) {
    for (int block = blocks.length - 1; block >= 0; block--) {
      applyBlock(block, false, panel);
    }
  }

  /** x ← Qᵀ x, for a panel. */
  void multiplyTransposed(double[] panel) {
    for (int block = 0; block < blocks.length; block++) {
      applyBlock(block, true, panel);
    }
  }

  private int countReflectors(int block) {
    return Math.min(TILE, tau.length - block * TILE);
  }

  /** x += V y, where yᵣ = −τᵣ vᵣᵀ (x + Σₖ vₖ yₖ) over the reflections k that precede r. */
  private void applyBlock(int block, boolean isAscending, double[] panel) {
    int count = countReflectors(block);
    int start = shift + block * TILE;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] y = workspace.acquire(TILE * TILE);
    Arrays.fill(y, 0, count * TILE, 0);
    Kernels.getGemm()
        .gemmTile(blocks[block], 0, panel, start * TILE, length - start, y, 0, count, TILE, 1);
    for (int depth = 0; depth < count; depth++) {
      int r = isAscending ? depth : count - 1 - depth;
      int first = isAscending ? 0 : r + 1;
      Kernels.getGemm()
          .gemvPanel(
              grams[block],
              r * TILE + first,
              1,
              y,
              first * TILE,
              depth,
              y,
              r * TILE,
              1,
              -tau[block * TILE + r]);
    }
    Kernels.getRankUpdate()
        .gemmTransposedPanel(
            blocks[block], 0, y, 0, count, panel, start * TILE, length - start, TILE);
    workspace.release();
  }
}
