package io.github.covary.internal.factor;

/** The outcome of factoring a covariance: its factor, or the reason why it has none. */
public sealed interface FactorizationResult permits Factorization, FactorizationFailure {
  boolean isPositiveDefinite();

  /** Returns the log of the product of the nonzero eigenvalues, or NaN for a failure. */
  double getLogDeterminant();
}
