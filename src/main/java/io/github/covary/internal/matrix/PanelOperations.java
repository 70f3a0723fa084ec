package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.GemmKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.RankUpdateKernels;
import io.github.covary.internal.kernel.TrmmKernels;
import io.github.covary.internal.kernel.TrsmKernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/** The {@link Kernels} for panels of either width; see {@link PanelMap}. */
public final class PanelOperations {
  /** From this depth on, the larger tile amortizes a separate pass over the sums. */
  private static final int MIN_GEMM_DEPTH = 64;

  private PanelOperations() {}

  /** {@link GemmKernels#gemmTile}. With one vector, the row panel's rows fill the lanes instead. */
  public static void gemm(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int width) {
    if (width == TILE) {
      Kernels.getGemm().gemmTile(a, aOffset, b, bOffset, depth, c, cOffset, rowCount, TILE, 1);
    } else {
      gemvPanel(a, aOffset, b, bOffset, depth, c, cOffset, rowCount);
    }
  }

  /** {@link TrmmKernels#trmmPanel}. */
  static void trmm(
      double[] a,
      int aOffset,
      double[] x,
      int offset,
      int leadingColumnCount,
      int rowCount,
      int width) {
    if (width == TILE) {
      Kernels.getTrmm().trmmPanel(a, aOffset, x, offset, leadingColumnCount, rowCount);
    } else {
      Kernels.getTrmm().trmvPanel(a, aOffset, x, offset, leadingColumnCount, rowCount);
    }
  }

  /** c[r] += Σₖ a[k][r] b[k]. */
  private static void gemvPanel(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount) {
    if (rowCount == TILE) {
      Kernels.getGemm().gemvPanel(b, bOffset, 1, a, aOffset, depth, c, cOffset, 1, 1);
      return;
    }
    Workspace workspace = Workspace.getForCurrentThread();
    double[] laneSums = workspace.acquire(TILE);
    Arrays.fill(laneSums, rowCount, TILE, 0);
    System.arraycopy(c, cOffset, laneSums, 0, rowCount);
    Kernels.getGemm().gemvPanel(b, bOffset, 1, a, aOffset, depth, laneSums, 0, 1, 1);
    System.arraycopy(laneSums, 0, c, cOffset, rowCount);
    workspace.release();
  }

  /** {@link RankUpdateKernels#gemmTransposedPanel}. */
  public static void gemmTransposed(
      double[] a,
      int aOffset,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      int rowCount,
      int width) {
    if (width == TILE) {
      Kernels.getRankUpdate()
          .gemmTransposedPanel(a, aOffset, b, bOffset, depth, c, cOffset, rowCount, TILE);
    } else {
      ScalarBlas.gemvTransposed(a, aOffset, b, bOffset, depth, c, cOffset, rowCount);
    }
  }

  /** {@link GemmKernels#gemvPanel}. */
  public static void gemvRow(
      double[] a,
      int aOffset,
      int aStride,
      double[] b,
      int bOffset,
      int depth,
      double[] c,
      int cOffset,
      double beta,
      double resultScale,
      int width) {
    if (width == TILE) {
      Kernels.getGemm()
          .gemvPanel(a, aOffset, aStride, b, bOffset, depth, c, cOffset, beta, resultScale);
    } else {
      c[cOffset] =
          ScalarBlas.dot(c[cOffset] * beta, a, aOffset, aStride, b, bOffset, depth) * resultScale;
    }
  }

  /**
   * {@link TrsmKernels#trsmFourRows} for up to TILE rows, in a panel whose other lanes are zero.
   */
  public static void trsmLanes(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int offset,
      int solvedRowCount,
      int rowCount,
      int laneCount,
      double beta) {
    if (solvedRowCount >= MIN_GEMM_DEPTH) {
      Kernels.getGemm()
          .gemmTile(
              a,
              aOffset,
              x,
              offset,
              solvedRowCount,
              x,
              offset + solvedRowCount * TILE,
              rowCount,
              laneCount,
              beta);
      trsmLanes(
          a,
          aOffset + solvedRowCount * TILE,
          scales,
          scalesOffset,
          x,
          offset + solvedRowCount * TILE,
          0,
          rowCount,
          laneCount,
          1);
      return;
    }
    // With more than two lanes, padded vectors are faster than a scalar remainder.
    int paddedLaneCount = laneCount <= 2 ? laneCount : (laneCount + 3) & -4;
    int r = 0;
    for (; r + 4 <= rowCount; r += 4) {
      Kernels.getTrsm()
          .trsmFourRows(
              a,
              aOffset + r,
              scales,
              scalesOffset + r,
              x,
              offset,
              solvedRowCount + r,
              paddedLaneCount,
              beta);
    }
    for (; r < rowCount; r++) {
      int outOffset = offset + (solvedRowCount + r) * TILE;
      Kernels.getGemm()
          .gemvPanel(
              a,
              aOffset + r,
              TILE,
              x,
              offset,
              solvedRowCount + r,
              x,
              outOffset,
              beta,
              scales[scalesOffset + r]);
    }
  }

