package io.github.covary;

import io.github.covary.internal.covariance.CovarianceMatrix;

/** Gives the tests of internal packages the structure behind a covariance. */
public final class CovarianceAccess {
  private CovarianceAccess() {}

  public static CovarianceMatrix getMatrix(Covariance covariance) {
    return covariance.covarianceMatrix;
  }
}
