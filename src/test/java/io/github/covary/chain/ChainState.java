package io.github.covary.chain;

import io.github.covary.Gaussian;

/** The library's Gaussian {@code g} after a step, and the oracle's in plain units. */
@SuppressWarnings("ArrayRecordComponent") // Never modified or compared.
record ChainState(Gaussian actual, OracleGaussian oracle, double[] units, DensityRule rule) {
  ChainState {
    rule = oracle.isSingular() ? rule : DensityRule.DEFINED;
  }

  CovarianceCase toCovarianceCase() {
    return new CovarianceCase(
        "result", actual.covariance(), oracle, rule, JavaSource.of("g.covariance()"));
  }
}
