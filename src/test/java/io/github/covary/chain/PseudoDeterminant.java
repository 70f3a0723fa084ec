package io.github.covary.chain;

import static io.github.covary.chain.DoubleDouble.ZERO;

import java.util.Arrays;

/**
 * The log pseudo-determinant in mixed units. With x = T x[pivots] on the support, it is log det
 * Σ[pivots] + log det Tᵀ T. Unlike the rank it is not unit-free: an error in a row of T with a
 * large unit can exceed a pivot with a small unit, so the error includes that sensitivity.
 */
final class PseudoDeterminant {
  private PseudoDeterminant() {}

  static Estimate computeLog(OracleGaussian oracle, double[] units) {
    int n = oracle.getDimension();
    int rank = oracle.getRank();
    double relativeError = oracle.getRelativeError();
    double error = relativeError * rank;
    for (int i = 0; i < n; i++) {
      if (oracle.stddevs[i] > 0) {
        error += OracleGaussian.EPSILON * Math.abs(Math.log(units[i] * oracle.stddevs[i]));
      }
    }
    if (rank == n || rank == 0) {
      return new Estimate(oracle.factor.computePivotLogDeterminant(units), error);
    }
    // Pivoting in these units bounds T's entries, so Tᵀ T is well conditioned.
    var factor = PivotedFactor.compute(oracle.covariance, oracle.stddevs, units);
    if (factor.getRank() != rank) {
      throw new IllConditionedException();
    }
    PreciseMatrix projector = factor.root().times(factor.whitening());
    var basis =
        PreciseMatrix.build(
            n,
            rank,
            (i, k) -> {
              int pivot = factor.pivots().get(k);
              return oracle.stddevs[i] == 0
                  ? ZERO
                  : projector
                      .getEntry(i, pivot)
                      .times(units[i])
                      .dividedBy(DoubleDouble.of(units[pivot]));
            });
    PreciseMatrix gram = basis.transpose().computeGram();
    var gramFactor = PivotedFactor.compute(gram, gram.computeDiagonalRoots());
    PreciseMatrix gradient = basis.times(gramFactor.whitening().transpose().computeGram());
    for (int k = 0; k < rank; k++) {
      int pivot = factor.pivots().get(k);
      double gain = relativeError * factor.computeWhiteningNorm(pivot) / units[pivot];
      for (int i = 0; i < n; i++) {
        if (!factor.pivots().contains(i)) {
          double change = gain * units[i] * oracle.stddevs[i];
          error += change * (2 * Math.abs(gradient.getDouble(i, k)) + change);
        }
      }
    }
    double[] ones = new double[rank];
    Arrays.fill(ones, 1);
    return new Estimate(
        factor.computePivotLogDeterminant(units) + gramFactor.computePivotLogDeterminant(ones),
        error);
  }
}
