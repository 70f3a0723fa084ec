package io.github.covary.internal.gradient;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.factor.Operator;
import io.github.covary.internal.matrix.SymmetricMatrix;
import java.util.OptionalDouble;

/** One symmetric term T of a gradient with respect to a covariance, stored without forming it. */
sealed interface GradientTerm extends Operator
    permits CongruenceTerm, InverseTerm, OuterProductTerm, SamplePullback {
  /** Returns the covariance whose structure decides the cost of this term. */
  CovarianceMatrix getCovariance();

  /** x ← T x, for a panel. */
  void multiply(double[] x, int offset, int width);

  /**
   * {@link #multiply} for an x that is zero before row {@code first}, a multiple of TILE. The
   * result is undefined in those rows.
   */
  default void multiplyTrailing(int first, double[] x, int width) {
    multiply(x, 0, width);
  }

  double[] computeDiagonal();

  /** T itself, which the caller must not modify. */
  SymmetricMatrix toMatrix();

  /** Returns tr(T D) if the structures of both give a route to it; see {@link TermTraces}. */
  OptionalDouble computeStructuredTrace(CovarianceMatrix direction);
}
