package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/** Decides the rank of a sample covariance, for every estimator by the same rule. */
final class SampleRank {
  private SampleRank() {}

  /** Returns whether the factor is accurate, and its pivots exceed the rounding of the data. */
  static boolean isClearlyFullRank(CholeskyResult<TriangularMatrix> cholesky, double[] mean) {
    return cholesky.isWellConditioned()
        && cholesky.allPivotsExceed(
            mean.length * Tolerances.EPSILON * Tolerances.EPSILON,
            Vectors.multiplyElements(mean, mean));
  }

  /**
   * Returns root rootᵀ with its rank decided. The data is known only to ε |mean|, so a smaller
   * spread is rounding.
   */
  static CovarianceMatrix createCovariance(double[] mean, PackedMatrix root, double rowCount) {
    double ratio =
        Tolerances.EPSILON / Tolerances.computeRowTolerance(mean.length, root.getColumnCount());
    // Repeated values round alike, so errors can grow with the count itself, not just its root.
    double errorGrowth = Math.max(1, ratio * rowCount);
    double[] scales = Vectors.sqrtElements(root.computeSquaredRowNorms());
    Arrays.setAll(scales, j -> Norms.hypot(ratio * mean[j], errorGrowth * scales[j]));
    return new RankDecision(RowErrors.fromScales(scales), root).createCovariance(() -> 0);
  }
}
