package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;

/**
 * Tests whether a vector lies, within the error bounds, on the support of a singular covariance.
 */
public final class SupportEvaluator implements MahalanobisEvaluator {

  private final Factorization factorization;

  private final double[] stddev;

  /** Per coordinate, the error allowed for each unit of Mahalanobis distance. */
  private final double[] rowTolerances;

  /** Per coordinate, the error of the mean beyond its own rounding. */
  private final double[] meanErrors;

  private final boolean isSinglePrecision;

  public SupportEvaluator(Factorization factorization, double[] stddev) {
    double[] rounding =
        Vectors.scale(Tolerances.computeTolerance(factorization.getDimension()), stddev);
    this(
        factorization,
        stddev,
        Vectors.addScaled(rounding, Tolerances.ERROR_MULTIPLE, Support.getRowErrors(factorization)),
        new double[stddev.length],
        false);
  }

  private SupportEvaluator(
      Factorization factorization,
      double[] stddev,
      double[] rowTolerances,
      double[] meanErrors,
      boolean isSinglePrecision) {
    this.factorization = factorization;
    this.stddev = stddev;
    this.rowTolerances = rowTolerances;
    this.meanErrors = meanErrors;
    this.isSinglePrecision = isSinglePrecision;
  }

  public SupportEvaluator withMeanErrors(double[] errors) {
    return new SupportEvaluator(factorization, stddev, rowTolerances, errors, isSinglePrecision);
  }

  /** Returns the evaluator for points that were rounded to floats. */
  public SupportEvaluator withSinglePrecision() {
    // A subnormal float has an absolute error.
    double[] errors = Vectors.add(meanErrors, Vectors.createFilled(stddev.length, Float.MIN_VALUE));
    return new SupportEvaluator(factorization, stddev, rowTolerances, errors, true);
  }

  private double getPointTolerance() {
    return isSinglePrecision ? Tolerances.FLOAT_POINT_TOLERANCE : Tolerances.POINT_TOLERANCE;
  }

  @Override
  public OperatorCost getCost() {
    return factorization.getCost();
  }

  /** The distances are infinite off the support. */
  @Override
  public void computeSquaredDistances(double[] panel, int width, double[] mean, double[] out) {
    computeSquaredDistances(panel, width, mean, 2 * getPointTolerance(), 1, out);
  }

  /** Computes the squared whitened norms of columns of the factor of {@code source}. */
  public void computeSquaredColumnNorms(
      double[] panel, int width, SupportEvaluator source, double[] out) {
    computeSquaredDistances(panel, width, source.rowTolerances, 1, 0, out);
  }

  private void computeSquaredDistances(
      double[] panel,
      int width,
      double[] errors,
      double errorScale,
      double minDistance,
      double[] out) {
    int n = factorization.getDimension();
    Workspace workspace = Workspace.getForCurrentThread();
    double[] buffer = workspace.acquire(n * width);
    System.arraycopy(panel, 0, buffer, 0, n * width);
    factorization.whitenUpToSign(buffer, 0, width);
    PanelOperations.sumSquares(buffer, 0, n, out, 0, width);

    double[] errorBounds = workspace.acquire(n * width);
    double pointTolerance = getPointTolerance();
    for (int l = 0; l < width; l++) {
      double distance = Math.max(minDistance, Math.sqrt(out[l]));
      // A direction of tiny variance inflates the distance, so the tolerance is also bounded by x −
      // μ.
      double maxMisfit = Tolerances.MAX_RELATIVE_MISFIT * computeMaxStandardScore(panel, l, width);
      for (int i = 0; i < n; i++) {
        errorBounds[i * width + l] =
            pointTolerance * Math.abs(panel[i * width + l])
                + errorScale * Math.abs(errors[i])
                + meanErrors[i]
                + Math.min(distance * rowTolerances[i], rowTolerances[i] + maxMisfit * stddev[i]);
      }
    }
    System.arraycopy(panel, 0, buffer, 0, n * width);
    Support.projectPart(factorization, buffer, 0, width);
    for (int i = 0; i < n * width; i++) {
      buffer[i] = Math.abs(buffer[i] - panel[i]) - errorBounds[i];
    }
    Support.projectPartAbsolute(factorization, errorBounds, 0, width);
    for (int i = 0; i < n * width; i++) {
      if (!(buffer[i] <= errorBounds[i])) {
        out[i % width] = Double.POSITIVE_INFINITY;
      }
    }
    workspace.release();
    workspace.release();
  }

  private double computeMaxStandardScore(double[] panel, int lane, int width) {
    double maxScore = 0;
    for (int i = 0; i < stddev.length; i++) {
      double deviation = Math.abs(panel[i * width + lane]);
      maxScore =
          deviation > maxScore * stddev[i] && stddev[i] > 0 ? deviation / stddev[i] : maxScore;
    }
    return maxScore;
  }
}
