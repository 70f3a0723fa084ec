package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.BandMatrix;
import io.github.covary.internal.matrix.LowerBand;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import org.jspecify.annotations.Nullable;

/** The Cholesky factorization of a symmetric band matrix (pbtrf), in O(n bandwidth²). */
public final class BandCholesky {
  /** From here on, the tile kernels are faster although they pad each row with zeros. */
  private static final int MIN_TILED_BANDWIDTH = 8;

  private final BandMatrix factor;
  private final double[] entries;
  private final int bandwidth;

  /**
   * A factor from which some columns were dropped.
   *
   * @param lower invertible: a dropped column holds only a positive placeholder on the diagonal
   * @param mask 0 for a dropped column, and otherwise 1
   * @param minEigenvalue an estimate for the correlation matrix of the other coordinates
   */
  @SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
  public record SingularBand(
      BandMatrix lower,
      double[] mask,
      int rank,
      double[] rowErrors,
      RankQuality quality,
      double minEigenvalue) {}

  private BandCholesky(SymmetricBand matrix) {
    factor = BandMatrix.copyLowerHalf(matrix);
    entries = factor.getEntries();
    bandwidth = factor.getBandwidth();
    CostModel.recordFlops(factor.getSize() * (bandwidth + 10.0) * (bandwidth + 10.0));
  }

  public static CholeskyResult<LowerBand> factorize(SymmetricBand matrix) {
    if (matrix.getBandwidth() >= MIN_TILED_BANDWIDTH) {
      return TiledBandCholesky.factorize(matrix);
    }
    BandCholesky cholesky = new BandCholesky(matrix);
    double[] pivots = new double[matrix.getSize()];
    for (int j = 0; j < pivots.length; j++) {
      pivots[j] = cholesky.eliminateColumn(j);
    }
    return new CholeskyResult<>(cholesky.factor, pivots, matrix.copyDiagonal());
  }

  /**
   * Factors without pivoting, and drops each column whose pivot is at rounding level. Returns null
   * if no column is dropped, or if one holds more than the residual of a semidefinite matrix.
   */
  public static @Nullable SingularBand factorizeSingular(SymmetricBand matrix) {
    int n = matrix.getSize();
    BandCholesky cholesky = new BandCholesky(matrix);
    double[] variance = matrix.copyDiagonal();
    double[] stddev = Vectors.computeStddev(variance);
    double residue = Tolerances.SUBTRACTION_RESIDUE * Vectors.findMax(variance);
    double[] mask = new double[n];
    double[] rowErrors = new double[n];
    double[] scales = stddev.clone();
    int rank = 0;
    double minPivot = 1;
    double maxResidual = 0;
    for (int j = 0; j < n; j++) {
      int offset = cholesky.factor.getIndex(j, j);
      double pivot = cholesky.entries[offset];
      if (pivot > Tolerances.computePivotCutoff(n) * variance[j] && variance[j] > 0) {
        minPivot = Math.min(minPivot, cholesky.eliminateColumn(j) / variance[j]);
        mask[j] = 1;
        rank++;
        continue;
      }
      for (int k = 0; k <= cholesky.factor.countSubdiagonalEntries(j); k++) {
        double entry = Math.abs(cholesky.entries[offset + k]);
        double residual = entry == 0 ? 0 : entry / stddev[j] / stddev[j + k];
        if (!(residual <= Tolerances.DEFAULT_RESIDUAL || entry <= residue)) {
          return null;
        }
        maxResidual = Math.max(maxResidual, residual);
        cholesky.entries[offset + k] = 0;
      }
      rowErrors[j] = Math.sqrt(Math.abs(pivot) + Tolerances.EPSILON * Math.abs(variance[j]));
      scales[j] = stddev[j] > 0 ? stddev[j] : 1;
      cholesky.entries[offset] = scales[j];
    }
    return rank == n
        ? null
        : new SingularBand(
            cholesky.factor,
            mask,
            rank,
            rowErrors,
            RankQuality.classify(n, rank, minPivot, maxResidual),
            CholeskyResult.estimateMinEigenvalue(cholesky.factor, scales));
  }

  /**
   * Returns the lower band T with T Tᵀ = Rᵀ R + diag(1 − mask), where R is the factor without its
   * dropped columns. Rotations keep rows in very different units accurate, which Rᵀ R would not.
   */
  public static BandMatrix factorizeColumnGram(SingularBand singular) {
    BandMatrix lower = singular.lower();
    BandMatrix result = new BandMatrix(lower.getSize(), lower.getBandwidth());
    double[] entries = result.getEntries();
    double[] row = new double[lower.getBandwidth() + 1];
    for (int i = 0; i < lower.getSize(); i++) {
      int first = Math.max(0, i - lower.getBandwidth());
      for (int j = first; j <= i; j++) {
        row[j - first] = singular.mask()[j] * lower.getSymmetricEntry(i, j);
      }
      for (int j = first; j <= i; j++) {
        int offset = result.getIndex(j, j);
        if (row[j - first] != 0) {
          double norm = Norms.hypot(entries[offset], row[j - first]);
          double cos = entries[offset] / norm;
          double sin = row[j - first] / norm;
          for (int k = 0; k <= i - j; k++) {
            double previous = entries[offset + k];
            entries[offset + k] = cos * previous + sin * row[j - first + k];
            row[j - first + k] = cos * row[j - first + k] - sin * previous;
          }
        }
      }
    }
    for (int j = 0; j < lower.getSize(); j++) {
      entries[result.getIndex(j, j)] += 1 - singular.mask()[j];
    }
    return result;
  }

  /**
   * Subtracts the outer product of a column from the later ones, scales it, and returns its pivot.
   */
  private double eliminateColumn(int column) {
    int offset = factor.getIndex(column, column);
    int count = factor.countSubdiagonalEntries(column);
    double pivot = entries[offset];
    double sqrtPivot = Math.sqrt(pivot);
    entries[offset] = sqrtPivot;
    if (count < TILE) {
      eliminateScalar(offset, count, pivot, 1 / sqrtPivot);
    } else {
      eliminateVectorized(offset, count, pivot, 1 / sqrtPivot);
    }
    return pivot;
  }

  private void eliminateVectorized(int offset, int count, double pivot, double reciprocal) {
    for (int k = 1; k <= count; k++) {
      int target = offset + k * (bandwidth + 1);
      Kernels.getVector()
          .axpy(
              -entries[offset + k] / pivot,
              entries,
              offset + k,
              entries,
              target,
              entries,
              target,
              count - k + 1);
      entries[offset + k] *= reciprocal;
    }
  }

  /** One flat loop, since starting an inner loop would take longer than running it. */
  private void eliminateScalar(int offset, int count, double pivot, double reciprocal) {
    double multiplier = 0;
    for (int k = 1, i = 1; k <= count; ) {
      double entry = entries[offset + i];
      if (i == k) {
        multiplier = -entry / pivot;
        entries[offset + k] = entry * reciprocal;
      }
      int target = offset + k * bandwidth + i;
      entries[target] = fma(entry, multiplier, entries[target]);
      if (++i > count) {
        i = ++k;
      }
    }
  }
}
