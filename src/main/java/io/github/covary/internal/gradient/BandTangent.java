package io.github.covary.internal.gradient;

import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.runtime.AllocationLimits;

/**
 * The Cholesky factor L of a positive definite band matrix P, with its derivative dL along a band
 * dP: forward-mode differentiation, in O(n w²).
 */
final class BandTangent {
  private final int size;
  private final int bandwidth;

  /** Both are stored column by column, from the diagonal down. */
  private final double[] lower;

  private final double[] tangent;

  /** Keeps at least {@code minBandwidth} bands. The change dP must satisfy {@link #isBanded}. */
  BandTangent(BandedCovariance covariance, CovarianceMatrix change, int minBandwidth) {
    SymmetricBand matrix = covariance.getBand();
    SymmetricBand direction = toBand(change);
    size = matrix.getSize();
    bandwidth = Math.max(minBandwidth, Math.max(matrix.getBandwidth(), direction.getBandwidth()));
    long length = size * (bandwidth + 1L);
    AllocationLimits.requirePeak(
        "the gradient", bandwidth + " bands", 5.0 * length, 0, "use fewer bands, or raise -Xmx");
    lower =
        new double
            [AllocationLimits.requireArrayLength(length, size, bandwidth + 1L, "use fewer bands")];
    tangent = new double[lower.length];
    for (int j = 0; j < size; j++) {
      for (int i = j; i <= getLastRow(j); i++) {
        lower[getIndex(i, j)] = matrix.getEntry(i, j);
        tangent[getIndex(i, j)] = direction.getEntry(i, j);
      }
    }
    for (int j = 0; j < size; j++) {
      eliminateColumn(j);
    }
  }

  static boolean isBanded(CovarianceMatrix covariance) {
    return covariance instanceof BandedCovariance || covariance instanceof DiagonalCovariance;
  }

  private static SymmetricBand toBand(CovarianceMatrix covariance) {
    return covariance instanceof BandedCovariance banded
        ? banded.getBand()
        : SymmetricBand.of(covariance.computeVariance());
  }

  private int getIndex(int row, int column) {
    return column * bandwidth + row;
  }

  private int getLastRow(int column) {
    return column + Math.min(bandwidth, size - 1 - column);
  }

  private void eliminateColumn(int j) {
    int diagonal = getIndex(j, j);
    int count = getLastRow(j) - j;
    lower[diagonal] = Math.sqrt(lower[diagonal]);
    tangent[diagonal] /= 2 * lower[diagonal];
    for (int index = diagonal + 1; index <= diagonal + count; index++) {
      lower[index] /= lower[diagonal];
      tangent[index] = (tangent[index] - lower[index] * tangent[diagonal]) / lower[diagonal];
    }
    for (int k = 1; k <= count; k++) {
      double entry = lower[diagonal + k];
      double derivative = tangent[diagonal + k];
      for (int index = diagonal + k; index <= diagonal + count; index++) {
        lower[index + k * bandwidth] -= lower[index] * entry;
        tangent[index + k * bandwidth] -= tangent[index] * entry + lower[index] * derivative;
      }
    }
  }

  /** Returns Σₛ gₛᵀ dL zₛ, for vectors stored one after the other. */
  double sumBilinearForms(double[] g, double[] z) {
    double sum = 0;
    for (int offset = 0; offset < g.length; offset += size) {
      for (int j = 0; j < size; j++) {
        double product = 0;
        for (int i = j; i <= getLastRow(j); i++) {
          product += g[offset + i] * tangent[getIndex(i, j)];
        }
        sum += product * z[offset + j];
      }
    }
    return sum;
  }

  /** Returns the bands of P⁻¹ dP P⁻¹ = −d(P⁻¹), by differentiating Takahashi's recurrence. */
  SymmetricBand computeCongruence() {
    double[] inverse = new double[lower.length];
    double[] congruence = new double[lower.length];
    double[][] bands = new double[bandwidth + 1][];
    for (int k = 0; k <= bandwidth; k++) {
      bands[k] = new double[size - k];
    }
    for (int j = size - 1; j >= 0; j--) {
      double reciprocal = 1 / lower[getIndex(j, j)];
      double logDerivative = tangent[getIndex(j, j)] * reciprocal;
      for (int i = getLastRow(j); i >= j; i--) {
        double sum = i == j ? reciprocal : 0;
        double negatedDerivative = sum * logDerivative;
        for (int k = j + 1; k <= getLastRow(j); k++) {
          int index = getIndex(Math.max(i, k), Math.min(i, k));
          sum -= lower[getIndex(k, j)] * inverse[index];
          negatedDerivative +=
              tangent[getIndex(k, j)] * inverse[index] - lower[getIndex(k, j)] * congruence[index];
        }
        inverse[getIndex(i, j)] = sum * reciprocal;
        congruence[getIndex(i, j)] = (negatedDerivative + sum * logDerivative) * reciprocal;
        bands[i - j][j] = congruence[getIndex(i, j)];
      }
    }
    return SymmetricBand.of(bands);
  }
}
