package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Fma.fma;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.SymmetricToeplitz;
import io.github.covary.internal.matrix.ToeplitzTriangle;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;

/** R is the Cholesky factor of a Toeplitz matrix, which each map computes again in O(n) memory. */
public final class ToeplitzFactor extends InvertibleFactor {
  private final ToeplitzTriangle lower;

  /** The vector a, with a₀ = 1, for which Σ a is a multiple of the first unit vector. */
  private final Lazy<double[]> predictionFilter =
      new Lazy<>() {
        @Override
        protected double[] computeValue() {
          return computePredictionFilter();
        }
      };

  private ToeplitzFactor(ToeplitzTriangle lower, OperatorCost cost) {
    super(cost);
    this.lower = lower;
  }

  public static FactorizationResult factorize(double[] autocovariance, OperatorCost cost) {
    double variance = autocovariance[0];
    if (!(variance > 0 && variance < Double.POSITIVE_INFINITY)) {
      return new FactorizationFailure(0, "the variance", variance);
    }
    ToeplitzFactor factor = new ToeplitzFactor(new ToeplitzTriangle(autocovariance), cost);
    if (factor.isClearlyPositiveDefinite()) {
      return factor;
    }
    FactorizationFailure failure =
        FactorizationFailure.findInPivots(
            new CholeskyResult<>(
                factor.lower,
                Vectors.scale(variance, factor.lower.getRelativePivots()),
                Vectors.createFilled(autocovariance.length, variance)));
    return failure != null ? failure : factor;
  }

  /**
   * Tests a lower bound on the smallest eigenvalue, which saves the solves that would estimate it.
   * Σ is the covariance of the autoregression a, whose spectrum is at least the last pivot over
   * ‖a‖₁². In turn, ‖a‖₁ is at most the product of 1 + |ρ| over the reflection coefficients.
   */
  private boolean isClearlyPositiveDefinite() {
    int n = getDimension();
    double maxNorm =
        Math.sqrt(
            lower.getRelativePivots()[n - 1]
                / (Tolerances.EIGENVALUE_MARGIN * Tolerances.computeTolerance(n)));
    double normBound = 1;
    for (int lag = 1; lag < n; lag++) {
      normBound *= 1 + Math.abs(lower.getReflectionCoefficient(lag));
    }
    return normBound < maxNorm
        || (maxNorm > 1
            && Norms.sumElements(Vectors.absElements(predictionFilter.get()), n) < maxNorm);
  }

  /** Levinson's step-up recursion, from the reflection coefficients. */
  private double[] computePredictionFilter() {
    double[] a = new double[getDimension()];
    a[0] = 1;
    for (int order = 1; order < a.length; order++) {
      double multiplier = -lower.getReflectionCoefficient(order);
      if (multiplier != 0) {
        for (int i = 0; i <= order / 2; i++) {
          double front = a[i];
          double back = a[order - i];
          a[i] = fma(multiplier, back, front);
          a[order - i] = fma(multiplier, front, back);
        }
      }
    }
    return a;
  }

  /** Returns a over the last diagonal entry of R, from which Σ⁻¹ follows (Gohberg–Semencul). */
  private double[] computeInverseGenerator() {
    return Vectors.scale(1 / lower.getDiagonalEntry(getDimension() - 1), predictionFilter.get());
  }

  /** Returns tr(Σ⁻¹ Q) = Σᵢⱼ (n − 2 i) gᵢ Qᵢⱼ gⱼ, for the generator g of Σ⁻¹. */
  public double computeSolveTrace(SymmetricToeplitz q) {
    double[] generator = computeInverseGenerator();
    double[] product = generator.clone();
    q.multiply(product, 0, 1);
    for (int i = 0; i < generator.length; i++) {
      generator[i] *= generator.length - 2.0 * i;
    }
    return Norms.dot(generator, product);
  }

  @Override
  public double[] computePrecisionDiagonal() {
    int n = getDimension();
    double[] generator = computeInverseGenerator();
    double[] diagonal = new double[n];
    double sum = 0;
    // The diagonal is symmetric about its middle, and the second half of this sum would cancel.
    for (int i = 0; i <= (n - 1) / 2; i++) {
      double back = i == 0 ? 0 : generator[n - i];
      sum += (generator[i] - back) * (generator[i] + back);
      diagonal[i] = sum;
      diagonal[n - 1 - i] = sum;
    }
    return diagonal;
  }

  @Override
  void applyFactor(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    lower.apply(isInverse, isTransposed, x, offset, width);
  }

  @Override
  double computeLogDeterminant() {
    return lower.computeGramLogDeterminant();
  }
}
