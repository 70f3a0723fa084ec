package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.simd.Species.CAN_USE_MASKS;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT0_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT1_MASK;
import static io.github.covary.internal.kernel.simd.Species.LANE_BIT2_MASK;

import io.github.covary.internal.kernel.PackingKernels;
import io.github.covary.internal.kernel.scalar.ScalarPackingKernels;
import jdk.incubator.vector.DoubleVector;

/**
 * The SIMD transposing copies, for at least four lanes. One load per lane and a tree of blends give
 * a transposed vector, which is faster than the Vector API's one-vector shuffles (JDK 25).
 */
final class SimdPackingKernels implements PackingKernels {
  /** The number of panel rows that stay in L1 while all points are unpacked from them. */
  private static final int UNPACK_BLOCK_SIZE = 64;

  private static final ScalarPackingKernels SCALAR = new ScalarPackingKernels();

  @Override
  public void packPanel(
      double[] points,
      int pointsOffset,
      int stride,
      int pointCount,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    int vectorEnd = pointCount & -LANES;
    for (int l = 0; l < vectorEnd; l += LANES) {
      packLanes(points, pointsOffset + l * stride, stride, shift, n, panel, panelOffset + l);
    }
    SCALAR.packPanel(
        points,
        pointsOffset + vectorEnd * stride,
        stride,
        pointCount - vectorEnd,
        shift,
        n,
        panel,
        panelOffset + vectorEnd);
  }

  @Override
  public void packPanelFromRows(
      double[][] points,
      int firstPoint,
      int pointCount,
      int firstColumn,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    int vectorEnd = pointCount & -LANES;
    for (int l = 0; l < vectorEnd; l += LANES) {
      packLanesFromRows(points, firstPoint + l, firstColumn, shift, n, panel, panelOffset + l);
    }
    SCALAR.packPanelFromRows(
        points,
        firstPoint + vectorEnd,
        pointCount - vectorEnd,
        firstColumn,
        shift,
        n,
        panel,
        panelOffset + vectorEnd);
  }

  @Override
  public void unpackPanel(
      double[] panel,
      int panelOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int stride) {
    unpackRows(0, panel, panelOffset, shift, n, points, pointsOffset, stride);
  }

  @Override
  public boolean equalsTranspose(
      double[] points,
      int pointsOffset,
      int stride,
      int startRow,
      double[] panel,
      int panelOffset) {
    boolean isEqual = true;
    for (int l = 0; l < TILE; l += 4) {
      isEqual &=
          equalsTransposeFourPoints(
              points,
              pointsOffset + l * stride,
              stride,
              startRow + (l & -LANES) + LANES,
              panel,
              panelOffset + l);
    }
    return isEqual;
  }

  /**
   * Computes {@link #unpackPanel} for firstRow ≤ j &lt; n, at any vector width. {@code firstRow}
   * must be a multiple of LANES.
   */
  static void unpackRows(
      int firstRow,
      double[] panel,
      int panelOffset,
      double[] shift,
      int n,
      double[] points,
      int pointsOffset,
      int stride) {
    int vectorEnd = CAN_USE_MASKS ? n & -LANES : firstRow;
    for (int j = firstRow; j < vectorEnd; j += UNPACK_BLOCK_SIZE) {
      unpackBlock(
          panel,
          panelOffset,
          shift,
          j,
          Math.min(vectorEnd, j + UNPACK_BLOCK_SIZE),
          points,
          pointsOffset,
          stride);
    }
    if (vectorEnd < n) {
      ScalarPackingKernels.unpackRows(
          vectorEnd, panel, panelOffset, shift, n, points, pointsOffset, stride);
    }
  }

