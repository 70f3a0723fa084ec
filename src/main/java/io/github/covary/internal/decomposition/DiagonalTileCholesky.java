package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;

/**
 * Factors a matrix's diagonal tiles, four columns at a time, and records their pivots. The 4 × 4
 * diagonal blocks are scalar code, because each pivot depends on the previous one.
 */
final class DiagonalTileCholesky {
  private static final int MICRO_BLOCK_SIZE = 4;

  final double[] pivots;
  final double[] negatedReciprocals;

  DiagonalTileCholesky(int size) {
    pivots = new double[size];
    negatedReciprocals = new double[size];
  }

  /**
   * Factors a row panel's last tile, whose lower half is {@code sign} times the negated matrix.
   *
   * @param first the index of the tile's first row and column
   */
  void factorizeTile(double[] rowPanel, int first, int rowCount, double sign) {
    factorizeTile(rowPanel, first * TILE, first, rowCount, sign);
  }

  /** Factors the tile at {@code tileOffset}, in a row panel that need not start at column 0. */
  void factorizeTile(double[] rowPanel, int tileOffset, int first, int rowCount, double sign) {
    int r = 0;
    for (; r + MICRO_BLOCK_SIZE <= rowCount; r += MICRO_BLOCK_SIZE) {
      factorizeMicroBlock(rowPanel, tileOffset, r, first + r, sign);
      // An odd count includes a padding row, which stays zero.
      Kernels.getTrsm()
          .trsmFourRows(
              rowPanel,
              tileOffset + r,
              negatedReciprocals,
              first + r,
              rowPanel,
              tileOffset + r + MICRO_BLOCK_SIZE,
              r,
              rowCount - r - MICRO_BLOCK_SIZE,
              sign);
      for (int offset = tileOffset + (r + MICRO_BLOCK_SIZE) * TILE + r,
              end = tileOffset + rowCount * TILE + r;
          offset != end;
          offset += TILE) {
        rowPanel[offset] = rowPanel[offset + 1] = rowPanel[offset + 2] = rowPanel[offset + 3] = 0;
      }
    }
    for (; r < rowCount; r++) {
      int columnOffset = tileOffset + r * TILE;
      for (int i = r; i < rowCount; i++) {
        double sum =
            ScalarBlas.dot(
                rowPanel[columnOffset + i] * sign,
                rowPanel,
                tileOffset + r,
                TILE,
                rowPanel,
                tileOffset + i,
                TILE,
                r);
        rowPanel[columnOffset + i] =
            i == r ? recordPivot(first + r, -sum) : sum * negatedReciprocals[first + r];
        if (i > r) {
          rowPanel[tileOffset + i * TILE + r] = 0;
        }
      }
    }
  }

  CholeskyResult<TriangularMatrix> createResult(PackedMatrix factor, double[] diagonal) {
    return new CholeskyResult<>(new TriangularMatrix(factor, negatedReciprocals), pivots, diagonal);
  }

  /** Square roots come last, which keeps them out of the dependency chain of the pivots. */
  private void factorizeMicroBlock(
      double[] rowPanel, int tileOffset, int r, int index, double sign) {
    int offset = tileOffset + r * TILE + r;
    double a00 = rowPanel[offset] * sign;
    double a10 = rowPanel[offset + 1] * sign;
    double a20 = rowPanel[offset + 2] * sign;
    double a30 = rowPanel[offset + 3] * sign;
    double a11 = rowPanel[offset + TILE + 1] * sign;
    double a21 = rowPanel[offset + TILE + 2] * sign;
    double a31 = rowPanel[offset + TILE + 3] * sign;
    double a22 = rowPanel[offset + 2 * TILE + 2] * sign;
    double a32 = rowPanel[offset + 2 * TILE + 3] * sign;
    double a33 = rowPanel[offset + 3 * TILE + 3] * sign;
    // Ending on != keeps C2 from unrolling the loop until it spills.
    for (int k = tileOffset + r; k != offset; k += TILE) {
      double l0 = rowPanel[k];
      double l1 = rowPanel[k + 1];
      double l2 = rowPanel[k + 2];
      double l3 = rowPanel[k + 3];
      a00 = fma(l0, l0, a00);
      a10 = fma(l1, l0, a10);
      a20 = fma(l2, l0, a20);
      a30 = fma(l3, l0, a30);
      a11 = fma(l1, l1, a11);
      a21 = fma(l2, l1, a21);
      a31 = fma(l3, l1, a31);
      a22 = fma(l2, l2, a22);
      a32 = fma(l3, l2, a32);
      a33 = fma(l3, l3, a33);
    }
    double pivot0 = -a00;
    double multiplier10 = a10 / pivot0;
    double multiplier20 = a20 / pivot0;
    double pivot1 = fma(-a10, multiplier10, -a11);
    a21 = fma(a20, multiplier10, a21);
    a31 = fma(a30, multiplier10, a31);
    double multiplier21 = a21 / pivot1;
    double pivot2 = fma(-a21, multiplier21, fma(-a20, multiplier20, -a22));
    a32 = fma(a31, multiplier21, fma(a30, multiplier20, a32));
    rowPanel[offset] = recordPivot(index, pivot0);
    rowPanel[offset + TILE + 1] = recordPivot(index + 1, pivot1);
    double l30 = a30 * negatedReciprocals[index];
    double l31 = a31 * negatedReciprocals[index + 1];
    double pivot3 = fma(-a32, a32 / pivot2, -fma(l31, l31, fma(l30, l30, a33)));
    rowPanel[offset + 2 * TILE + 2] = recordPivot(index + 2, pivot2);
    rowPanel[offset + 3 * TILE + 3] = recordPivot(index + 3, pivot3);
    rowPanel[offset + TILE] = rowPanel[offset + 2 * TILE] = rowPanel[offset + 2 * TILE + 1] = 0;
    rowPanel[offset + 3 * TILE] =
        rowPanel[offset + 3 * TILE + 1] = rowPanel[offset + 3 * TILE + 2] = 0;
    rowPanel[offset + 1] = a10 * negatedReciprocals[index];
    rowPanel[offset + 2] = a20 * negatedReciprocals[index];
    rowPanel[offset + 3] = l30;
    rowPanel[offset + TILE + 2] = a21 * negatedReciprocals[index + 1];
    rowPanel[offset + TILE + 3] = l31;
    rowPanel[offset + 2 * TILE + 3] = a32 * negatedReciprocals[index + 2];
  }

  /** Records a pivot and the negated reciprocal of its square root, and returns the square root. */
  private double recordPivot(int index, double pivot) {
    double sqrtPivot = Math.sqrt(pivot);
    pivots[index] = pivot;
    negatedReciprocals[index] = -1 / sqrtPivot;
    return sqrtPivot;
  }
}
