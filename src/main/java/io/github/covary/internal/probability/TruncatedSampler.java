package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.random.KeyedNormals;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Exact draws from a Gaussian in a box. The bounded coordinates come from their marginal, block by
 * block. The others then follow from an untruncated draw, at the cost of Σ's structure.
 */
final class TruncatedSampler {
  /** A lower rate is refused for any count, since its prediction is no longer reliable. */
  private static final double MIN_ACCEPTANCE_RATE = 1e-6;

  /** From this rate on, a call's time is proportional to the size of its result. */
  private static final double HIGH_ACCEPTANCE_RATE = 0.01;

  /** About ten minutes of one core: the most that a call may take at a lower rate. */
  private static final double MAX_FLOPS = 3e13;

  /** The result, the bounded coordinates, the correction, and the temporaries of Σ's product. */
  private static final int PANELS_PER_THREAD = 5;

  private final GaussianBox box;
  private final int[] bounded;
  private final List<BlockSampler> blocks;

  /** The factor of the bounded coordinates, or null if they are all or none. */
  private final @Nullable Factorization marginalFactor;

  private final double logAcceptanceRate;
  private final double flopsPerDraw;

  /** The box must be valid, and no coordinate may be empty. */
  TruncatedSampler(GaussianBox box) {
    this.box = box;
    GaussianBox reduced = box.removeRedundantBounds();
    bounded = reduced.findBoundedCoordinates();
    GaussianBox marginal = bounded.length == 0 ? null : reduced.selectMarginal(bounded);
    blocks =
        marginal == null
            ? List.of()
            : marginal.splitBlocks().stream().map(BlockSampler::createFastest).toList();
    marginalFactor =
        marginal == null || bounded.length == box.getDimension()
            ? null
            : marginal.getCovariance().getSemidefiniteFactorization();
    logAcceptanceRate =
        blocks.stream().mapToDouble(BlockSampler::getLogAcceptanceRate).min().orElse(0);
    double flops = blocks.stream().mapToDouble(BlockSampler::estimateFlops).sum();
    flopsPerDraw =
        bounded.length == box.getDimension()
            ? flops
            : flops
                + CostModel.NORMAL * box.getDimension()
                + 3 * box.getCovariance().getCost().flops();
  }

  void sampleInto(Bits128 key, long firstDraw, PointWriter out) {
    int count = out.getRowCount();
    requireAcceptanceRate(count);
    Parallel.run(
        Math.ceilDiv(count, TILE),
        flopsPerDraw * count,
        (long) PANELS_PER_THREAD * Double.BYTES * TILE * box.getDimension(),
        (from, to) -> samplePanels(key, firstDraw, out, from, to));
  }

  private void requireAcceptanceRate(int count) {
    double rate = SpecialFunctions.exp(logAcceptanceRate);
    double maxCount = rate < MIN_ACCEPTANCE_RATE ? 0 : Math.floor(MAX_FLOPS / flopsPerDraw);
    if (rate < HIGH_ACCEPTANCE_RATE && count > maxCount) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT,
              "the predicted acceptance rate of exact truncated draws is %s, which is too low for"
                  + " count = %s; %s",
              rate > 0
                  ? String.format(Locale.ROOT, "%.1e", rate)
                  : String.format(Locale.ROOT, "exp(%.0f)", logAcceptanceRate),
              count,
              maxCount > 0
                  ? "request at most " + (long) maxCount + " per call"
                  : "bound fewer correlated coordinates"));
    }
  }

  private void samplePanels(Bits128 key, long firstDraw, PointWriter out, int from, int to) {
    Workspace workspace = Workspace.getForCurrentThread();
    try (PointBlock block =
        new PointBlock(blocks.stream().mapToInt(BlockSampler::getVariableCount).max().orElse(0))) {
      NormalSource normals =
          new KeyedNormals(key.computeBlock(0, Keys.UNBOUNDED_DRAW_DOMAIN), firstDraw);
      for (int p = from; p < to; p++) {
        int first = p * TILE;
        int drawCount = Math.min(TILE, out.getRowCount() - first);
        double[] values = PanelOperations.acquireZeros(workspace, bounded.length * TILE);
        for (int b = 0, offset = 0; b < blocks.size(); b++) {
          Bits128 blockKey = key.computeBlock(b, Keys.BOX_BLOCK_DOMAIN);
          blocks.get(b).samplePanel(blockKey, firstDraw + first, drawCount, block, values, offset);
          offset += blocks.get(b).getDimension() * TILE;
        }
        double[] panel = workspace.acquire(box.getDimension() * TILE);
        if (bounded.length < box.getDimension()) {
          normals.fillPanels(first, drawCount, box.getDimension(), panel, workspace, out);
          sampleConditional(values, panel, workspace);
        }
        PanelOperations.scatterRows(values, bounded, panel, 0, TILE);
        clampToBox(panel);
        out.unpackPanel(panel, TILE, null, first, drawCount);
        workspace.release();
        workspace.release();
      }
    }
  }

  /**
   * Turns normals into draws given the bounded coordinates b, by Matheron's rule: an untruncated
   * draw x becomes x + Σ[:, b] Σ[b, b]⁺ (values − x[b]).
   */
  private void sampleConditional(double[] values, double[] panel, Workspace workspace) {
    CovarianceMatrix covariance = box.getCovariance();
    int length = box.getDimension() * TILE;
    covariance.getSemidefiniteFactorization().unwhiten(panel, 0, TILE);
    double[] mean = box.gaussian().mean();
    for (int i = 0; i < length; i++) {
      panel[i] += mean[i / TILE];
    }
    if (marginalFactor == null) {
      return;
    }
    double[] residuals = workspace.acquire(bounded.length * TILE);
    PanelOperations.gatherRows(panel, 0, bounded, residuals, TILE);
    Kernels.getVector().axpy(-1, residuals, 0, values, 0, residuals, 0, bounded.length * TILE);
    marginalFactor.solve(residuals, 0, TILE);
    double[] correction = PanelOperations.acquireZeros(workspace, length);
    PanelOperations.scatterRows(residuals, bounded, correction, 0, TILE);
    covariance.multiply(correction, 0, TILE);
    Kernels.getVector().axpy(1, correction, 0, panel, 0, panel, 0, length);
    workspace.release();
    workspace.release();
  }

  /** Rounding can leave a draw just outside. */
  private void clampToBox(double[] panel) {
    for (int i = 0; i < box.getDimension(); i++) {
      double lower = box.lower()[i];
      double upper = box.upper()[i];
      for (int l = i * TILE; l < (i + 1) * TILE; l++) {
        panel[l] = Math.min(Math.max(panel[l], lower), upper);
      }
    }
  }
}
