package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.K_BLOCK_SIZE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * A mixture's log-densities and responsibilities, for one block of rows at a time. Each row's terms
 * are divided by the largest before they leave the logarithm. An instance serves one thread.
 */
public final class MixtureDensity {
  /** Two full chunks of EM's sums, with which a block of short rows stays in cache. */
  static final int MAX_BLOCK_ROW_COUNT = 2 * K_BLOCK_SIZE;

  /** Longer rows make a block smaller, down to one panel, to keep it within 2 MiB. */
  private static final int MAX_BLOCK_LENGTH = 1 << 18;

  /** Not −∞, so that a row at zero density under every component gives −∞ rather than NaN. */
  private static final double INITIAL_MAXIMUM = -Double.MAX_VALUE;

  /** Entry [k][i] is the probability that component k produced row i of the block. */
  final double[][] responsibilities;

  final double[] logProbs;

  private final PreparedMixture prepared;
  private final double[] maxima;
  private final double[] sums;

  /** For the first block of {@code rowCount} rows. */
  MixtureDensity(PreparedMixture prepared, int rowCount) {
    this.prepared = prepared;
    Mixture mixture = prepared.mixture;
    int capacity = Math.min(rowCount, getBlockRowCount(mixture.getDimension()));
    responsibilities = new double[mixture.getComponentCount()][capacity];
    logProbs = new double[capacity];
    maxima = new double[capacity];
    sums = new double[capacity];
  }

  /** Returns an instance for the next block, which is this one unless that is shorter. */
  MixtureDensity limitRowCount(int remainingRowCount) {
    return remainingRowCount >= getRowCount()
        ? this
        : new MixtureDensity(prepared, remainingRowCount);
  }

  int getRowCount() {
    return logProbs.length;
  }

  private static int getBlockRowCount(int dimension) {
    return Math.clamp(MAX_BLOCK_LENGTH / dimension & -TILE, TILE, MAX_BLOCK_ROW_COUNT);
  }

  static double estimateFlopsPerRow(Mixture mixture) {
    double flops = 0;
    for (Moments component : mixture.components()) {
      flops +=
          component.covariance().getCost().flops()
              + CostModel.COPIED_ENTRY * mixture.getDimension()
              + CostModel.UNROLLED_POINT;
    }
    return flops;
  }

  /** Evaluates one point without a block's buffers. */
  public static double computeLogProb(Mixture mixture, double[] x) {
    if (!mixture.hasDensity()) {
      return Double.NaN;
    }
    double[] terms = new double[mixture.getComponentCount()];
    SpecialFunctions.log(mixture.weights(), 0, terms, 0, terms.length);
    double max = INITIAL_MAXIMUM;
    for (int k = 0; k < terms.length; k++) {
      terms[k] +=
          mixture.weights()[k] > 0 ? Density.computeLogProb(mixture.components().get(k), x) : 0;
      max = Math.max(max, terms[k]);
    }
    double sum = 0;
    for (double term : terms) {
      sum += SpecialFunctions.exp(term - max);
    }
    return max + SpecialFunctions.log(sum);
  }

  /** Returns {@code out}, with one log-density per point. */
  public static double[] computeLogProbs(Mixture mixture, PointStorage points, double[] out) {
    evaluateBlocks(
        mixture,
        points,
        (density, first) ->
            System.arraycopy(density.logProbs, 0, out, first, density.getRowCount()));
    return out;
  }

  /** Sets each row of {@code out} to the responsibilities for one point. */
  public static void computeResponsibilities(
      Mixture mixture, PointStorage points, PointWriter out) {
    evaluateBlocks(mixture, points, (density, first) -> density.writeResponsibilities(out, first));
  }

  private static void evaluateBlocks(
      Mixture mixture, PointStorage points, ObjIntConsumer<MixtureDensity> consumer) {
    boolean hasDensity = mixture.hasDensity();
    int rowCount = points.getRowCount();
    PreparedMixture prepared = new PreparedMixture(mixture, rowCount);
    int blockRowCount = getBlockRowCount(mixture.getDimension());
    RangeTask task =
        (from, to) -> {
          MixtureDensity density = new MixtureDensity(prepared, rowCount);
          for (int block = from; block < to; block++) {
            int first = block * blockRowCount;
            density = density.limitRowCount(rowCount - first);
            if (hasDensity) {
              density.evaluateBlock(points, first);
            } else {
              density.fillWithNan();
            }
            consumer.accept(density, first);
          }
        };
    double flops = rowCount * estimateFlopsPerRow(mixture);
    points.runWithAccess(() -> Parallel.run(Math.ceilDiv(rowCount, blockRowCount), flops, task));
  }

  private void fillWithNan() {
    Arrays.fill(logProbs, Double.NaN);
    for (double[] row : responsibilities) {
      Arrays.fill(row, Double.NaN);
    }
  }

  /** Evaluates the block that starts at row {@code first}. The mixture must have a density. */
  void evaluateBlock(PointStorage points, int first) {
    int count = getRowCount();

    Arrays.fill(maxima, INITIAL_MAXIMUM);
    try (PackedRows block = new PackedRows(points, first, count)) {
      for (int k = 0; k < responsibilities.length; k++) {
        if (prepared.mixture.weights()[k] > 0) {
          computeLogTerms(block, k);
        } else {
          Arrays.fill(responsibilities[k], Double.NEGATIVE_INFINITY);
        }
      }
    }

    Arrays.fill(sums, 0);
    for (double[] terms : responsibilities) {
      Kernels.getVector().axpy(-1, maxima, 0, terms, 0, terms, 0, count);
      SpecialFunctions.exp(terms, 0, terms, 0, count);
      Kernels.getVector().axpy(1, terms, 0, sums, 0, sums, 0, count);
    }
    SpecialFunctions.log(sums, 0, logProbs, 0, count);
    Kernels.getVector().axpy(1, maxima, 0, logProbs, 0, logProbs, 0, count);
    for (int i = 0; i < count; i++) {
      sums[i] = 1 / sums[i];
    }
    for (double[] terms : responsibilities) {
      Kernels.getVector().multiplyElements(sums, terms, 0, count);
    }
  }

  /** Sets row k to the logarithms of component k's weighted densities, and updates the maxima. */
  private void computeLogTerms(PackedRows block, int k) {
    Moments component = prepared.mixture.components().get(k);
    double constantTerm =
        prepared.logWeights[k]
            + Density.computeLogNormalizer(component.covariance().getFactorizationResult());
    double[] terms = responsibilities[k];
    block.computeSquaredDistances(prepared, k, terms);
    Kernels.getMixture().convertToLogTerms(constantTerm, terms, maxima, terms.length);
  }

  private void writeResponsibilities(PointWriter out, int first) {
    int count = getRowCount();
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(responsibilities.length * TILE);
    for (int i = 0; i < count; i += TILE) {
      int laneCount = Math.min(TILE, count - i);
      for (int k = 0; k < responsibilities.length; k++) {
        System.arraycopy(responsibilities[k], i, panel, k * TILE, laneCount);
      }
      out.unpackPanel(panel, TILE, null, first + i, laneCount);
    }
    workspace.release();
  }
}
