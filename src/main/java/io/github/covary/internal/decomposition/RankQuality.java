package io.github.covary.internal.decomposition;

/** How clearly a singular matrix determines its rank, from best to worst. */
public enum RankQuality {
  /** The factor drops only the rounding error of an exactly singular matrix. */
  EXACT,

  /** The factor drops more than rounding error, but far less than its last pivot. */
  TRUNCATED,

  /** The pivots decay without a gap, as for a smooth kernel, so the cutoff alone sets the rank. */
  UNRESOLVED;

  public RankQuality selectWorse(RankQuality other) {
    return compareTo(other) >= 0 ? this : other;
  }

  /**
   * Classifies a factorization by its last pivot and its largest residual, both on the correlation
   * scale.
   */
  public static RankQuality classify(int dimension, int rank, double lastPivot, double residual) {
    if (lastPivot * lastPivot < residual + Tolerances.computePivotCutoff(dimension)) {
      return UNRESOLVED;
    }
    return residual * lastPivot <= 4 * Tolerances.computePivotCutoff(rank + 1) ? EXACT : TRUNCATED;
  }
}