  /** {@link #trsmLanes} for a panel. */
  public static void trsm(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int offset,
      int solvedRowCount,
      int rowCount,
      int width) {
    if (width == TILE) {
      trsmLanes(a, aOffset, scales, scalesOffset, x, offset, solvedRowCount, rowCount, TILE, 1);
    } else if (rowCount == TILE) {
      Kernels.getTrsv()
          .trsvPanel(a, aOffset, scales, scalesOffset, x, offset, solvedRowCount, TILE, 0);
    } else {
      if (solvedRowCount > 0) {
        gemvPanel(a, aOffset, x, offset, solvedRowCount, x, offset + solvedRowCount, rowCount);
      }
      ScalarBlas.trsv(
          a,
          aOffset + solvedRowCount * TILE,
          scales,
          scalesOffset,
          x,
          offset + solvedRowCount,
          rowCount,
          0);
    }
  }

  /**
   * For descending r within one tile: x[r] = (x[r] + Σₖ a[r][k] x[k]) scales[r], over k above r.
   */
  public static void trsmTransposed(
      double[] a,
      int aOffset,
      double[] scales,
      int scalesOffset,
      double[] x,
      int offset,
      int rowCount,
      int width) {
    for (int r = rowCount - 1; r >= 0; r--) {
      int row = offset + r * width;
      gemvRow(
          a,
          aOffset + r * TILE + r + 1,
          1,
          x,
          row + width,
          rowCount - r - 1,
          x,
          row,
          1,
          scales[scalesOffset + r],
          width);
    }
  }

  /** For ascending r within one tile: x[r] = Σₖ a[r][k] x[k], over k from r. */
  static void trmmTransposed(
      double[] a, int aOffset, double[] x, int offset, int rowCount, int width) {
    for (int r = 0; r < rowCount; r++) {
      int diagonalOffset = aOffset + r * TILE + r;
      int row = offset + r * width;
      gemvRow(
          a,
          diagonalOffset + 1,
          1,
          x,
          row + width,
          rowCount - r - 1,
          x,
          row,
          a[diagonalOffset],
          1,
          width);
    }
  }

  /** x[r] *= scales[r], for every scale. */
  public static void scaleRows(double[] scales, double[] x, int offset, int width) {
    if (width == TILE) {
      Kernels.getVector().scaleRows(scales, x, offset, scales.length);
    } else {
      Kernels.getVector().multiplyElements(scales, x, offset, scales.length);
    }
  }

  /** sums[l] = Σᵣ x[r][l]². */
  public static void sumSquares(
      double[] x, int offset, int rowCount, double[] sums, int sumsOffset, int width) {
    if (width == TILE) {
      Kernels.getVector().sumSquares(x, offset, rowCount, sums, sumsOffset);
    } else {
      sums[sumsOffset] = ScalarBlas.dot(0, x, offset, 1, x, offset, rowCount);
    }
  }

  public static void negate(double[] x, int offset, int length) {
    Kernels.getVector().scal(-1, x, offset, x, offset, length);
  }

  public static void swapRows(double[] x, int offset, int firstRow, int secondRow, int width) {
    for (int l = 0; l < width; l++) {
      double temporary = x[offset + firstRow * width + l];
      x[offset + firstRow * width + l] = x[offset + secondRow * width + l];
      x[offset + secondRow * width + l] = temporary;
    }
  }

  /** Returns the number of leading zeros. */
  public static int countLeadingZeros(double[] x, int offset, int length) {
    int count = 0;
    while (count < length && x[offset + count] == 0) {
      count++;
    }
    return count;
  }

  /** Returns the length without trailing zeros. */
  public static int findTrimmedLength(double[] x, int offset, int length) {
    int count = length;
    while (count > 0 && x[offset + count - 1] == 0) {
      count--;
    }
    return count;
  }

  /** Acquires a panel of zeros, to be released by the caller. */
  public static double[] acquireZeros(Workspace workspace, int length) {
    double[] panel = workspace.acquire(length);
    Arrays.fill(panel, 0, length, 0);
    return panel;
  }

  /** Acquires a copy of the first entries, followed by zeros up to a length. */
  public static double[] acquirePaddedCopy(
      Workspace workspace, double[] x, int entryCount, int length) {
    double[] padded = workspace.acquire(length);
    System.arraycopy(x, 0, padded, 0, entryCount);
    Arrays.fill(padded, entryCount, length, 0);
    return padded;
  }

  /** Copies the rows of a panel at {@code indices} to the first rows of {@code out}. */
  public static void gatherRows(double[] x, int offset, int[] indices, double[] out, int width) {
    for (int k = 0; k < indices.length; k++) {
      System.arraycopy(x, offset + indices[k] * width, out, k * width, width);
    }
  }

  /** Copies the first rows of {@code source} to the rows of a panel at {@code indices}. */
  public static void scatterRows(
      double[] source, int[] indices, double[] x, int offset, int width) {
    for (int k = 0; k < indices.length; k++) {
      System.arraycopy(source, k * width, x, offset + indices[k] * width, width);
    }
  }
}
