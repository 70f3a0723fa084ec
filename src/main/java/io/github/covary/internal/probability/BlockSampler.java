package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.probability.PointBlock.MAX_LANE_COUNT;

import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * Exact draws of one independent block, by accept-reject. A draw is the first accepted of its own
 * numbered attempts, so it does not depend on which attempts share the lanes.
 */
final class BlockSampler {
  /** A draw needs this many times the expected attempts with a probability of exp(−1000). */
  private static final double MAX_ATTEMPT_RATIO = 1000;

  /** The attempt number that seeds the noise of an accepted draw. */
  private static final long NOISE_ATTEMPT = -1;

  /** Little noise can make a factor model's rate lower than this, and its dense form better. */
  private static final double MIN_FACTOR_LOG_RATE = -4;

  /** Up to this dimension, trying the dense form takes well under a second. */
  private static final int MAX_DENSE_DIMENSION = 500;

  private final double[] mean;
  private final SeparatedBox box;
  private final PackedMatrix root;
  private final Envelope envelope;
  private final double logAcceptanceRate;

  static BlockSampler createFastest(GaussianBox block) {
    BlockSampler sampler = new BlockSampler(block, SeparatedBox.fromStructure(block));
    if (sampler.box.noisy().getRowCount() == 0
        || sampler.logAcceptanceRate > MIN_FACTOR_LOG_RATE
        || block.getDimension() > MAX_DENSE_DIMENSION) {
      return sampler;
    }
    BlockSampler dense = new BlockSampler(block, SeparatedBox.fromDenseForm(block));
    return dense.estimateFlops() < sampler.estimateFlops() ? dense : sampler;
  }

  private BlockSampler(GaussianBox block, SeparatedBox box) {
    this.box = box;
    mean = block.gaussian().mean();
    root = box.root().viewLeadingColumns(box.getVariableCount());
    if (box.getVariableCount() == 0) {
      envelope = Envelope.createUntilted(box);
      logAcceptanceRate = 0;
      return;
    }
    BoxIntegrator pilot = new BoxIntegrator(box, IntegrationSettings.PROBABILITY_DEFAULTS);
    envelope = Envelope.fromTilt(box, pilot.getTilt());
    logAcceptanceRate = Math.min(0, pilot.requirePositiveProbability() - envelope.logWeightBound());
  }

  int getDimension() {
    return mean.length;
  }

  double getLogAcceptanceRate() {
    return logAcceptanceRate;
  }

  /** Returns the expected cost of one draw. */
  double estimateFlops() {
    return envelope.proposal().estimateFlops() * (1 + SpecialFunctions.exp(-logAcceptanceRate));
  }

  int getVariableCount() {
    return box.getVariableCount();
  }

  /** Writes at most TILE consecutive draws to the panel at {@code offset}, whose rows are zero. */
  void samplePanel(
      Bits128 key, long firstDraw, int drawCount, PointBlock block, double[] panel, int offset) {
    Bits128[] drawKeys = new Bits128[drawCount];
    Arrays.setAll(drawKeys, d -> key.computeBlock(firstDraw + d, Keys.TRUNCATED_DRAW_DOMAIN));
    int variableCount = box.getVariableCount();
    double[] accepted = PanelOperations.acquireZeros(block.workspace, variableCount * TILE);
    if (variableCount > 0) {
      sampleVariables(drawKeys, block, accepted);
      root.addProduct(accepted, 0, panel, offset, TILE);
    }
    if (box.noisy().getRowCount() > 0) {
      System.arraycopy(accepted, 0, block.variables, 0, variableCount * TILE);
      addNoise(drawKeys, block, panel, offset);
    }
    block.workspace.release();
    for (int i = 0; i < mean.length * TILE; i++) {
      panel[offset + i] += mean[i / TILE];
    }
  }

  /** In each round, lane l runs an attempt of pending draw l mod pendingCount. */
  private void sampleVariables(Bits128[] drawKeys, PointBlock block, double[] accepted) {
    double expectedAttempts = SpecialFunctions.exp(-logAcceptanceRate);
    long[] attemptCounts = new long[drawKeys.length];
    int[] pending = new int[drawKeys.length];
    LaneGenerators generators = new LaneGenerators();
    for (int pendingMask = (1 << drawKeys.length) - 1; pendingMask != 0; ) {
      int pendingCount = 0;
      for (int mask = pendingMask; mask != 0; mask &= mask - 1) {
        pending[pendingCount++] = Integer.numberOfTrailingZeros(mask);
      }
      int laneCount =
          TILE * (int) Math.ceil(Math.min(MAX_LANE_COUNT, pendingCount * expectedAttempts) / TILE);
      if (attemptCounts[pending[0]] > MAX_ATTEMPT_RATIO * expectedAttempts) {
        throw new IllegalStateException(
            "a truncated draw was expected to take %s attempts, but %s were rejected"
                .formatted((float) expectedAttempts, attemptCounts[pending[0]]));
      }
      generators.clearLanes();
      for (int l = 0; l < laneCount; l++) {
        int draw = pending[l % pendingCount];
        generators.addLane(drawKeys[draw], attemptCounts[draw]++);
      }
      block.resetLanes(laneCount);
      envelope.proposal().generatePoints(generators, block);
      double[] logUniforms = block.offsets;
      generators.fillVariable(box.getVariableCount(), logUniforms);
      SpecialFunctions.log(logUniforms, 0, logUniforms, 0, laneCount);
      for (int l = 0; l < laneCount; l++) {
        int draw = pending[l % pendingCount];
        if ((pendingMask & 1 << draw) != 0
            && logUniforms[l] < block.logWeights[l] - envelope.logWeightBound()) {
          pendingMask ^= 1 << draw;
          for (int j = 0; j < box.getVariableCount(); j++) {
            accepted[j * TILE + draw] = block.getVariable(j, l);
          }
        }
      }
    }
  }

  /** Given the factors in the block's first panel, each noisy row is an independent interval. */
  private void addNoise(Bits128[] drawKeys, PointBlock block, double[] panel, int offset) {
    LaneGenerators generators = new LaneGenerators();
    for (int l = 0; l < TILE; l++) {
      generators.addLane(drawKeys[l % drawKeys.length], NOISE_ATTEMPT);
    }
    block.resetLanes(TILE);
    Constraints noisy = box.noisy();
    IntervalSampler intervals = block.intervals;
    for (int i = 0; i < noisy.getRowCount(); i++) {
      block.rowProducts.multiplyRow(noisy.matrix(), i, box.getVariableCount(), 0, block.offsets);
      intervals.setIntervals(noisy.lower()[i], noisy.upper()[i], block.offsets, TILE);
      generators.fillVariable(i, intervals.uniforms);
      intervals.computeQuantiles(
          noisy.widths()[i], Double.isFinite(noisy.lower()[i]), block.logWeights, TILE);
      int rowOffset = offset + box.noisyCoordinates()[i] * TILE;
      for (int l = 0; l < TILE; l++) {
        panel[rowOffset + l] += box.noiseScales()[i] * intervals.quantiles[l];
      }
    }
  }
}
