package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.density.Density;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.InterleavedKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Workspace;

/** The log-densities, Mahalanobis distances and entropies of a batch's members. */
public final class BatchDensity {
  /** The points whose distances from a panel's members stay in L1 until they are transposed. */
  private static final int POINTS_PER_BLOCK = 64;

  /** From this many points, the single route amortizes unpacking a member, and wastes no lane. */
  private static final int MIN_SINGLE_ROUTE_POINT_COUNT = 1024;

  private BatchDensity() {}

  /** Returns each member's log-density at its own point. */
  public static double[] computeLogProbs(Members members, PointStorage points) {
    return evaluatePoints(members, points, true);
  }

  /** Returns each member's squared distance from its own point. */
  public static double[] computeSquaredDistances(Members members, PointStorage points) {
    return evaluatePoints(members, points, false);
  }

  private static double[] evaluatePoints(Members members, PointStorage points, boolean isLogProb) {
    double[] out = new double[members.getCount()];
    points.runWithAccess(() ->
        members.forEachPanel(
            LaneFactors.estimateFlops(members.getDimension()),
            (panel, workspace) -> {
              int lanes = evaluateLanes(panel, points, isLogProb, out, workspace);
              MemberLoop.forEachLane(
                  panel,
                  ~lanes,
                  lane ->
                      out[panel.firstMember + lane] =
                          evaluateMember(panel, lane, points, isLogProb));
            }));
    return out;
  }

  /** Returns the lanes whose result is finite. */
  private static int evaluateLanes(
      MemberPanel panel, PointReader points, boolean isLogProb, double[] out, Workspace workspace) {
    LaneFactors factors = LaneFactors.fromPanel(panel, workspace);
    if (factors.lanes() == 0) {
      return 0;
    }
    int n = panel.dimension;
    double[] x = workspace.acquire(n * TILE);
    double[] results = workspace.acquire(TILE);
    points.packPanel(panel.firstMember, panel.memberCount, null, x, TILE);
    Kernels.getVector().axpy(-1, panel.means, 0, x, 0, x, 0, n * TILE);
    factors.computeSquaredDistances(x, results);
    if (isLogProb) {
      double[] logDeterminants = factors.acquireLogDeterminants(workspace);
      for (int l = 0; l < TILE; l++) {
        results[l] = Density.computeLogNormalizer(n, 2 * logDeterminants[l]) - 0.5 * results[l];
      }
    }
    System.arraycopy(results, 0, out, panel.firstMember, panel.memberCount);
    return factors.lanes() & Lanes.findFinite(results, 1);
  }

  private static double evaluateMember(
      MemberPanel panel, int lane, PointStorage points, boolean isLogProb) {
    int member = panel.firstMember + lane;
    double[] coordinates = new double[panel.dimension];
    points.packPanel(member, 1, null, coordinates, 1);
    for (double coordinate : coordinates) {
      // Missing measurements are common, and this avoids unpacking their members.
      if (Double.isNaN(coordinate)) {
        return Double.NaN;
      }
    }
    // A slice, unlike an array, carries the storage's precision to the support test.
    PointReader point = points.sliceRows(member, member + 1);
    double[] result = new double[1];
    if (isLogProb) {
      Density.computeLogProbs(panel.getMember(lane), point, result);
    } else {
      Density.computeSquaredDistances(panel.getMember(lane), point, result);
    }
    return result[0];
  }

  public static double[] computeEntropies(Members members) {
    int n = members.getDimension();
    double[] out = new double[members.getCount()];
    members.forEachPanel(
        LaneFactors.estimateFlops(n),
        (panel, workspace) -> {
          LaneFactors factors = LaneFactors.fromPanel(panel, workspace);
          if (factors.lanes() != 0) {
            double[] logDeterminants = factors.acquireLogDeterminants(workspace);
            for (int l = 0; l < panel.memberCount; l++) {
              out[panel.firstMember + l] =
                  0.5 * n - Density.computeLogNormalizer(n, 2 * logDeterminants[l]);
            }
          }
          MemberLoop.forEachLane(
              panel,
              ~factors.lanes(),
              lane ->
                  out[panel.firstMember + lane] =
                      Density.computeEntropy(
                          panel.getMember(lane).covariance().getFactorizationResult()));
        });
    return out;
  }

  /** Sets row i of {@code out} to the squared distances of all points from member i. */
  public static void computePairwiseSquaredDistances(
      Members members, PointReader points, double[] out) {
    double n = members.getDimension();
    int pointCount = points.getRowCount();
    points.runWithAccess(() ->
        members.forEachPanel(
            LaneFactors.estimateFlops(n) + pointCount * n * (n + CostModel.COPIED_ENTRY),
            (panel, workspace) ->
                MemberLoop.forEachLane(
                    panel,
                    pointCount >= MIN_SINGLE_ROUTE_POINT_COUNT
                        ? -1
                        : ~evaluatePairwiseLanes(panel, points, out, workspace),
                    lane -> {
                      double[] row = new double[pointCount];
                      Density.computeSquaredDistances(panel.getMember(lane), points, row);
                      System.arraycopy(
                          row, 0, out, (panel.firstMember + lane) * pointCount, pointCount);
                    })));
  }

  /** Returns the lanes whose distances are all finite. */
  private static int evaluatePairwiseLanes(
      MemberPanel panel, PointReader points, double[] out, Workspace workspace) {
    LaneFactors factors = LaneFactors.fromPanel(panel, workspace);
    int lanes = factors.lanes();
    if (lanes == 0) {
      return 0;
    }
    int n = panel.dimension;
    int pointCount = points.getRowCount();
    double[] buffer = workspace.acquire(n);
    double[] work = workspace.acquire(n * TILE);
    double[] reciprocals = factors.acquireReciprocals(workspace);
    double[] distances = workspace.acquire(POINTS_PER_BLOCK * TILE);
    for (int first = 0, length; first < pointCount && lanes != 0; first += length) {
      length = Math.min(POINTS_PER_BLOCK, pointCount - first);
      InterleavedKernels kernels = Kernels.getInterleaved();
      for (int j = 0; j < length; j++) {
        kernels.computeSharedDistance(
            points.readRow(first + j, buffer),
            points.getOffset(first + j),
            panel.means,
            factors.lower(),
            reciprocals,
            n,
            work,
            distances,
            j * TILE);
      }
      lanes &= Lanes.findFinite(distances, length);
      RowMajorView.of(out, first, out.length / pointCount, pointCount)
          .unpackPanel(distances, 0, panel.firstMember, panel.memberCount, length);
    }
    return lanes;
  }
}
