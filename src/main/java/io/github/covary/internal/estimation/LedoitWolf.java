package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;

/**
 * Ledoit and Wolf's (2004) estimator (1 − s) S + s v I, where S is the sample covariance and v its
 * mean variance. With the centred rows over √m as the columns cᵢ, the intensity is s = min(1, (Σ
 * ‖cᵢ‖⁴ − ‖S‖² / m) / ‖S − v I‖²), in the Frobenius norm.
 */
public final class LedoitWolf {
  private LedoitWolf() {}

  /** Shrinks an unweighted fit. */
  public static Moments shrinkFit(MaximumLikelihood sample) {
    PointStorage data = sample.rows.points;
    int n = data.getRowLength();
    PackedMatrix columns = data.getRowCount() < n ? sample.computeRoot() : null;
    SymmetricMatrix gram;
    double[] squaredNorms;
    if (columns != null) {
      // Cᵀ C is smaller than S = C Cᵀ, and has the same nonzero eigenvalues.
      gram =
          Gram.computeProduct(
              data.getRowCount(), n, (first, chunk) -> fillTransposed(columns, first, chunk));
      squaredNorms = gram.getDiagonal();
    } else {
      squaredNorms = new double[data.getRowCount()];
      gram =
          sample.computeGram((first, chunk) ->
              addSquaredColumnNorms(sample.fillCenteredColumns(first, chunk), squaredNorms, first));
    }
    double meanVariance = Norms.sumElements(gram.getDiagonal(), gram.getSize()) / n;
    double intensity = computeIntensity(gram, squaredNorms, meanVariance, n);
    if (intensity == 0) {
      return sample.fitDense();
    }
    double shift = intensity * meanVariance;
    // Adding a shift this small to the entries would round it away.
    if (columns != null || intensity < Tolerances.ENTRY_RESOLUTION) {
      PackedMatrix loadings =
          columns != null ? columns : sample.computeRoot().copyColumnRange(0, n);
      scaleInPlace(loadings, Math.sqrt(1 - intensity));
      return new Moments(
          sample.computeMean(), LowRankCovariance.of(loadings, Vectors.createFilled(n, shift)));
    }
    scaleInPlace(gram.tiles, 1 - intensity);
    for (int i = 0; i < n; i++) {
      gram.set(i, i, gram.get(i, i) + shift);
    }
    return new Moments(sample.computeMean(), DenseCovariance.of(gram));
  }

  /** Returns s, from terms in units of v, whose squares cannot overflow. */
  private static double computeIntensity(
      SymmetricMatrix gram, double[] squaredNorms, double meanVariance, int n) {
    double scale = 1 / meanVariance;
    double fourthPowerSum = 0;
    for (double squaredNorm : squaredNorms) {
      fourthPowerSum += (scale * squaredNorm) * (scale * squaredNorm);
    }
    double squaredDistance = computeSquaredDistanceFromIdentity(gram, scale) + (n - gram.getSize());
    double samplingError = fourthPowerSum - (squaredDistance + n) / squaredNorms.length;
    // The terms cancel exactly if all centred rows are equal up to their sign, as any two are.
    return samplingError > Tolerances.computeRowTolerance(n, squaredNorms.length) * fourthPowerSum
        ? Math.min(1, samplingError / squaredDistance)
        : 0;
  }

  /** Returns ‖scale A − I‖². */
  private static double computeSquaredDistanceFromIdentity(SymmetricMatrix a, double scale) {
    double[] scaled = new double[a.getSize() * TILE];
    double sum = 0;
    for (int s = 0; s < a.tiles.rowPanels.length; s++) {
      int rowCount = a.tiles.getPanelRowCount(s);
      int diagonalOffset = s * TILE * TILE;
      Kernels.getVector()
          .scal(scale, a.tiles.rowPanels[s], 0, scaled, 0, diagonalOffset + rowCount * TILE);
      for (int r = 0; r < rowCount; r++) {
        scaled[diagonalOffset + PackedMatrix.getIndexInPanel(r, r)] -= 1;
      }
      sum +=
          2 * Norms.computeSquaredNorm(scaled, 0, diagonalOffset)
              + Norms.computeSquaredNorm(scaled, diagonalOffset, rowCount * TILE);
    }
    return sum;
  }

  /** Sets {@code chunk} to the columns of Mᵀ from {@code first} on. */
  private static void fillTransposed(PackedMatrix m, int first, PackedMatrix chunk) {
    for (int column = 0; column < chunk.columnCount; column += TILE) {
      for (int t = 0; t < chunk.rowPanels.length; t++) {
        m.transposeTile((first + column) / TILE, t, chunk.rowPanels[t], column * TILE);
      }
    }
  }

  private static void addSquaredColumnNorms(PackedMatrix m, double[] sums, int sumsOffset) {
    for (int s = 0; s < m.rowPanels.length; s++) {
      for (int k = 0; k < m.columnCount; k++) {
        sums[sumsOffset + k] +=
            Norms.computeSquaredNorm(m.rowPanels[s], k * TILE, m.getPanelRowCount(s));
      }
    }
  }

  private static void scaleInPlace(PackedMatrix m, double factor) {
    for (double[] rowPanel : m.rowPanels) {
      Kernels.getVector().scal(factor, rowPanel, 0, rowPanel, 0, rowPanel.length);
    }
  }
}
