package io.github.covary.internal.covariance;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.SymmetricEigendecomposition;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.Locale;

/** Converts between a covariance and its correlation matrix. */
public final class Correlations {
  /** An entry may miss ±1 by this much, as one that was computed or stored in floats does. */
  private static final double ENTRY_TOLERANCE = Tolerances.DEFAULT_RESIDUAL;

  /** Beyond this, or its reciprocal, the square of a standard deviation is not a normal double. */
  private static final double MAX_STDDEV = 1e150;

  private Correlations() {}

  /** Returns diag(stddev) C diag(stddev), or throws unless C is a correlation matrix. */
  public static CovarianceMatrix createCovariance(RowMajorView correlation, double[] stddev) {
    int n = stddev.length;
    requireCorrelationEntries(correlation);
    requireStddev(stddev);
    SymmetricMatrix symmetric =
        SymmetricMatrix.of(correlation, "correlation", Tolerances.SYMMETRY, 0);
    SymmetricMatrix.EntryFunction entries =
        (i, j) -> i == j ? 1 : Math.clamp(symmetric.get(i, j), -1, 1);
    CovarianceMatrix covariance =
        DenseCovariance.of(
            SymmetricMatrix.of(n, (i, j) -> stddev[i] * stddev[j] * entries.getEntry(i, j)));
    // C is judged on its own, because a small standard deviation could hide a violation.
    if (!covariance.isPositiveDefinite()) {
      requireSemidefinite(SymmetricMatrix.of(n, entries));
    }
    return covariance;
  }

  private static void requireCorrelationEntries(RowMajorView correlation) {
    for (int i = 0; i < correlation.getRowCount(); i++) {
      for (int j = 0; j < correlation.getRowCount(); j++) {
        double entry = correlation.get(i, j);
        if (i == j && !(Math.abs(entry - 1) <= ENTRY_TOLERANCE)) {
          throw new IllegalArgumentException(
              "correlation[%s][%s] must be 1, but is %s".formatted(i, j, entry));
        }
        if (!(Math.abs(entry) <= 1 + ENTRY_TOLERANCE)) {
          throw new IllegalArgumentException(
              "correlation[%s][%s] must be from -1 to 1, but is %s".formatted(i, j, entry));
        }
      }
    }
  }

  private static void requireStddev(double[] stddev) {
    for (int i = 0; i < stddev.length; i++) {
      if (!(stddev[i] == 0 || (stddev[i] >= 1 / MAX_STDDEV && stddev[i] <= MAX_STDDEV))) {
        throw new IllegalArgumentException(
            "stddev[%s] must be 0 or from %s to %s, but is %s"
                .formatted(i, 1 / MAX_STDDEV, MAX_STDDEV, stddev[i]));
      }
    }
  }

  private static void requireSemidefinite(SymmetricMatrix correlation) {
    if (DenseCovariance.of(correlation).getSemidefiniteResult()
        instanceof FactorizationFailure failure) {
      double[] eigenvalues = SymmetricEigendecomposition.decompose(correlation).eigenvalues();
      throw new NotPositiveDefiniteException(
          failure.index(),
          String.format(
              Locale.ROOT,
              "correlation must be positive semidefinite, but its smallest eigenvalue is %.2g, and"
                  + " its factorization fails at index %d;"
                  + " Covariance.computeNearestCorrelation(correlation, minEigenvalue) repairs it",
              Vectors.findMin(eigenvalues),
              failure.index()));
    }
  }

  /** Returns Σᵢⱼ / √(Σᵢᵢ Σⱼⱼ), with the identity's row for a coordinate of variance zero. */
  public static SymmetricMatrix computeCorrelation(CovarianceMatrix covariance) {
    DenseOperation.TO_CORRELATION.requireHeap(covariance);
    SymmetricMatrix matrix = covariance.toSymmetric();
    double minVariance = Vectors.findMin(matrix.getDiagonal());
    double maxVariance = Vectors.findMax(matrix.getDiagonal());
    boolean isFinite = matrix.isFinite();
    if (!isFinite || minVariance < 0) {
      covariance.requireSemidefinite("covariance");
    }
    if (!isFinite) {
      throw new ArithmeticException(
          "the entries of covariance must be finite, but one overflows; scale it with times");
    }
    SymmetricMatrix correlation = normalizeEntries(matrix, 0);
    // Quotients of subtraction residue are arbitrary, and can make the result indefinite.
    if (Tolerances.mayBeResidue(minVariance, maxVariance)
        && !covariance.isPositiveDefinite()
        && covariance.isPositiveSemidefinite()
        && !DenseCovariance.of(correlation).isPositiveSemidefinite()) {
      return normalizeEntries(
          Gram.computeProduct(covariance.getSemidefiniteFactorization().toMatrix()),
          Tolerances.SUBTRACTION_RESIDUE * maxVariance);
    }
    return correlation;
  }

  /** A variance up to {@code cutoff} counts as zero. */
  private static SymmetricMatrix normalizeEntries(SymmetricMatrix matrix, double cutoff) {
    double[] stddev =
        Arrays.stream(matrix.getDiagonal()).map(v -> v > cutoff ? Math.sqrt(v) : 0).toArray();
    return SymmetricMatrix.of(
        stddev.length,
        (i, j) -> {
          if (i == j || stddev[i] == 0 || stddev[j] == 0) {
            return i == j ? 1 : 0;
          }
          double entry = matrix.get(i, j) / stddev[i] / stddev[j];
          return Math.abs(entry) <= 1 + ENTRY_TOLERANCE ? Math.clamp(entry, -1, 1) : entry;
        });
  }
}
