package io.github.covary.internal.matrix;

/** A lower-triangular band matrix L. */
public sealed interface LowerBand extends LowerTriangular permits BandMatrix, TiledBandMatrix {
  /**
   * Returns some bands of (L Lᵀ)⁻¹, with zeros in the others, by Takahashi's recurrence. It costs
   * about two factorizations.
   *
   * @param bandIndices ascending, from 0
   */
  SymmetricBand computeSelectedInverse(int... bandIndices);
}
