package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.LANES;

import io.github.covary.internal.kernel.TrmmKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrmmKernels;

/**
 * The SIMD triangular products. With two lanes, the single-vector and unpacking kernels use gemv
 * and scalar code.
 */
final class SimdTrmmKernels implements TrmmKernels {
  private static final SimdGemmKernels GEMM = new SimdGemmKernels();
  private static final ScalarTrmmKernels SCALAR = new ScalarTrmmKernels();

  private static final int LOG2_TILE = Integer.numberOfTrailingZeros(TILE);

  @Override
  public void trmmPanel(
      double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount) {
    int r = rowCount;
    while ((r & 3) != 0) {
      r--;
      GEMM.gemvPanel(
          a,
          aOffset + r,
          TILE,
          x,
          xOffset,
          startRow + r + 1,
          x,
          xOffset + (startRow + r) * TILE,
          0,
          1);
    }
    for (r -= 4; r >= 0; r -= 4) {
      for (int l = 0; l < TILE; l += 2 * LANES) {
        TriangularMicrokernels.trmmTwoVectors(a, aOffset + r, x, xOffset + l, startRow + r);
      }
    }
  }

  @Override
  public void trmvPanel(
      double[] a, int aOffset, double[] x, int xOffset, int startRow, int rowCount) {
    if (CAN_USE_MASKS) {
      TriangularMicrokernels.trmvPanel(a, aOffset, x, xOffset, startRow, rowCount);
    } else if (rowCount == TILE) {
      GEMM.gemvPanel(x, xOffset, 1, a, aOffset, startRow + TILE, x, xOffset + startRow, 0, 1);
    } else {
      SCALAR.trmvPanel(a, aOffset, x, xOffset, startRow, rowCount);
    }
  }

  @Override
  public void trmmUnpack(
      double[][] rowPanels, double[] x, double[] shift, double[] points, int pointsOffset) {
    int n = shift.length;
    // Rows below fusedEnd are multiplied and stored in one step; the others go through the panel.
    int pairedEnd = n & -2 * LANES;
    int fusedEnd = CAN_USE_MASKS && pairedEnd == 0 ? n & -LANES : pairedEnd;
    if (fusedEnd < n) {
      trmmPanel(rowPanels[fusedEnd / TILE], fusedEnd % TILE, x, 0, fusedEnd, n - fusedEnd);
      SimdPackingKernels.unpackRows(fusedEnd, x, 0, shift, n, points, pointsOffset, n);
    }
    if (fusedEnd > pairedEnd) {
      if (LANES == 4) {
        TrmmUnpackMicrokernels.trmmRows0To3(rowPanels[0], x, 1, shift, n, points, pointsOffset);
      } else {
        TrmmUnpackMicrokernels.trmmRows0To7(rowPanels[0], x, 0, shift, n, points, pointsOffset);
      }
      return;
    }
    int unrolledEnd = LANES == 4 ? Math.min(pairedEnd, HALF_TILE) : 0;
    // Finishing four points before the next four keeps the stores nearly sequential.
    for (int l = 0; l != TILE; l += 4) {
      for (int firstRow = unrolledEnd; firstRow != pairedEnd; firstRow += 2 * LANES) {
        TrmmUnpackMicrokernels.trmmRowBlock(
            rowPanels[firstRow >>> LOG2_TILE],
            x,
            l,
            firstRow,
            shift,
            points,
            pointsOffset + l * n + firstRow);
      }
    }

    // This runs last, because it has too little arithmetic per store to hide cache misses.
    if (unrolledEnd > 0) {
      TrmmUnpackMicrokernels.trmmRows0To7(rowPanels[0], x, 0, shift, n, points, pointsOffset);
    }
  }

  @Override
  public void trmmUnpackSmall(
      double[] rowPanel,
      double[] x,
      int panelCount,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int pointsEnd) {
    if (!CAN_USE_MASKS) {
      SCALAR.trmmUnpackSmall(rowPanel, x, panelCount, shift, n, points, pointsOffset, pointsEnd);
      return;
    }
    // A microkernel stores storeLength entries per point, and the next point overwrites the excess.
    // If the last point's excess would pass pointsEnd, its panel is multiplied and then unpacked.
    int storeLength = LANES == 4 && n <= 4 ? 4 : HALF_TILE;
    boolean excessFits = pointsEnd - pointsOffset - panelCount * n * TILE >= storeLength - n;
    int fusedPanelCount = excessFits ? panelCount : panelCount - 1;
    int fusedLength = fusedPanelCount * n * TILE;
    if (storeLength == 4) {
      TrmmUnpackMicrokernels.trmmRows0To3(
          rowPanel, x, fusedPanelCount, shift, n, points, pointsOffset);
    } else {
      for (int i = 0; i < fusedLength; i += n * TILE) {
        TrmmUnpackMicrokernels.trmmRows0To7(rowPanel, x, i, shift, n, points, pointsOffset + i);
      }
    }
    if (!excessFits) {
      trmmPanel(rowPanel, 0, x, fusedLength, 0, n);
      SimdPackingKernels.unpackRows(
          0, x, fusedLength, shift, n, points, pointsOffset + fusedLength, n);
    }
  }
}
