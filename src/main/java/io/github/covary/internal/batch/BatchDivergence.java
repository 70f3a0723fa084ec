package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.divergence.KlDivergence;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.Workspace;

/**
 * KL(q ‖ p) of corresponding members. With D = Lp⁻¹ (Lq − Lp), the covariance term is ‖D‖² + 2 Σ
 * (Dᵢᵢ − log(1 + Dᵢᵢ)), which is exactly 0 for equal factors.
 */
public final class BatchDivergence {
  private BatchDivergence() {}

  public static double[] computeDivergences(Members q, Members p) {
    double[] out = new double[q.getCount()];
    MemberPanel[] panelsP = p.getPanels();
    q.forEachPanel(
        3 * LaneFactors.estimateFlops(q.getDimension()),
        (panelQ, workspace) -> {
          MemberPanel panelP = panelsP[panelQ.firstMember / MemberPanel.getWidth(panelQ.dimension)];
          MemberLoop.forEachLane(
              panelQ,
              ~evaluateLanes(panelQ, panelP, out, workspace),
              lane ->
                  out[panelQ.firstMember + lane] =
                      KlDivergence.computeDivergence(
                          panelQ.getMember(lane), panelP.getMember(lane)));
        });
    return out;
  }

  /** Returns the lanes whose result is finite. */
  private static int evaluateLanes(
      MemberPanel panelQ, MemberPanel panelP, double[] out, Workspace workspace) {
    LaneFactors q = LaneFactors.fromPanel(panelQ, workspace);
    LaneFactors p = LaneFactors.fromPanel(panelP, workspace);
    if ((q.lanes() & p.lanes()) == 0) {
      return 0;
    }
    int n = panelQ.dimension;
    int length = Triangles.countRows(n) * TILE;
    double[] difference = workspace.acquire(length);
    double[] results = workspace.acquire(TILE);
    Kernels.getVector().axpy(-1, panelP.means, 0, panelQ.means, 0, difference, 0, n * TILE);
    p.computeSquaredDistances(difference, results);
    Kernels.getVector().axpy(-1, p.lower(), 0, q.lower(), 0, difference, 0, length);
    double[] squaredNorms = Triangles.acquireSolveNorms(p.lower(), n, difference, workspace);
    double[] logDeterminantsQ = q.acquireLogDeterminants(workspace);
    double[] logDeterminantsP = p.acquireLogDeterminants(workspace);
    for (int l = 0; l < TILE; l++) {
      double diagonalSum = logDeterminantsP[l] - logDeterminantsQ[l];
      for (int j = 0; j < n; j++) {
        diagonalSum += difference[Triangles.getOffset(n, j, j) + l];
      }
      if (squaredNorms[l] + 2 * diagonalSum
          < KlDivergence.computeCancellationThreshold(n, 2 * logDeterminantsQ[l])) {
        diagonalSum = 0;
        for (int j = 0; j < n; j++) {
          diagonalSum +=
              KlDivergence.computeDeltaMinusLog1p(
                  q.getDiagonalEntry(j, l), p.getDiagonalEntry(j, l));
        }
      }
      results[l] = 0.5 * (squaredNorms[l] + results[l]) + diagonalSum;
    }
    System.arraycopy(results, 0, out, panelQ.firstMember, panelQ.memberCount);
    return q.lanes() & p.lanes() & Lanes.findFinite(results, 1);
  }
}
