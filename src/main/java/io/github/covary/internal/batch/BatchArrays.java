package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Workspace;

/** Copies a batch's means and covariances to row-major arrays. */
public final class BatchArrays {
  private static final int MAX_SQUARE_LENGTH =
      MemberPanel.MAX_LANE_DIMENSION * MemberPanel.MAX_LANE_DIMENSION;

  /** The shift under which unpacking keeps every number, since −0.0 + 0.0 is 0.0. */
  private static final double[] NEGATIVE_ZEROS = Vectors.createFilled(MAX_SQUARE_LENGTH, -0.0);

  private static final double[] ZEROS = new double[MAX_SQUARE_LENGTH];

  private BatchArrays() {}

  /** Returns the count × n means. */
  public static double[] unpackMeans(Members members) {
    int n = members.getDimension();
    RowMajorView out = allocateRows(members.getCount(), n);
    members.forEachPanel(
        0,
        (panel, _) -> {
          if (MemberPanel.hasLanes(n)) {
            out.unpackPanel(
                panel.means, TILE, NEGATIVE_ZEROS, panel.firstMember, panel.memberCount);
          } else {
            out.unpackPanel(panel.getMember(0).mean(), 1, null, panel.firstMember, 1);
          }
        });
    return out.getArray(0);
  }

  /** Returns the count × n × n covariances. */
  public static double[] unpackCovariances(Members members) {
    int n = members.getDimension();
    RowMajorView out = allocateRows(members.getCount(), (long) n * n);
    members.forEachPanel(
        3 * LaneFactors.estimateFlops(n),
        (panel, workspace) -> {
          if (MemberPanel.hasLanes(n)) {
            out.unpackPanel(
                acquireCovariances(panel, workspace),
                TILE,
                NEGATIVE_ZEROS,
                panel.firstMember,
                panel.memberCount);
          }
          MemberLoop.forEachLane(
              panel,
              panel.retainedLanes,
              lane -> {
                double[][] rows = panel.getMember(lane).covariance().toSymmetric().toRows();
                for (int i = 0; i < n; i++) {
                  System.arraycopy(
                      rows[i],
                      0,
                      out.getArray(0),
                      out.getOffset(panel.firstMember + lane) + i * n,
                      n);
                }
              });
        });
    return out.getArray(0);
  }

  private static double[] acquireCovariances(MemberPanel panel, Workspace workspace) {
    int n = panel.dimension;
    double[] entries = panel.triangles;
    if (panel.factorLanes != 0) {
      entries = workspace.acquire(Triangles.countRows(n) * TILE);
      Kernels.getInterleaved()
          .addGram(Triangles.acquireSquare(panel.triangles, n, workspace), n, n, ZEROS, entries);
      Lanes.copyLanes(panel.triangles, entries, Triangles.countRows(n), panel.entryLanes);
    }
    double[] square = Triangles.acquireSquare(entries, n, workspace);
    for (int j = 0; j < n - 1; j++) {
      Kernels.getVector()
          .copyRows(
              entries,
              Triangles.getOffset(n, j + 1, j),
              TILE,
              square,
              ((j + 1) * n + j) * TILE,
              n * TILE,
              n - j - 1);
    }
    return square;
  }

  private static RowMajorView allocateRows(int count, long rowLength) {
    // The product saturates as a double, where a long could overflow.
    int length =
        AllocationLimits.requireArrayLength(
            (long) ((double) count * rowLength), count, rowLength, Members.SIZE_ADVICE);
    return RowMajorView.of(new double[length], 0, count, (int) rowLength);
  }
}
