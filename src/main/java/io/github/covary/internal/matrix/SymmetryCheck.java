package io.github.covary.internal.matrix;

import io.github.covary.internal.io.RowMajorView;

/** Decides whether the unequal mirrored entries of a caller's matrix differ only by rounding. */
final class SymmetryCheck {
  private final RowMajorView source;
  private final String name;
  private final double tolerance;
  private final double residueRatio;

  /** NaN until an entry needs it. Threads that race compute the same value. */
  private volatile double residueBound = Double.NaN;

  SymmetryCheck(RowMajorView source, String name, double tolerance, double residueRatio) {
    this.source = source;
    this.name = name;
    this.tolerance = tolerance;
    this.residueRatio = residueRatio;
  }

  /**
   * Throws if entry (i, j) is asymmetric. Returns whether it passes only as subtraction residue.
   */
  boolean requireSymmetricEntry(int i, int j) {
    double lowerEntry = source.get(i, j);
    double upperEntry = source.get(j, i);
    double difference = Math.abs(lowerEntry - upperEntry);
    double scale = Math.sqrt(Math.abs(source.get(i, i))) * Math.sqrt(Math.abs(source.get(j, j)));
    if (!(Double.isFinite(lowerEntry)
        && Double.isFinite(upperEntry)
        && difference > tolerance * scale)) {
      return false;
    }
    if (difference <= getResidueBound()) {
      return true;
    }
    throw new IllegalArgumentException(
        "%s must be symmetric, but [%s][%s] is %s and [%s][%s] is %s, a difference of %s on the correlation scale, where the limit is %s"
            .formatted(name, i, j, lowerEntry, j, i, upperEntry, difference / scale, tolerance));
  }

  private double getResidueBound() {
    if (Double.isNaN(residueBound)) {
      double largest = 0;
      for (int i = 0; i < source.getRowCount(); i++) {
        largest = Double.isFinite(source.get(i, i)) ? Math.max(largest, source.get(i, i)) : largest;
      }
      residueBound = residueRatio * largest;
    }
    return residueBound;
  }
}
