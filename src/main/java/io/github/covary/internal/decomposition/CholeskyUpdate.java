package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.GivensRotations;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.CostModel;
import java.util.Arrays;

/** Rank-one updates of a lower factor L by Givens rotations, in O(n²) each. */
public final class CholeskyUpdate {
  private final TriangularMatrix lower;
  private final PackedMatrix factor;

  /** Takes ownership of a triangle that nothing else holds. */
  public CholeskyUpdate(TriangularMatrix ownedFactor) {
    lower = ownedFactor;
    factor = ownedFactor.matrix;
  }

  /** Returns the current factor. No update may follow. */
  public TriangularMatrix finishFactor() {
    lower.updateReciprocals();
    return lower;
  }

  /** Adds v vᵀ to L Lᵀ. */
  public void update(double[] v) {
    CostModel.recordFlops(10.0 * factor.rowCount * factor.rowCount);
    GivensRotations rotations = new GivensRotations(factor.rowCount, 1, 0);
    double[] workVector = Arrays.copyOf(v, factor.rowPanels.length * TILE);
    for (int s = 0; s < factor.rowPanels.length; s++) {
      int first = s * TILE;
      Kernels.getRotation()
          .applyRotations(rotations, 0, first, factor.rowPanels[s], 0, workVector, first);
      for (int j = first; j < first + factor.getPanelRowCount(s); j++) {
        double diagonal = factor.get(j, j);
        double norm = Norms.hypot(diagonal, workVector[j]);
        rotations.setRotation(j, diagonal / norm, workVector[j] / norm);
        Kernels.getRotation()
            .applyRotations(rotations, j, 1, factor.rowPanels[s], 0, workVector, first);
        workVector[j] = 0;
      }
    }
  }

  /**
   * Rotates the block matrix [ρ fᵀ; 0 L] into [σ 0; g L′], so that L′ L′ᵀ = L Lᵀ − g gᵀ with g = L
   * f / σ, and no subtraction takes place.
   *
   * @return σ = √(ρ² + fᵀ f), for a ρ whose square does not underflow
   */
  public double downdate(double rho, double[] f) {
    return downdate(rho, f, new double[factor.rowPanels.length * TILE]);
  }

  private double downdate(double rho, double[] f, double[] gain) {
    CostModel.recordFlops(10.0 * factor.rowCount * factor.rowCount);
    GivensRotations rotations = new GivensRotations(factor.rowCount, -1, 0);
    double sigma = rho;
    double sumOfSquares = rho * rho;
    for (int j = factor.rowCount - 1; j >= 0; j--) {
      sumOfSquares = fma(f[j], f[j], sumOfSquares);
      double nextNorm = GivensRotations.computeNextNorm(sumOfSquares, sigma, f[j]);
      rotations.setRotation(j, sigma / nextNorm, -f[j] / nextNorm);
      sigma = nextNorm;
    }

    for (int s = 0; s < factor.rowPanels.length; s++) {
      int depth = factor.getPanelColumnCount(s);
      Kernels.getRotation()
          .applyRotations(rotations, depth - 1, depth, factor.rowPanels[s], 0, gain, s * TILE);
    }
    return sigma;
  }

  /**
   * {@link #downdate} with ρ = 1 and f = Lᵀ h, for an h at the start of a matrix's column, padded
   * to {@link Kernels#HALF_TILE} entries. g overwrites h.
   */
  public double applyMeasurementUpdate(PackedMatrix h, int column) {
    if (factor.rowCount <= Kernels.HALF_TILE) {
      return Kernels.getSmallKalman()
          .applyMeasurementUpdate(
              factor.rowPanels[0], factor.rowCount, h.rowPanels[0], column * TILE);
    }
    double[] f = new double[factor.rowCount];
    for (int s = 0; s < factor.rowPanels.length; s++) {
      ScalarBlas.gemvTransposed(
          factor.rowPanels[s],
          0,
          h.rowPanels[s],
          column * TILE,
          factor.getPanelRowCount(s),
          f,
          0,
          factor.getPanelColumnCount(s));
    }
    double[] gain = new double[factor.rowPanels.length * TILE];
    double sigma = downdate(1, f, gain);
    for (int j = 0; j < factor.rowCount; j++) {
      h.set(j, column, gain[j]);
    }
    return sigma;
  }
}
