package io.github.covary.chain;

/** What the documentation promises about the density of a singular Gaussian. */
enum DensityRule {
  /** It has a density on its support. */
  DEFINED,
  /** Its densities are NaN, as for a singular {@code dense}. */
  UNDEFINED,
  /** It derives from a matrix without a density: the result is NaN or the correct value. */
  UNSPECIFIED;

  DensityRule combineWith(DensityRule other) {
    return this == DEFINED && other == DEFINED ? DEFINED : UNSPECIFIED;
  }

  /** Returns the rule for the result of an operation. */
  DensityRule deriveRule() {
    return combineWith(DEFINED);
  }
}
