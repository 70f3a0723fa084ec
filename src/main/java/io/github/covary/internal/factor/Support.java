package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;

/**
 * The subspace on which a singular covariance lives: the optional capability of a {@link
 * Factorization}.
 */
public interface Support {
  /** x ← R W x, which leaves x unchanged exactly when it lies on the support. */
  void project(double[] x, int offset, int width);

  /** x ← |R W| x, entry by entry: a bound on how {@link #project} propagates errors. */
  void projectAbsolute(double[] x, int offset, int width);

  /**
   * Returns, per row, the standard deviation by which R may lie off the true support: the variance
   * that was dropped, and the rounding of cancelled terms. The caller must not modify it.
   */
  double[] getRowErrors();

  RankQuality getRankQuality();

  /** Returns the first coordinate that the others determine. */
  FactorizationFailure getFirstDependency();

  // A part of full rank has the whole space as its support.

  static void projectPart(Factorization part, double[] x, int offset, int width) {
    Support support = part.getSupport();
    if (support != null) {
      support.project(x, offset, width);
    }
  }

  static void projectPartAbsolute(Factorization part, double[] x, int offset, int width) {
    Support support = part.getSupport();
    if (support != null) {
      support.projectAbsolute(x, offset, width);
    }
  }

  static double[] getRowErrors(Factorization part) {
    Support support = part.getSupport();
    return support == null ? new double[part.getDimension()] : support.getRowErrors();
  }

  static RankQuality getRankQuality(FactorizationResult result) {
    Support support = result instanceof Factorization part ? part.getSupport() : null;
    return support == null ? RankQuality.EXACT : support.getRankQuality();
  }
}
