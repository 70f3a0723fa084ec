package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.sampling.Sampler;

/** One draw μ + R z per member, where member i takes the normals of draw i. */
public final class BatchSampler {
  private BatchSampler() {}

  /** Sets row i of {@code out}, which any thread may write, to the draw of member i. */
  public static void sampleInto(Members members, NormalSource source, PointStorage out) {
    int n = members.getDimension();
    members.forEachPanel(
        LaneFactors.estimateFlops(n) + CostModel.NORMAL * n,
        (panel, workspace) ->
            MemberLoop.forEachLane(
                panel,
                ~sampleLanes(panel, source, out, workspace),
                lane -> {
                  int index = panel.firstMember + lane;
                  Moments member = panel.getMember(lane);
                  Sampler.sampleInto(
                      member.mean(),
                      member.covariance(),
                      source.skipDraws(index),
                      out.sliceRows(index, index + 1));
                }));
  }

  /** Returns the lanes that have a factor and a finite mean. */
  private static int sampleLanes(
      MemberPanel panel, NormalSource source, PointStorage out, Workspace workspace) {
    LaneFactors factors = LaneFactors.fromPanel(panel, workspace);
    if (factors.lanes() == 0) {
      return 0;
    }
    int n = panel.dimension;
    double[] normals = workspace.acquire(n * TILE);
    source.fillPanels(panel.firstMember, panel.memberCount, n, normals, workspace, out);
    double[] draws = PanelOperations.acquireZeros(workspace, n * TILE);
    Kernels.getInterleaved().addLowerProduct(factors.lower(), n, normals, draws);
    Kernels.getVector().axpy(1, panel.means, 0, draws, 0, draws, 0, n * TILE);
    out.unpackPanel(draws, TILE, null, panel.firstMember, panel.memberCount);
    return factors.lanes() & Lanes.findFinite(panel.means, n);
  }
}
