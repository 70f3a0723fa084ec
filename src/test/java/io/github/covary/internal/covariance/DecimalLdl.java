package io.github.covary.internal.covariance;

import java.math.BigDecimal;
import java.math.MathContext;

/** L D Lᵀ of A ⊗ B + noise I in 120 digits, from the exact values of the doubles. */
final class DecimalLdl {
  private static final MathContext DIGITS = new MathContext(120);

  /** L below the diagonal, and D on it. */
  private final BigDecimal[][] entries;

  DecimalLdl(double[][] a, double[][] b, double noise) {
    int q = b.length;
    int n = a.length * q;
    entries = new BigDecimal[n][n];
    for (int i = 0; i < n; i++) {
      BigDecimal[] scaledRow = new BigDecimal[i + 1];
      for (int j = 0; j <= i; j++) {
        BigDecimal entry =
            new BigDecimal(a[i / q][j / q])
                .multiply(new BigDecimal(b[i % q][j % q]), DIGITS)
                .add(new BigDecimal(i == j ? noise : 0), DIGITS);
        for (int k = 0; k < j; k++) {
          entry = entry.subtract(scaledRow[k].multiply(entries[j][k]), DIGITS);
        }
        scaledRow[j] = entry;
        entries[i][j] = i == j ? entry : entry.divide(entries[j][j], DIGITS);
      }
    }
  }

  double computeLogDeterminant() {
    double sum = 0;
    for (int i = 0; i < entries.length; i++) {
      sum += Math.log(entries[i][i].doubleValue());
    }
    return sum;
  }

  double computeMahalanobisSquared(double[] x) {
    BigDecimal[] solution = new BigDecimal[x.length];
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      solution[i] = new BigDecimal(x[i]);
      for (int k = 0; k < i; k++) {
        solution[i] = solution[i].subtract(entries[i][k].multiply(solution[k]), DIGITS);
      }
      sum += solution[i].pow(2).divide(entries[i][i], DIGITS).doubleValue();
    }
    return sum;
  }

  /** The smallest Dᵢ / Σᵢᵢ. Any factorization in doubles has errors of about ε over it. */
  double computeMinRelativePivot(double[] variances) {
    double min = 1;
    for (int i = 0; i < entries.length; i++) {
      min = Math.min(min, entries[i][i].doubleValue() / variances[i]);
    }
    return min;
  }
}
