package io.github.covary.internal.conditioning;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Workspace;

/** Posterior means and variances: whiten the cross-covariances and reduce them, in one pass. */
public final class MarginalPrediction extends PanelLoop {
  private final TrainingSet training;
  private final PointReader crossCovariance;
  private final double[] mean;
  private final double[] explainedVariance;

  /** Whether every vector is processed alone, so that its sums may have any fixed order. */
  private final boolean isAlwaysSingle;

  private MarginalPrediction(
      TrainingSet training,
      PointReader crossCovariance,
      double[] mean,
      double[] explainedVariance) {
    super(
        crossCovariance.getRowCount(),
        training.getFactor().getCost(),
        training.getFactor().getMaxPanelCount());
    this.training = training;
    this.crossCovariance = crossCovariance;
    this.mean = mean;
    this.explainedVariance = explainedVariance;
    isAlwaysSingle = training.getFactor().getCost().getPanelWidth() == 1;
  }

  /** Turns {@code mean} from the prior means into the posterior ones, and sets {@code variance}. */
  public static void predict(
      TrainingSet training,
      PointReader crossCovariance,
      double[] priorVariance,
      double[] mean,
      double[] variance) {
    crossCovariance.runWithAccess(
        new MarginalPrediction(training, crossCovariance, mean, variance));
    for (int i = 0; i < mean.length; i++) {
      boolean isFinite = Double.isFinite(variance[i]);
      double difference = priorVariance[i] - variance[i];
      if (!isFinite || difference < -Tolerances.DEFAULT_RESIDUAL * priorVariance[i]) {
        double[] row = copyRow(crossCovariance, i);
        if (Vectors.findFirstNonFinite(row) >= 0) {
          mean[i] = Double.NaN;
          difference = Double.NaN;
        } else {
          training.requireRoundingError(
              row, priorVariance[i], difference, i, "priorVariance[" + i + "]");
        }
      }
      variance[i] = Math.max(0, difference);
    }
  }

  static double[] copyRow(PointReader points, int index) {
    double[] row = new double[points.getRowLength()];
    points.packPanel(index, 1, null, row, 1);
    return row;
  }

  @Override
  protected void processPanel(
      int first, int vectorCount, double[] panel, int width, Workspace workspace) {
    double[] residual = training.getWhitenedResidual();
    int n = residual.length;
    packPanels(crossCovariance, first, vectorCount, null, panel, width);
    training.getFactor().whiten(panel, width);
    if (isAlwaysSingle) {
      mean[first] += Norms.dot(residual, panel);
      explainedVariance[first] = Norms.computeSquaredNorm(panel, 0, n);
      return;
    }
    int panelWidth = Math.min(width, TILE);
    double[] sums = PanelOperations.acquireZeros(workspace, 2 * width);
    for (int l = 0; l < width; l += TILE) {
      PanelOperations.gemvRow(residual, 0, 1, panel, l * n, n, sums, l, 1, 1, panelWidth);
      PanelOperations.sumSquares(panel, l * n, n, sums, width + l, panelWidth);
    }
    Kernels.getVector().axpy(1, sums, 0, mean, first, mean, first, vectorCount);
    System.arraycopy(sums, width, explainedVariance, first, vectorCount);
    workspace.release();
  }
}
