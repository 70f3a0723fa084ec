package io.github.covary.chain;

import static io.github.covary.chain.DoubleDouble.ONE;
import static io.github.covary.chain.DoubleDouble.ZERO;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The outer-product Cholesky factorization with diagonal pivoting.
 *
 * @param root L, n × rank, with L Lᵀ = Σ
 * @param whitening W, rank × n, with W L = I and nonzero columns only at the pivots
 * @param pivots the coordinates that determine all others on the support
 */
record PivotedFactor(PreciseMatrix root, PreciseMatrix whitening, List<Integer> pivots) {
  /** A residual variance below this fraction of its operands' variance is the oracle's rounding. */
  private static final double ZERO_THRESHOLD = 1e-20;

  /** Factors with pivots chosen relative to {@code scales}, the operands' standard deviations. */
  static PivotedFactor compute(PreciseMatrix covariance, double[] scales) {
    double[] weights = new double[scales.length];
    Arrays.setAll(weights, i -> 1 / scales[i]);
    return compute(covariance, scales, weights);
  }

  /** Factors with each pivot maximizing weight² times the residual variance. */
  static PivotedFactor compute(PreciseMatrix covariance, double[] scales, double[] weights) {
    int n = covariance.rowCount;
    var lower = new DoubleDouble[n][n];
    var residuals = new DoubleDouble[n];
    Arrays.setAll(residuals, i -> covariance.getEntry(i, i));
    List<Integer> pivots = new ArrayList<>();
    for (int k = 0; k < n; k++) {
      int pivot = -1;
      double best = 0;
      for (int i = 0; i < n; i++) {
        if (scales[i] == 0 || residuals[i].high() <= ZERO_THRESHOLD * scales[i] * scales[i]) {
          residuals[i] = ZERO;
        } else if (residuals[i].high() * weights[i] * weights[i] > best) {
          best = residuals[i].high() * weights[i] * weights[i];
          pivot = i;
        }
      }
      if (pivot < 0) {
        break;
      }
      DoubleDouble reciprocal = ONE.dividedBy(residuals[pivot].sqrt());
      for (int i = 0; i < n; i++) {
        lower[i][k] = ZERO;
        if (residuals[i].high() != 0) {
          DoubleDouble entry = covariance.getEntry(i, pivot);
          for (int j = 0; j < k; j++) {
            entry = entry.minus(lower[i][j].times(lower[pivot][j]));
          }
          if (Math.abs(entry.high()) > 1e-26 * scales[i] * scales[pivot]) {
            lower[i][k] = entry.times(reciprocal);
            residuals[i] = residuals[i].minus(lower[i][k].times(lower[i][k]));
          }
        }
      }
      residuals[pivot] = ZERO;
      pivots.add(pivot);
    }
    var root = PreciseMatrix.build(n, pivots.size(), (i, k) -> lower[i][k]);
    return new PivotedFactor(root, invertPivotRows(root, pivots), pivots);
  }

  private static PreciseMatrix invertPivotRows(PreciseMatrix root, List<Integer> pivots) {
    int rank = pivots.size();
    var inverse = new DoubleDouble[rank][root.rowCount];
    for (int i = 0; i < rank; i++) {
      Arrays.fill(inverse[i], ZERO);
      int row = pivots.get(i);
      DoubleDouble reciprocal = ONE.dividedBy(root.getEntry(row, i));
      for (int j = 0; j <= i; j++) {
        int column = pivots.get(j);
        DoubleDouble entry = i == j ? ONE : ZERO;
        for (int k = j; k < i; k++) {
          entry = entry.minus(root.getEntry(row, k).times(inverse[k][column]));
        }
        inverse[i][column] = entry.times(reciprocal);
      }
    }
    return PreciseMatrix.build(rank, root.rowCount, (i, j) -> inverse[i][j]);
  }

  int getRank() {
    return pivots.size();
  }

  /** Returns log det of the submatrix at the pivots, in {@code units}. */
  double computePivotLogDeterminant(double[] units) {
    double sum = 0;
    for (int k = 0; k < getRank(); k++) {
      sum += 2 * Math.log(root.getDouble(pivots.get(k), k) * units[pivots.get(k)]);
    }
    return sum;
  }

  /** Returns the norm of W's column: the reciprocal conditional standard deviation of a pivot. */
  double computeWhiteningNorm(int coordinate) {
    double sum = 0;
    for (int k = 0; k < getRank(); k++) {
      sum += whitening.getDouble(k, coordinate) * whitening.getDouble(k, coordinate);
    }
    return Math.sqrt(sum);
  }

  /** Returns I − L W, whose rows annihilate the support. The pivots' rows are zero. */
  PreciseMatrix computeConstraints() {
    PreciseMatrix projector = root.times(whitening);
    return PreciseMatrix.build(
        root.rowCount,
        root.rowCount,
        (i, j) -> {
          DoubleDouble entry = (i == j ? ONE : ZERO).minus(projector.getEntry(i, j));
          return Math.abs(entry.high()) < 1e-14 ? ZERO : entry;
        });
  }
}
