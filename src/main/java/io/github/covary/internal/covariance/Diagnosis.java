package io.github.covary.internal.covariance;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.matrix.Vectors;
import java.util.Locale;

/**
 * Explains why a covariance was refused. Each remedy with a size has been tried on the covariance,
 * at the cost of a few factorizations.
 */
public final class Diagnosis {
  /** What a call needs of a covariance. */
  public enum Requirement {
    POSITIVE_DEFINITE("be positive definite"),
    DENSITY("have a density"),
    SEMIDEFINITE("be positive semidefinite");

    private final String text;

    Requirement(String text) {
      this.text = text;
    }
  }

  /** Noise is searched for within this many powers of ten of the largest variance. */
  private static final int EXPONENT_RANGE = 16;

  private static final int MAX_TOLERANCE_TRIALS = 4;

  private Diagnosis() {}

  /** Returns the exception for a covariance that does not meet {@code requirement}. */
  public static NotPositiveDefiniteException createException(
      CovarianceMatrix covariance, String name, Requirement requirement) {
    FactorizationFailure failure =
        switch (requirement == Requirement.SEMIDEFINITE
            ? covariance.getSemidefiniteResult()
            : covariance.getFactorizationResult()) {
          case FactorizationFailure failed -> failed;
          case Factorization singular -> singular.requireSupport().getFirstDependency();
        };
    String cause = describeCause(covariance, failure, requirement);
    return new NotPositiveDefiniteException(
        failure.index(), name + " must " + requirement.text + ", but " + cause);
  }

  private static String describeCause(
      CovarianceMatrix covariance, FactorizationFailure failure, Requirement requirement) {
    if (!covariance.isCovarianceDefined()) {
      return "its precision matrix is not positive definite: "
          + describeFailure(failure)
          + suggestRidge(covariance);
    }
    double[] variance = covariance.computeVariance();
    int nonFinite = Vectors.findFirstNonFinite(variance);
    if (nonFinite >= 0) {
      return "its variance at index " + nonFinite + " is " + variance[nonFinite];
    }
    if (!covariance.isPositiveSemidefinite()) {
      return Double.isFinite(failure.value())
          ? "it is indefinite: "
              + describeFailure(failure)
              + suggestTolerance(covariance, requirement)
              + suggestRepair(covariance, variance)
              + suggestNoise(covariance)
          : "it has an entry that is not finite, or too large to factor: "
              + describeFailure(failure);
    }
    if (covariance.hasDensity()) {
      return "it has rank "
          + covariance.getFactorization().getRank()
          + " and dimension "
          + covariance.getDimension()
          + ": "
          + describeFailure(failure)
          + suggestNoise(covariance);
    }
    boolean gainsDensity =
        requirement == Requirement.DENSITY && covariance.toSemidefinite().hasDensity();
    return "it is singular up to rounding, which is "
        + formatNumber(Tolerances.computeTolerance(covariance.getDimension()))
        + " for an eigenvalue of its correlation matrix: "
        + describeFailure(failure)
        + (gainsDensity ? "; toSemidefinite() gives it a density on its support" : "")
        + suggestNoise(covariance);
  }

  private static String suggestNoise(CovarianceMatrix covariance) {
    double noise = findNoise(covariance);
    return noise > 0 ? "; plusDiagonal(" + noise + ") makes it positive definite" : "";
  }

  private static String suggestRepair(CovarianceMatrix covariance, double[] variance) {
    return covariance instanceof DenseCovariance && Vectors.findMin(variance) > 0
        ? "; Covariance.computeNearestCorrelation repairs its toCorrelationMatrix()"
        : "";
  }

  private static String suggestRidge(CovarianceMatrix covariance) {
    double ridge =
        covariance instanceof InverseCovariance precision
            ? findNoise(precision.toPrecisionMatrix())
            : 0;
    return ridge > 0
        ? "; adding " + ridge + " to the diagonal of the precision makes it positive definite"
        : "";
  }

  /**
   * Returns the smallest power of ten that makes Σ positive definite as noise, or 0 if none does.
   */
  private static double findNoise(CovarianceMatrix covariance) {
    double largest = Vectors.findMax(Vectors.absElements(covariance.computeVariance()));
    int exponent =
        largest > 0 ? (int) Math.ceil(StrictMath.log10(Math.min(largest, Double.MAX_VALUE))) : 0;
    int tooSmall = exponent - EXPONENT_RANGE;
    int end = exponent + EXPONENT_RANGE;
    int sufficient = end;
    if (covariance.isDefinedByFactor() && covariance.hasDensity()) {
      // The factors are concatenated, so any positive noise suffices.
      return parsePowerOfTen(tooSmall + 1);
    }
    while (sufficient - tooSmall > 1) {
      int middle = Math.floorDiv(tooSmall + sufficient, 2);
      if (isPositiveDefiniteWithNoise(covariance, parsePowerOfTen(middle))) {
        sufficient = middle;
      } else {
        tooSmall = middle;
      }
    }
    return sufficient < end ? parsePowerOfTen(sufficient) : 0;
  }

  private static boolean isPositiveDefiniteWithNoise(CovarianceMatrix covariance, double noise) {
    try {
      return covariance
          .plus(DiagonalCovariance.ofIsotropic(covariance.getDimension(), noise))
          .isPositiveDefinite();
    } catch (IllegalArgumentException _) {
      // The sum does not fit the heap, so it is no remedy.
      return false;
    }
  }

  private static String suggestTolerance(CovarianceMatrix covariance, Requirement requirement) {
    if (!(covariance instanceof DenseCovariance dense)) {
      return "";
    }
    double violation = dense.computeViolation();
    if (!Double.isFinite(violation)) {
      return "";
    }
    String text =
        "; its pivoted factor leaves a residual of "
            + formatNumber(violation)
            + " on the correlation scale";
    int exponent = (int) Math.ceil(StrictMath.log10(violation));
    int end =
        requirement == Requirement.POSITIVE_DEFINITE
            ? exponent
            : Math.min(0, exponent + MAX_TOLERANCE_TRIALS);
    for (; exponent < end; exponent++) {
      double tolerance = parsePowerOfTen(exponent);
      if (DenseCovariance.ofSemidefinite(dense.toSymmetric(), tolerance).hasDensity()) {
        return text
            + "; Covariance.semidefinite(matrix, tolerance) accepts it with tolerance = "
            + tolerance;
      }
    }
    return text;
  }

  /** Parsing gives the double that prints as 1.0E-7, which pow does not always. */
  private static double parsePowerOfTen(int exponent) {
    return Double.parseDouble("1e" + exponent);
  }

  private static String describeFailure(FactorizationFailure failure) {
    double value = failure.value();
    String text = "at index " + failure.index() + ", " + failure.quantity() + " is " + value;
    return Double.isFinite(value)
        ? text
            + " ("
            + formatNumber(value == 0 ? 0 : value / Math.abs(failure.scale()))
            + " on the correlation scale)"
        : text;
  }

  private static String formatNumber(double value) {
    return value == 0 ? "0" : String.format(Locale.ROOT, "%.2g", value);
  }
}
