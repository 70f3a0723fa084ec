package io.github.covary.internal.gradient;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.matrix.Vectors;

/**
 * Derivatives of a positive definite Toeplitz matrix P along another, in O(n²) time and O(n)
 * memory.
 */
final class ToeplitzTangent {
  private ToeplitzTangent() {}

  static boolean isToeplitz(CovarianceMatrix covariance) {
    return covariance instanceof ToeplitzCovariance
        || (covariance instanceof DiagonalCovariance diagonal && diagonal.isIsotropic());
  }

  private static double[] createFirstUnitVector(int length) {
    double[] unit = new double[length];
    unit[0] = 1;
    return unit;
  }

  /**
   * Returns tr(P⁻¹ Q P⁻¹ D), the derivative of −tr(P⁻¹ D) along Q. By the Gohberg–Semencul formula,
   * that trace is Σᵢ (n − 2 i) xᵢ (D x)ᵢ / x₀ for the first column x of P⁻¹.
   */
  static double computeCongruenceTrace(
      ToeplitzCovariance p, CovarianceMatrix q, CovarianceMatrix direction) {
    int n = p.getDimension();
    double[] x = p.getFactorization().solveCopy(createFirstUnitVector(n));
    double[] negatedTangent = p.getFactorization().solveCopy(q.multiplyCopy(x));
    double[] product = direction.multiplyCopy(x);
    double[] tangentProduct = direction.multiplyCopy(negatedTangent);
    double sum = 0;
    for (int i = 0; i < n; i++) {
      double ratio = x[i] / x[0];
      double ratioTangent = (negatedTangent[i] - ratio * negatedTangent[0]) / x[0];
      sum += (n - 2.0 * i) * (ratioTangent * product[i] + ratio * tangentProduct[i]);
    }
    return sum;
  }

  /**
   * Returns Σₛ gₛᵀ dL zₛ for the Cholesky factor L, by differentiating the Schur recursion. After
   * step k its generator u holds column k of L, from the diagonal down.
   */
  static double sumBilinearForms(
      ToeplitzCovariance p, CovarianceMatrix direction, double[] g, double[] z) {
    int n = p.getDimension();
    double[] column = p.multiplyCopy(createFirstUnitVector(n));
    double[] change = direction.multiplyCopy(createFirstUnitVector(n));
    double scale = 1 / Math.sqrt(column[0]);
    double[] u = Vectors.scale(scale, column);
    double[] du =
        Vectors.scale(scale, Vectors.addScaled(change, -change[0] / column[0] / 2, column));
    double[] v = u.clone();
    double[] dv = du.clone();
    double sum = 0;
    for (int k = 0; k < n; k++) {
      if (k > 0) {
        rotateGenerators(k, u, du, v, dv);
      }
      for (int offset = k; offset < g.length; offset += n) {
        double product = 0;
        for (int i = 0; i < n - k; i++) {
          product += g[offset + i] * du[i];
        }
        sum += product * z[offset];
      }
    }
    return sum;
  }

  /** Zeros v[k] by a hyperbolic rotation, in the mixed form, which is the stable one. */
  private static void rotateGenerators(int k, double[] u, double[] du, double[] v, double[] dv) {
    double rho = v[k] / u[0];
    double rhoTangent = (dv[k] - rho * du[0]) / u[0];
    double cosine = Math.sqrt((1 - rho) * (1 + rho));
    double cosineTangent = -rho * rhoTangent / cosine;
    double secant = 1 / cosine;
    for (int i = 0, row = k; row < v.length; i++, row++) {
      u[i] = (u[i] - rho * v[row]) * secant;
      du[i] = (du[i] - rhoTangent * v[row] - rho * dv[row] - cosineTangent * u[i]) * secant;
      dv[row] = cosineTangent * v[row] + cosine * dv[row] - rhoTangent * u[i] - rho * du[i];
      v[row] = cosine * v[row] - rho * u[i];
    }
  }
}
