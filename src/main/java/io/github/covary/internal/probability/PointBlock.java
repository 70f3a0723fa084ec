package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.random.SobolPoints;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * Weighted points, one per lane, and the work arrays of the one thread that generates them. It
 * holds arrays of that thread's workspace until it is closed.
 */
final class PointBlock implements AutoCloseable {
  /** Long enough to amortize the call of each array pass, while all passes stay in L1. */
  static final int MAX_LANE_COUNT = 128;

  /** Consecutive panels, each with a row for each variable. */
  final double[] variables;

  final double[] logWeights = new double[MAX_LANE_COUNT];
  final double[] products = new double[MAX_LANE_COUNT];
  final double[] offsets = new double[MAX_LANE_COUNT];
  final double[] means = new double[MAX_LANE_COUNT];
  final IntervalSampler intervals = new IntervalSampler(MAX_LANE_COUNT);
  final RowProducts rowProducts;
  final RowProducts meanProducts;
  final Workspace workspace = Workspace.getForCurrentThread();

  /** The rows of each panel, of which a proposal may use fewer. */
  private final int variableCount;

  private int laneCount;

  PointBlock(int variableCount) {
    this.variableCount = variableCount;
    variables = workspace.acquire(variableCount * MAX_LANE_COUNT);
    rowProducts = new RowProducts(this, workspace.acquire(TILE * MAX_LANE_COUNT));
    meanProducts = new RowProducts(this, workspace.acquire(TILE * MAX_LANE_COUNT));
  }

  @Override
  public void close() {
    workspace.release();
    workspace.release();
    workspace.release();
  }

  int getLaneCount() {
    return laneCount;
  }

  int getPanelCount() {
    return laneCount / TILE;
  }

  /** Returns the index in {@link #variables} of a panel's first entry. */
  int getPanelOffset(int panel) {
    return panel * variableCount * TILE;
  }

  double getVariable(int variable, int lane) {
    return variables[getPanelOffset(lane / TILE) + variable * TILE + lane % TILE];
  }

  void setVariable(int variable, double[] values) {
    Kernels.getVector()
        .copyRows(values, 0, TILE, variables, variable * TILE, getPanelOffset(1), getPanelCount());
  }

  /** Starts {@code laneCount} points of weight 1. The count must be a multiple of TILE. */
  void resetLanes(int laneCount) {
    this.laneCount = laneCount;
    Arrays.fill(logWeights, 0);
  }

  /** Generates consecutive quasi-random points. */
  void generatePoints(Proposal proposal, SobolPoints sobol, long firstPoint, int laneCount) {
    resetLanes(laneCount);
    proposal.generatePoints(
        (variable, out) -> sobol.fillPanel(firstPoint, laneCount, variable, 1, out, 0, workspace),
        this);
  }
}
