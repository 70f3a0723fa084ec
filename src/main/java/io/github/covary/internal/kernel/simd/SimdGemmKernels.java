package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.FOUR_VECTOR_LANES;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.GemmKernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;

/** The SIMD products, split into the register tiles of {@link GemmMicrokernels}. */
final class SimdGemmKernels implements GemmKernels {
  @Override
  public void gemmTile(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount,
      double beta) {
    int tiledRowCount = countTiledRows(rowCount);
    int k = 0;
    do {
      int blockDepth = depth - k <= K_BLOCK_SIZE + TILE ? depth - k : K_BLOCK_SIZE;
      int aBlockOffset = aOffset + k * TILE;
      int bBlockOffset = bOffset + k * TILE;
      double blockBeta = k == 0 ? beta : 1;
      gemmRegisterTiles(
          a,
          aBlockOffset,
          b,
          bBlockOffset,
          blockDepth,
          c,
          cOffset,
          tiledRowCount,
          laneCount,
          blockBeta);
      for (int r = tiledRowCount; r < rowCount; r++) {
        gemvPanel(
            a,
            aBlockOffset + r,
            TILE,
            b,
            bBlockOffset,
            blockDepth,
            c,
            cOffset + r * TILE,
            blockBeta,
            1);
      }
      k += blockDepth;
    } while (k < depth);
  }

  @Override
  public void syrkTile(
      double[] a, int aOffset, int depth, double[] c, int cOffset, int rowCount, double beta) {
    int tiledRowCount = countTiledRows(rowCount);
    if (CAN_USE_MASKS && rowCount == 4) {
      GemmMicrokernels.syrkFourRows(a, aOffset, depth, c, cOffset, beta);
      return;
    }
    for (int l = 0; l < rowCount; l += 2 * LANES) {
      gemmRegisterTiles(
          a,
          aOffset,
          a,
          aOffset + l,
          depth,
          c,
          cOffset + l,
          Math.min(tiledRowCount, l + 2 * LANES),
          2 * LANES,
          beta);
    }
    for (int r = tiledRowCount; r < rowCount; r++) {
      for (int l = r; l < rowCount; l++) {
        int index = cOffset + r * TILE + l;
        c[index] =
            ScalarBlas.dot(c[index] * beta, a, aOffset + r, TILE, a, aOffset + l, TILE, depth);
      }
    }
  }

  @Override
  public void gemvPanel(
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta,
      double resultScale) {
    for (int l = TILE - FOUR_VECTOR_LANES; l >= 0; l -= FOUR_VECTOR_LANES) {
      GemmMicrokernels.gemvFourVectors(
          a, aOffset, aStride, b, bOffset + l, depth, c, cOffset + l, beta, resultScale);
    }
  }

  /** Returns how many of the rows are covered by register tiles of six and four rows. */
  static int countTiledRows(int rowCount) {
    return rowCount < 4 ? 0 : rowCount & -2;
  }

  /** Returns whether register tiles can cover the rows that remain after a tile of six. */
  static boolean canTakeSixRows(int rowCount) {
    return rowCount >= 6 && rowCount != 8;
  }

  /** Computes {@link #gemmTile} for a {@code rowCount} from {@link #countTiledRows}. */
  private static void gemmRegisterTiles(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int laneCount,
      double beta) {
    if (LANES == 8 && rowCount == TILE && beta == 1) {
      GemmMicrokernels.gemmEightRows(a, aOffset, b, bOffset, depth, c, cOffset);
      GemmMicrokernels.gemmEightRows(
          a, aOffset + HALF_TILE, b, bOffset, depth, c, cOffset + HALF_TILE * TILE);
      return;
    }
    int r = 0;
    for (; canTakeSixRows(rowCount - r); r += 6) {
      for (int l = 0; l < laneCount; l += 2 * LANES) {
        GemmMicrokernels.gemmSixRows(
            a, aOffset + r, b, bOffset + l, depth, c, cOffset + r * TILE + l, beta);
      }
    }
    for (; r < rowCount; r += 4) {
      for (int l = 0; l < laneCount; l += 2 * LANES) {
        GemmMicrokernels.gemmFourRows(
            a, aOffset + r, b, bOffset + l, depth, c, cOffset + r * TILE + l, beta);
      }
    }
  }
}