  /**
   * Packs LANES points. Each load is offset so that its entry is in the right lane, which reads
   * from memory faster than broadcasts do (JDK 25).
   */
  private static void packLanes(
      double[] points,
      int pointsOffset,
      int stride,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    int laneStride = stride - 1;
    for (int j = 0; j < n; j++) {
      DoubleVector v =
          DoubleVector.fromArray(DOUBLES, points, pointsOffset + j)
              .blend(
                  DoubleVector.fromArray(DOUBLES, points, pointsOffset + laneStride + j),
                  LANE_BIT0_MASK)
              .blend(
                  DoubleVector.fromArray(DOUBLES, points, pointsOffset + 2 * laneStride + j)
                      .blend(
                          DoubleVector.fromArray(
                              DOUBLES, points, pointsOffset + 3 * laneStride + j),
                          LANE_BIT0_MASK),
                  LANE_BIT1_MASK);
      if (LANES == 8) {
        v =
            v.blend(
                DoubleVector.fromArray(DOUBLES, points, pointsOffset + 4 * laneStride + j)
                    .blend(
                        DoubleVector.fromArray(DOUBLES, points, pointsOffset + 5 * laneStride + j),
                        LANE_BIT0_MASK)
                    .blend(
                        DoubleVector.fromArray(DOUBLES, points, pointsOffset + 6 * laneStride + j)
                            .blend(
                                DoubleVector.fromArray(
                                    DOUBLES, points, pointsOffset + 7 * laneStride + j),
                                LANE_BIT0_MASK),
                        LANE_BIT1_MASK),
                LANE_BIT2_MASK);
      }
      v.sub(shift[j]).intoArray(panel, panelOffset + j * TILE);
    }
  }

  /** Packs LANES points by broadcasts, because an offset load would be out of bounds. */
  private static void packLanesFromRows(
      double[][] points,
      int firstPoint,
      int firstColumn,
      double[] shift,
      int n,
      double[] panel,
      int panelOffset) {
    double[] r0 = points[firstPoint];
    double[] r1 = points[firstPoint + 1];
    double[] r2 = points[firstPoint + 2];
    double[] r3 = points[firstPoint + 3];
    double[] r4 = points[firstPoint + LANES - 4];
    double[] r5 = points[firstPoint + LANES - 3];
    double[] r6 = points[firstPoint + LANES - 2];
    double[] r7 = points[firstPoint + LANES - 1];
    for (int j = 0; j < n; j++) {
      DoubleVector v =
          DoubleVector.broadcast(DOUBLES, r0[firstColumn + j])
              .blend(DoubleVector.broadcast(DOUBLES, r1[firstColumn + j]), LANE_BIT0_MASK)
              .blend(
                  DoubleVector.broadcast(DOUBLES, r2[firstColumn + j])
                      .blend(DoubleVector.broadcast(DOUBLES, r3[firstColumn + j]), LANE_BIT0_MASK),
                  LANE_BIT1_MASK);
      if (LANES == 8) {
        v =
            v.blend(
                DoubleVector.broadcast(DOUBLES, r4[firstColumn + j])
                    .blend(DoubleVector.broadcast(DOUBLES, r5[firstColumn + j]), LANE_BIT0_MASK)
                    .blend(
                        DoubleVector.broadcast(DOUBLES, r6[firstColumn + j])
                            .blend(
                                DoubleVector.broadcast(DOUBLES, r7[firstColumn + j]),
                                LANE_BIT0_MASK),
                        LANE_BIT1_MASK),
                LANE_BIT2_MASK);
      }
      v.sub(shift[j]).intoArray(panel, panelOffset + j * TILE);
    }
  }

