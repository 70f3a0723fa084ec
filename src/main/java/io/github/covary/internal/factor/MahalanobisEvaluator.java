package io.github.covary.internal.factor;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Workspace;

/**
 * Squared Mahalanobis distances: from a {@link Factorization} of full rank, or from a singular
 * one's {@link SupportEvaluator}.
 */
public interface MahalanobisEvaluator extends Operator {

  /** Computes the distances of a panel of x − mean, which is overwritten. */
  void computeSquaredDistances(double[] panel, int width, double[] mean, double[] out);

  /** Returns the distance of one point, with the bits that it would get in a batch. */
  default double computeSquaredDistance(double[] x, int offset, double[] mean) {
    CostModel.recordFlops(getCost().getSingleVectorFlops());
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(mean.length);
    double[] out = workspace.acquire(1);
    Kernels.getVector().axpy(-1, mean, 0, x, offset, panel, 0, mean.length);
    computeSquaredDistances(panel, 1, mean, out);
    double distance = out[0];
    workspace.release();
    workspace.release();
    return distance;
  }
}
