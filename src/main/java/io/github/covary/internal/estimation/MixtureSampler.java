package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.random.KeyedNormals;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;

/**
 * Draw i of a mixture is draw i of the component that the key selects for it. Draws are queued by
 * component, so that each factor is applied to full panels.
 */
public final class MixtureSampler implements RangeTask {
  /** Per task, so that most of the panels are full. */
  private static final int PANELS_PER_COMPONENT = 4;

  /** With many components, larger tasks would leave threads idle. */
  private static final int MAX_ROWS_PER_ITEM = 1024;

  private final Mixture mixture;
  private final CumulativeWeights weights;
  private final Bits128 key;
  private final long firstDraw;
  private final PointWriter out;
  private final int n;
  private final int rowsPerItem;

  private MixtureSampler(Mixture mixture, Bits128 key, long firstDraw, PointWriter out) {
    this.mixture = mixture;
    this.key = key;
    this.firstDraw = firstDraw;
    this.out = out;
    weights = new CumulativeWeights(mixture.weights().clone());
    n = mixture.getDimension();
    rowsPerItem =
        (int)
            Math.min(
                MAX_ROWS_PER_ITEM,
                (long) PANELS_PER_COMPONENT * TILE * mixture.getComponentCount());
  }

  /** Checks every component first, so that a refusal leaves {@code out} unchanged. */
  public static void sampleInto(Mixture mixture, Bits128 key, long firstDraw, PointWriter out) {
    mixture.requireFiniteMeans();
    double flopsPerDraw = (CostModel.NORMAL + CostModel.TRANSPOSED_ENTRY) * mixture.getDimension();
    for (int k = 0; k < mixture.getComponentCount(); k++) {
      CovarianceMatrix covariance = mixture.components().get(k).covariance();
      if (mixture.weights()[k] > 0) {
        if (!covariance.isPositiveSemidefinite()) {
          covariance.requireSemidefinite("the covariance of components[" + k + "]");
        }
        flopsPerDraw += mixture.weights()[k] * covariance.getCost().flops();
      }
    }
    MixtureSampler sampler = new MixtureSampler(mixture, key, firstDraw, out);
    double flops = flopsPerDraw * out.getRowCount();
    out.runWithAccess(
        () -> Parallel.run(Math.ceilDiv(out.getRowCount(), sampler.rowsPerItem), flops, sampler));
  }

  @Override
  public void run(int from, int to) {
    int componentCount = mixture.getComponentCount();
    Workspace workspace = Workspace.getForCurrentThread();
    // Row indices and counts are exact as doubles, which is what the workspace provides.
    double[] queues = workspace.acquire(componentCount * TILE);
    double[] queueLengths = PanelOperations.acquireZeros(workspace, componentCount);
    int end = (int) Math.min(out.getRowCount(), (long) to * rowsPerItem);
    for (int row = from * rowsPerItem; row < end; row++) {
      int k = weights.selectIndex(Keys.computeComponentWord(key, firstDraw + row));
      queues[k * TILE + (int) queueLengths[k]++] = row;
      if (queueLengths[k] == TILE) {
        sampleQueue(k, queues, TILE, workspace);
        queueLengths[k] = 0;
      }
    }
    for (int k = 0; k < componentCount; k++) {
      if (queueLengths[k] > 0) {
        sampleQueue(k, queues, (int) queueLengths[k], workspace);
      }
    }
    workspace.release();
    workspace.release();
  }

  private void sampleQueue(int k, double[] queues, int queueLength, Workspace workspace) {
    Moments component = mixture.components().get(k);
    Factorization factorization = component.covariance().getSemidefiniteFactorization();
    int width = queueLength == 1 ? 1 : factorization.getCost().getPanelWidth();
    double[] panel = PanelOperations.acquireZeros(workspace, n * width);
    double[] draw = workspace.acquire(n);
    for (int first = k * TILE; first < k * TILE + queueLength; first += width) {
      int laneCount = Math.min(width, queueLength);
      for (int l = 0; l < laneCount; l++) {
        KeyedNormals.fillDraw(key, firstDraw + (int) queues[first + l], n, draw);
        for (int j = 0; j < n; j++) {
          panel[j * width + l] = draw[j];
        }
      }
      factorization.unwhiten(panel, 0, width);
      for (int l = 0; l < laneCount; l++) {
        for (int j = 0; j < n; j++) {
          draw[j] = panel[j * width + l];
        }
        out.unpackPanel(draw, 1, component.mean(), (int) queues[first + l], 1);
      }
    }
    workspace.release();
    workspace.release();
  }
}
