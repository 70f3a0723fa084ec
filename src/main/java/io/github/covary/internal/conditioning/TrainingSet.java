package io.github.covary.internal.conditioning;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.BorderedFactor;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import java.util.List;

/**
 * Observed values y ~ N(μ, Σ), whitened once. A further value whose covariance with them is k has
 * the posterior mean shift (W k)ᵀ W (y − μ), and the variance reduction ‖W k‖². It is immutable.
 */
public final class TrainingSet {
  private static final String COVARIANCE_NAME = "the training covariance";

  /** The Gaussian of the values that were factored together; appended values follow them. */
  private final Moments base;

  private final BorderedFactor factor;
  private final double[] mean;
  private final double[] y;
  private final double[] whitenedResidual;

  /** The scales of the correlation matrix, which most predictions do not need. */
  private final Lazy<double[]> stddev;

  /** W (stddev ∘ probe), whose entries grow like the correlation matrix's inverse factor. */
  private final Lazy<double[]> whitenedProbe;

  private TrainingSet(
      Moments base, BorderedFactor factor, double[] mean, double[] y, double[] whitenedResidual) {
    this.base = base;
    this.factor = factor;
    this.mean = mean;
    this.y = y;
    this.whitenedResidual = whitenedResidual;
    stddev = Lazy.of(() -> Vectors.computeStddev(base.covariance().computeVariance()));
    whitenedProbe =
        Lazy.of(() ->
            factor.whitenCopy(
                Vectors.multiplyElements(
                    stddev.get(), CholeskyResult.createProbeVector(y.length))));
  }

  /** Takes ownership of y, which is finite, and refuses it if it lies off a singular support. */
  public static TrainingSet create(Moments gaussian, double[] y) {
    CovarianceMatrix covariance = gaussian.covariance();
    Factorization factorization = covariance.requireSemidefinite(COVARIANCE_NAME);
    if (!factorization.isPositiveDefinite()) {
      ExactConditioning.requireOnSupport(gaussian, y, "y", covariance.isRankDefined());
    }
    BorderedFactor factor = BorderedFactor.of(factorization);
    double[] whitenedResidual = factor.whitenCopy(Vectors.subtract(y, gaussian.mean()));
    return new TrainingSet(gaussian, factor, gaussian.mean(), y, whitenedResidual);
  }

  public int getCount() {
    return y.length;
  }

  BorderedFactor getFactor() {
    return factor;
  }

  /** Returns W (y − μ), which the caller must not modify. */
  double[] getWhitenedResidual() {
    return whitenedResidual;
  }

  /** Returns the set with one more value. Takes ownership of the array; all numbers are finite. */
  public TrainingSet appendValue(
      double[] crossCovariance, double priorMean, double variance, double value) {
    int n = getCount();
    double[] whitened = factor.whitenCopy(crossCovariance);
    double pivot = variance - Norms.computeSquaredNorm(whitened, 0, n);
    if (!(pivot >= -Tolerances.DEFAULT_RESIDUAL * variance)) {
      requireRoundingError(crossCovariance, variance, pivot, n, "variance");
    }
    double[] extendedMean = Vectors.append(mean, priorMean);
    double[] extendedY = Vectors.append(y, value);
    double diagonalEntry = Math.sqrt(pivot);
    double probe = Math.sqrt(variance) * CholeskyResult.createProbeVector(n + 1)[n];
    double probeEntry = (probe - Norms.dot(whitened, whitenedProbe.get())) / diagonalEntry;

    // pivot / errorScale estimates the new smallest eigenvalue, but takes a further solve. The
    // probe's entry is, in the mean square, a third of its reciprocal.
    double tolerance = Tolerances.computeRowTolerance(n, 1);
    boolean isIndependent =
        probeEntry * probeEntry * tolerance < Tolerances.MIN_PIVOT_RATIO
            || pivot > tolerance * computeErrorScale(crossCovariance, variance);
    if (!isIndependent) {
      return create(createDensePrior(extendedMean, crossCovariance, variance), extendedY);
    }
    double innovation = value - priorMean - Norms.dot(whitened, whitenedResidual);
    TrainingSet extended =
        new TrainingSet(
            base,
            factor.appendRow(crossCovariance, variance, whitened, diagonalEntry),
            extendedMean,
            extendedY,
            Vectors.append(whitenedResidual, innovation / diagonalEntry));
    extended.stddev.initialize(Vectors.append(stddev.get(), Math.sqrt(variance)));
    extended.whitenedProbe.initialize(Vectors.append(whitenedProbe.get(), probeEntry));
    return extended;
  }

  /** Elimination without pivoting is unstable for a singular matrix, so it is factored anew. */
  private Moments createDensePrior(
      double[] extendedMean, double[] crossCovariance, double variance) {
    CovarianceMatrix covariance = base.covariance();
    DenseOperation.APPEND_DEPENDENT.requireHeap(covariance);
    CovarianceMatrix appended =
        DiagonalCovariance.ofIsotropic(extendedMean.length - covariance.getDimension(), 1);
    return new Moments(
        extendedMean,
        DenseCovariance.of(
            factor.createEntries(covariance.toSymmetric(), crossCovariance, variance)),
        MeanError.concatenate(
            List.of(base.meanError(), MeanError.NONE), List.of(covariance, appended)));
  }

  /**
   * Returns ‖stddev ∘ Σ⁻¹ k‖² + priorVariance. An error of δ on the correlation scale of the joint
   * matrix changes the posterior variance by up to δ times that.
   */
  double computeErrorScale(double[] crossCovariance, double priorVariance) {
    double[] weights = Vectors.multiplyElements(factor.solveCopy(crossCovariance), stddev.get());
    return Norms.computeSquaredNorm(weights, 0, weights.length) + Math.max(0, priorVariance);
  }

  /**
   * Throws unless errors of 1e-6 on the correlation scale explain a negative posterior variance.
   *
   * @param name the argument that holds {@code priorVariance}
   */
  void requireRoundingError(
      double[] crossCovariance,
      double priorVariance,
      double posteriorVariance,
      int index,
      String name) {
    double errorScale = computeErrorScale(crossCovariance, priorVariance);
    if (!(posteriorVariance / errorScale >= -Tolerances.DEFAULT_RESIDUAL)) {
      throw new NotPositiveDefiniteException(
          index,
          name
              + " must be at least the variance that its crossCovariance explains, "
              + (priorVariance - posteriorVariance)
              + ", but is "
              + priorVariance
              + "; compute both, and the training covariance, from the same kernel, and add the"
              + " noise to the variances only");
    }
  }

  /**
   * With P = Σ⁻¹, value i given the others has variance 1 / Pᵢᵢ and mean yᵢ − (P (y − μ))ᵢ / Pᵢᵢ.
   */
  public void computeLeaveOneOut(double[] outMean, double[] outVariance) {
    base.covariance().requirePositiveDefinite(COVARIANCE_NAME);
    double[] precision = factor.computePrecisionDiagonal();
    double[] weights = factor.solveCopy(Vectors.subtract(y, mean));
    for (int i = 0; i < y.length; i++) {
      outMean[i] = y[i] - weights[i] / precision[i];
      outVariance[i] = 1 / precision[i];
    }
  }
}
