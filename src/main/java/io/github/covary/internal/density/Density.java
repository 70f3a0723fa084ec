package io.github.covary.internal.density;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.MahalanobisEvaluator;
import io.github.covary.internal.factor.SupportEvaluator;
import io.github.covary.internal.factor.UnrolledFactor;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.UnrolledTriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * Mahalanobis distances and log-densities: subtract the mean, whiten, square and sum, in one pass.
 */
public final class Density extends PanelLoop {
  private static final double LOG_TWO_PI = 1.8378770664093456;

  private final double[] mean;
  private final MahalanobisEvaluator evaluator;
  private final PointReader points;
  private final double[] out;
  private final double scale;
  private final double[] constantTerms;

  private Density(
      double[] mean,
      MahalanobisEvaluator evaluator,
      PointReader points,
      double[] out,
      double scale,
      double constantTerm) {
    super(points.getRowCount(), evaluator.getCost(), evaluator.getMaxPanelCount());
    this.mean = mean;
    this.evaluator = evaluator;
    this.points = points;
    this.out = out;
    this.scale = scale;
    this.constantTerms = Vectors.createFilled(TILE * evaluator.getMaxPanelCount(), constantTerm);
  }

  /** Returns the log-density at the mean, −½ (r log 2π + log det Σ), or NaN for a failure. */
  public static double computeLogNormalizer(FactorizationResult result) {
    return result instanceof Factorization factorization
        ? computeLogNormalizer(factorization.getRank(), factorization.getLogDeterminant())
        : Double.NaN;
  }

  /** Returns ½ (r (1 + log 2π) + log det Σ), or NaN for a failure. */
  public static double computeEntropy(FactorizationResult result) {
    return result instanceof Factorization factorization
        ? 0.5 * factorization.getRank() - computeLogNormalizer(factorization)
        : Double.NaN;
  }

  public static double computeLogNormalizer(int rank, double logDeterminant) {
    return -0.5 * (rank * LOG_TWO_PI + logDeterminant);
  }

  public static double computeLogProb(Moments gaussian, double[] x) {
    return computeLogProb(gaussian.mean(), gaussian.covariance(), gaussian.meanError(), x);
  }

  public static double computeLogProb(
      double[] mean, CovarianceMatrix covariance, MeanError meanError, double[] x) {
    FactorizationResult result = covariance.getFactorizationResult();
    if (result instanceof UnrolledFactor unrolled) {
      // The general route's dispatch takes about as long as this arithmetic.
      return computeLogNormalizer(mean.length, unrolled.getLogDeterminant())
          - 0.5 * computeSquaredDistance(mean, unrolled.getUnrolled(), x, 0);
    }
    return result instanceof Factorization factorization
        ? computeLogNormalizer(factorization)
            - 0.5
                * computeSquaredDistance(
                    mean, selectEvaluator(covariance, factorization, meanError), x, 0)
        : Double.NaN;
  }

  public static void computeLogProbs(Moments gaussian, PointReader points, double[] out) {
    evaluateBatch(
        gaussian,
        points,
        out,
        -0.5,
        computeLogNormalizer(gaussian.covariance().getFactorizationResult()));
  }

  public static void computeSquaredDistances(Moments gaussian, PointReader points, double[] out) {
    evaluateBatch(gaussian, points, out, 1, 0);
  }

  private static void evaluateBatch(
      Moments gaussian, PointReader points, double[] out, double scale, double constantTerm) {
    FactorizationResult result = gaussian.covariance().getFactorizationResult();
    if (result instanceof UnrolledFactor unrolled) {
      points.runWithAccess(
          new UnrolledDensity(
              gaussian.mean(), unrolled.getUnrolled(), points, out, scale, constantTerm));
    } else if (result instanceof Factorization factorization) {
      MahalanobisEvaluator evaluator =
          selectEvaluator(gaussian.covariance(), factorization, gaussian.meanError());
      if (points.isSinglePrecision() && evaluator instanceof SupportEvaluator singular) {
        evaluator = singular.withSinglePrecision();
      }
      points.runWithAccess(
          new Density(gaussian.mean(), evaluator, points, out, scale, constantTerm));
    } else {
      Arrays.fill(out, Double.NaN);
    }
  }

  public static double computeSquaredDistance(
      double[] mean, CovarianceMatrix covariance, MeanError meanError, double[] x) {
    return covariance.getFactorizationResult() instanceof Factorization factorization
        ? computeSquaredDistance(mean, selectEvaluator(covariance, factorization, meanError), x, 0)
        : Double.NaN;
  }

  /** Returns the squared distance under a given factorization, which may be semidefinite. */
  public static double computeSquaredDistance(
      Moments gaussian, Factorization factorization, double[] x) {
    return computeSquaredDistance(
        gaussian.mean(),
        selectEvaluator(gaussian.covariance(), factorization, gaussian.meanError()),
        x,
        0);
  }

  private static MahalanobisEvaluator selectEvaluator(
      CovarianceMatrix covariance, Factorization factorization, MeanError meanError) {
    if (factorization.isPositiveDefinite()) {
      return factorization;
    }
    return meanError.isNone()
        ? covariance.getSupportEvaluator()
        : covariance.getSupportEvaluator().withMeanErrors(meanError.computeBounds());
  }

  private static double computeSquaredDistance(
      double[] mean, MahalanobisEvaluator evaluator, double[] x, int offset) {
    return classifyIfNonFinite(evaluator.computeSquaredDistance(x, offset, mean), mean, x, offset);
  }

  static double computeSquaredDistance(
      double[] mean, UnrolledTriangularMatrix lower, double[] x, int offset) {
    return classifyIfNonFinite(lower.computeSquaredDistance(x, offset, mean), mean, x, offset);
  }

  private static double classifyIfNonFinite(
      double distance, double[] mean, double[] x, int offset) {
    return distance < Double.POSITIVE_INFINITY
        ? distance
        : classifyNonFiniteDistance(mean, x, offset);
  }

  @Override
  protected void processPanel(
      int first, int vectorCount, double[] panel, int width, Workspace workspace) {
    if (width == 1) {
      double distance =
          computeSquaredDistance(
              mean, evaluator, points.readRow(first, panel), points.getOffset(first));
      out[first] = constantTerms[0] + scale * distance;
      return;
    }
    double[] sums = workspace.acquire(width);
    packPanels(points, first, vectorCount, mean, panel, width);
    evaluator.computeSquaredDistances(panel, width, mean, sums);
    if (!Kernels.getVector().isFinite(sums, 0, vectorCount)) {
      for (int l = 0; l < vectorCount; l++) {
        if (!Double.isFinite(sums[l])) {
          sums[l] =
              classifyNonFiniteDistance(
                  mean, points.readRow(first + l, panel), points.getOffset(first + l));
        }
      }
    }
    Kernels.getVector().axpy(scale, sums, 0, constantTerms, 0, out, first, vectorCount);
    workspace.release();
  }

  /**
   * Distinguishes NaN from infinity, since ∞ − ∞ and 0 ∞ in a solve turn an infinite distance into
   * NaN.
   */
  private static double classifyNonFiniteDistance(double[] mean, double[] point, int offset) {
    for (int i = 0; i < mean.length; i++) {
      if (Double.isNaN(point[offset + i]) || !Double.isFinite(mean[i])) {
        return Double.NaN;
      }
    }
    return Double.POSITIVE_INFINITY;
  }
}
