package io.github.covary.internal.matrix;

/** A lower-triangular matrix L that works in place on panels; see {@link PanelMap}. */
public sealed interface LowerTriangular permits TriangularMatrix, LowerBand, ToeplitzTriangle {
  int getSize();

  double getDiagonalEntry(int index);

  /** x ← L x. */
  void multiply(double[] x, int offset, int width);

  /** x ← Lᵀ x. */
  void multiplyTransposed(double[] x, int offset, int width);

  /**
   * x ← −L⁻¹ x. The kernels only add, so the negated form is cheaper, and a norm ignores the sign.
   */
  void solveNegated(double[] x, int offset, int width);

  /** x ← −L⁻ᵀ x. */
  void solveTransposedNegated(double[] x, int offset, int width);

  /** x ← L⁻¹ x, L⁻ᵀ x, L x or Lᵀ x. */
  default void apply(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    if (isInverse) {
      if (isTransposed) {
        solveTransposedNegated(x, offset, width);
      } else {
        solveNegated(x, offset, width);
      }
      PanelOperations.negate(x, offset, getSize() * width);
    } else if (isTransposed) {
      multiplyTransposed(x, offset, width);
    } else {
      multiply(x, offset, width);
    }
  }

  /** Returns log det (L Lᵀ). */
  double computeGramLogDeterminant();
}
