package io.github.covary.internal.decomposition;

import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/** The constants of the rank model, which docs/rank.md explains. */
public final class Tolerances {
  public static final double EPSILON = 0x1p-52;

  /** The correlation-scale residual that a semidefinite matrix may have by default. */
  public static final double DEFAULT_RESIDUAL = 1e-6;

  /** The error that a subtraction leaves in an entry, as a fraction of the largest variance. */
  public static final double SUBTRACTION_RESIDUE = 1e-12;

  /** √ε: the smallest relative standard deviation that the entries of a matrix can represent. */
  public static final double ENTRY_RESOLUTION = 0x1p-26;

  /** The relative row error of a matrix at {@link #DEFAULT_RESIDUAL}; no bound is kept above it. */
  public static final double MAX_RELATIVE_ROW_ERROR = 1e-3;

  /** The largest fraction of a point's deviation from the mean that may lie off the support. */
  public static final double MAX_RELATIVE_MISFIT = 1e-5;

  /** The support test allows this many times a row's error, which is a standard deviation. */
  public static final double ERROR_MULTIPLE = 6;

  /** How far mirrored entries may differ, on the correlation scale. */
  public static final double SYMMETRY = 1e-5;

  /** A smaller pivot is the rounding error of a diagonal entry. */
  public static final double MIN_PIVOT_CUTOFF = 2 * EPSILON;

  /** Beside its diagonal entry, a pivot above this has lost at most four digits. */
  public static final double MIN_PIVOT_RATIO = 1e-4;

  /** A correlation matrix's smallest eigenvalue is at least its determinant over e. */
  public static final double MIN_CORRELATION_DETERMINANT = 1e-7;

  /** Two inverse iterations overestimate the smallest eigenvalue by less than this factor. */
  public static final double EIGENVALUE_MARGIN = 100;

  /** The pivots of M Mᵀ are trusted if their square roots are this far above the row errors. */
  public static final double GRAM_MARGIN = 1e3;

  /**
   * A factor without a defined rank is kept down to this fraction of its errors, for later noise.
   */
  public static final double UNDEFINED_RANK_CUTOFF = 0x1p-10;

  /** Up to this ratio of pivots, A R shows the rank of any A that is not itself nearly singular. */
  public static final double MAX_DEFERRED_RATIO = 1e6;

  /**
   * Variance that a factor has dropped changes the log-evidence by about this many nats at most.
   */
  public static final double MAX_EVIDENCE_ERROR = 1e-6;

  /** Twice the rounding of μ + d and of the subtraction that recovers d. */
  public static final double POINT_TOLERANCE = 2 * EPSILON;

  /** {@link #POINT_TOLERANCE} for a point that was stored as floats. */
  public static final double FLOAT_POINT_TOLERANCE = 2 * 0x1p-23;

  /** The rounding error of a sum, relative to the sum of its terms' magnitudes, with a margin. */
  public static final double SUM_ROUNDING = 4 * EPSILON;

  private Tolerances() {}

  /** Returns 4 √n ε, which is above the relative error that n roundings leave in practice. */
  public static double computeTolerance(int termCount) {
    return 4 * Math.sqrt(termCount) * EPSILON;
  }

  /** Returns the largest pivot that rounding leaves in an exactly singular correlation matrix. */
  public static double computePivotCutoff(int dimension) {
    return 16 * dimension * EPSILON;
  }

  /** Returns the relative rounding error of a row of a computed root. */
  public static double computeRowTolerance(int rowCount, int columnCount) {
    return 2 * computeTolerance(rowCount + columnCount);
  }

  /** Returns whether subtraction residue can be more than the default residual of a variance. */
  public static boolean mayBeResidue(double variance, double maxVariance) {
    return variance * DEFAULT_RESIDUAL <= SUBTRACTION_RESIDUE * maxVariance;
  }

  /** Returns how far below zero rounding can leave the pivots of a semidefinite matrix. */
  public static double[] computeDiagonalAllowances(double[] variance) {
    double residue = SUBTRACTION_RESIDUE * Vectors.findMax(variance);
    return Arrays.stream(variance)
        .map(entry -> Math.max(DEFAULT_RESIDUAL * entry, residue))
        .toArray();
  }
}
