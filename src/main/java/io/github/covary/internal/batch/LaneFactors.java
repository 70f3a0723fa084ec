package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.LogProduct;

/**
 * The Cholesky factors of a panel. A lane is accepted only if a lower bound on the smallest
 * eigenvalue of its correlation matrix passes the single route's test, which uses an upper bound.
 * So the lanes never decide that a matrix is singular, and never disagree with that route.
 *
 * @param lanes the lanes of the triangle {@code lower} that hold a factor
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
record LaneFactors(int dimension, double[] lower, int lanes) {
  /** Added to each variance in the test, so that no accepted pivot is near the subnormal range. */
  static final double MIN_MARGIN = Double.MIN_NORMAL / (Tolerances.EPSILON * Tolerances.EPSILON);

  static final double[] MIN_MARGINS =
      Vectors.createFilled(MemberPanel.MAX_LANE_DIMENSION * TILE, MIN_MARGIN);

  /** Returns the cost of factoring one member: the kernels reach about a third of gemm's rate. */
  static double estimateFlops(double n) {
    return n * n * n;
  }

  /**
   * Returns the stored factors, and those of the dense members that are clearly positive definite.
   * Those are cached from their second use, because a batch that is used once would spend longer
   * storing them than computing them.
   */
  static LaneFactors fromPanel(MemberPanel panel, Workspace workspace) {
    int n = panel.dimension;
    if (panel.entryLanes == 0) {
      return new LaneFactors(n, panel.triangles, panel.factorLanes);
    }
    LaneFactors cached = panel.cachedFactors;
    if (cached != null) {
      return cached;
    }
    if (panel.wasFactorized) {
      cached = factorizeEntries(panel, new double[Triangles.countRows(n) * TILE], workspace);
      panel.cachedFactors = cached;
      return cached;
    }
    panel.wasFactorized = true;
    return factorizeEntries(panel, workspace.acquire(Triangles.countRows(n) * TILE), workspace);
  }

  private static LaneFactors factorizeEntries(
      MemberPanel panel, double[] lower, Workspace workspace) {
    int n = panel.dimension;
    int lanes =
        new LaneFactors(n, lower, panel.entryLanes)
            .factorize(
                panel.triangles,
                MIN_MARGINS,
                Tolerances.MIN_CORRELATION_DETERMINANT,
                Tolerances.EIGENVALUE_MARGIN * Tolerances.computeTolerance(n),
                workspace);
    Lanes.copyLanes(panel.triangles, lower, Triangles.countRows(n), panel.factorLanes);
    return new LaneFactors(n, lower, lanes | panel.factorLanes);
  }

  /**
   * Overwrites these factors with those of a computed M Mᵀ, and returns the lanes in which squaring
   * M has lost few digits, even with {@code margins} added to the variances.
   */
  int factorizeGram(double[] gram, double[] margins, Workspace workspace) {
    return factorize(
        gram,
        margins,
        Tolerances.MIN_PIVOT_RATIO,
        Tolerances.MIN_PIVOT_RATIO / dimension,
        workspace);
  }

  /**
   * Accepts a lane by its correlation matrix's determinant, or else by the trace of its inverse.
   */
  private int factorize(
      double[] matrix,
      double[] margins,
      double minDeterminant,
      double minEigenvalue,
      Workspace workspace) {
    double[] inverseDeterminants = workspace.acquire(2 * TILE);
    Kernels.getInterleaved().factorize(matrix, dimension, margins, lower, inverseDeterminants);
    int accepted = 0;
    for (int l = 0; l < TILE; l++) {
      accepted |= inverseDeterminants[l] * minDeterminant < 1 ? 1 << l : 0;
    }
    if ((lanes & ~accepted) != 0) {
      double[] traces = acquireInverseTraces(matrix, margins, workspace);
      for (int l = 0; l < TILE; l++) {
        accepted |= traces[l] * minEigenvalue < 1 ? 1 << l : 0;
      }
    }
    return lanes & accepted;
  }

  private double[] acquireInverseTraces(double[] matrix, double[] margins, Workspace workspace) {
    double[] scales =
        PanelOperations.acquireZeros(workspace, Triangles.countRows(dimension) * TILE);
    for (int j = 0; j < dimension; j++) {
      int diagonal = Triangles.getOffset(dimension, j, j);
      for (int l = 0; l < TILE; l++) {
        scales[diagonal + l] = Math.sqrt(matrix[diagonal + l] + margins[j * TILE + l]);
      }
    }
    return Triangles.acquireSolveNorms(lower, dimension, scales, workspace);
  }

  /** Sets the row {@code out} to ‖L⁻¹ x‖². Overwrites x. */
  void computeSquaredDistances(double[] x, double[] out) {
    Kernels.getInterleaved().solveLower(lower, 0, dimension, x, 0);
    Kernels.getVector().sumSquares(x, 0, dimension, out, 0);
  }

  /** Returns the row log det L, which is half of log det Σ. */
  double[] acquireLogDeterminants(Workspace workspace) {
    double[] logs = workspace.acquire(TILE);
    Kernels.getInterleaved().multiplyDiagonal(lower, dimension, logs);
    Kernels.getSpecial().log(logs, 0, logs, 0, TILE);
    int outOfRangeLanes = lanes & ~Lanes.findFinite(logs, 1);
    for (; outOfRangeLanes != 0; outOfRangeLanes &= outOfRangeLanes - 1) {
      int lane = Integer.numberOfTrailingZeros(outOfRangeLanes);
      LogProduct product = new LogProduct();
      for (int j = 0; j < dimension; j++) {
        product.multiplyBy(getDiagonalEntry(j, lane));
      }
      logs[lane] = product.computeLog();
    }
    return logs;
  }

  /** Returns the n rows of the diagonal's reciprocals. */
  double[] acquireReciprocals(Workspace workspace) {
    double[] reciprocals = workspace.acquire(dimension * TILE);
    for (int i = 0; i < dimension * TILE; i++) {
      reciprocals[i] = 1 / getDiagonalEntry(i / TILE, i % TILE);
    }
    return reciprocals;
  }

  double getDiagonalEntry(int index, int lane) {
    return lower[Triangles.getOffset(dimension, index, index) + lane];
  }
}