  /**
   * Compares four points. Both operands are partly transposed, to vectors that hold two points at
   * alternate coordinates. The method is under the inlining limit of C2, which saves 10% of packing
   * (JDK 25).
   */
  private static boolean equalsTransposeFourPoints(
      double[] points, int pointsOffset, int stride, int n, double[] panel, int panelOffset) {
    DoubleVector absoluteDifference = DoubleVector.zero(DOUBLES);
    for (int j = 0; j != n; j += LANES) {
      for (int pair = 0; pair < 4; pair += 2) {
        int pointOffset = pointsOffset + pair * stride + j;
        int rowOffset = panelOffset + j * TILE + pair;
        DoubleVector even =
            DoubleVector.fromArray(DOUBLES, panel, rowOffset)
                .blend(
                    DoubleVector.fromArray(DOUBLES, panel, rowOffset + (2 * TILE - 2)),
                    LANE_BIT1_MASK);
        DoubleVector odd =
            DoubleVector.fromArray(DOUBLES, panel, rowOffset + TILE)
                .blend(
                    DoubleVector.fromArray(DOUBLES, panel, rowOffset + (3 * TILE - 2)),
                    LANE_BIT1_MASK);
        if (LANES == 8) {
          even =
              even.blend(
                  DoubleVector.fromArray(DOUBLES, panel, rowOffset + (4 * TILE - 4))
                      .blend(
                          DoubleVector.fromArray(DOUBLES, panel, rowOffset + (6 * TILE - 6)),
                          LANE_BIT1_MASK),
                  LANE_BIT2_MASK);
          odd =
              odd.blend(
                  DoubleVector.fromArray(DOUBLES, panel, rowOffset + (5 * TILE - 4))
                      .blend(
                          DoubleVector.fromArray(DOUBLES, panel, rowOffset + (7 * TILE - 6)),
                          LANE_BIT1_MASK),
                  LANE_BIT2_MASK);
        }
        absoluteDifference =
            absoluteDifference.add(
                DoubleVector.fromArray(DOUBLES, points, pointOffset)
                    .blend(
                        DoubleVector.fromArray(DOUBLES, points, pointOffset + stride - 1),
                        LANE_BIT0_MASK)
                    .sub(even)
                    .abs()
                    .add(
                        DoubleVector.fromArray(DOUBLES, points, pointOffset + 1)
                            .blend(
                                DoubleVector.fromArray(DOUBLES, points, pointOffset + stride),
                                LANE_BIT0_MASK)
                            .sub(odd)
                            .abs()));
      }
    }
    return absoluteDifference.eq(0).allTrue();
  }

  /**
   * Unpacks whole vectors of coordinates, four points at a time, so that the stores are nearly
   * sequential.
   */
  private static void unpackBlock(
      double[] panel,
      int panelOffset,
      double[] shift,
      int fromRow,
      int toRow,
      double[] points,
      int pointsOffset,
      int stride) {
    // A single loop, because the setup of an inner loop would dominate for small n.
    int j = fromRow;
    for (int l = 0; l < TILE; ) {
      int i = panelOffset + j * TILE + l;
      int outOffset = pointsOffset + l * stride + j;
      unpackVector(panel, i, shift, j, points, outOffset);
      unpackVector(panel, i + 1, shift, j, points, outOffset + stride);
      unpackVector(panel, i + 2, shift, j, points, outOffset + 2 * stride);
      unpackVector(panel, i + 3, shift, j, points, outOffset + 3 * stride);
      j += LANES;
      if (j == toRow) {
        j = fromRow;
        l += 4;
      }
    }
  }

  private static void unpackVector(
      double[] panel, int i, double[] shift, int j, double[] points, int pointsOffset) {
    DoubleVector v =
        DoubleVector.broadcast(DOUBLES, panel[i])
            .blend(DoubleVector.broadcast(DOUBLES, panel[i + TILE]), LANE_BIT0_MASK)
            .blend(
                DoubleVector.broadcast(DOUBLES, panel[i + 2 * TILE])
                    .blend(DoubleVector.broadcast(DOUBLES, panel[i + 3 * TILE]), LANE_BIT0_MASK),
                LANE_BIT1_MASK);
    if (LANES == 8) {
      v =
          v.blend(
              DoubleVector.broadcast(DOUBLES, panel[i + 4 * TILE])
                  .blend(DoubleVector.broadcast(DOUBLES, panel[i + 5 * TILE]), LANE_BIT0_MASK)
                  .blend(
                      DoubleVector.broadcast(DOUBLES, panel[i + 6 * TILE])
                          .blend(
                              DoubleVector.broadcast(DOUBLES, panel[i + 7 * TILE]), LANE_BIT0_MASK),
                      LANE_BIT1_MASK),
              LANE_BIT2_MASK);
    }
    v.add(DoubleVector.fromArray(DOUBLES, shift, j)).intoArray(points, pointsOffset);
  }
}
