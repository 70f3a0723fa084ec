package io.github.covary;

import io.github.covary.internal.gradient.ParameterGradient;
import io.github.covary.internal.io.PointStorage;

/**
 * The gradient of a scalar f with respect to a Gaussian's mean and covariance. The covariance's
 * part is the symmetric G with df = tr(G dΣ). No view of it is computed until it is requested.
 */
public final class Gradient extends MapperGuard {
  private final transient ParameterGradient gradient;

  Gradient(ParameterGradient gradient) {
    this.gradient = gradient;
  }

  /** {@return the gradient with respect to the mean} */
  public double[] mean() {
    return gradient.getMeanGradient();
  }

  /** {@return G, as a dense matrix to which the size limit applies} */
  public double[][] covariance() {
    return gradient.computeCovarianceGradient();
  }

  /** {@return G's diagonal, without forming G} */
  public double[] variance() {
    return gradient.computeVarianceGradient();
  }

  /**
   * Returns tr(G dΣ): the derivative of f in a parameter θ, given dΣ = ∂Σ/∂θ. For the gradient of a
   * log-density, a direction that is diagonal, low rank or of the structure of Σ costs about one
   * factorization of that structure, and G is not formed. The same holds for the other gradients on
   * most structures. For Σ = A ⊗ B + σ² I:
   *
   * <pre>{@code
   * double inA = gradient.computeDirectionalDerivative(Covariance.kronecker(dA, b));
   * double inNoise = gradient.computeDirectionalDerivative(Covariance.isotropic(n, 1));
   * }</pre>
   *
   * @param direction dΣ, of the Gaussian's dimension: any symmetric matrix, definite or not
   * @return the derivative, which is NaN if the direction holds NaN
   */
  public double computeDirectionalDerivative(Covariance direction) {
    Arguments.requireDimension(
        Arguments.requireNonNull(direction, "direction").dimension(),
        gradient.getDimension(),
        "direction");
    return gradient.computeDirectionalDerivative(direction.covarianceMatrix);
  }

  /**
   * Returns G v, without forming G. For Σ = W Wᵀ + D, the gradient with respect to W is 2 G W.
   *
   * @param v a vector of the Gaussian's dimension
   * @return G v
   */
  public double[] multiply(double[] v) {
    return multiply(Points.wrap(Arguments.requireLength(v, gradient.getDimension(), "v"), v.length))
        .data();
  }

  /**
   * Returns G v for each point.
   *
   * @param v points of the Gaussian's dimension
   * @return the products, in the same shape
   */
  public Points multiply(Points v) {
    PointStorage rows = Arguments.requirePoints(v, gradient.getDimension(), "v");
    Points products = v.allocateSameShape();
    gradient.multiply(rows, products.toView());
    return products;
  }

  /**
   * {@return the gradient with respect to {@link Covariance#cholesky()}: the lower triangle of 2 G
   * L}
   */
  public double[][] cholesky() {
    return gradient.computeCholeskyGradient();
  }
}
