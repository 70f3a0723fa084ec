package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.scalar.ScalarBlas;

/**
 * A {@link TriangularMatrix} of up to {@link ScalarBlas#MAX_UNROLLED_DIMENSION} rows, stored in
 * fields because array loads and bounds checks would exceed its arithmetic. It has the panels'
 * summation order, and so their bits.
 */
public final class UnrolledTriangularMatrix {
  private final double l00;
  private final double l10;
  private final double l11;
  private final double l20;
  private final double l21;
  private final double l22;
  private final double l30;
  private final double l31;
  private final double l32;
  private final double l33;
  private final double scale0;
  private final double scale1;
  private final double scale2;
  private final double scale3;

  public UnrolledTriangularMatrix(TriangularMatrix source) {
    double[] rowPanel = source.matrix.rowPanels[0];
    int n = source.getSize();
    l00 = rowPanel[0];
    l10 = rowPanel[1];
    l20 = rowPanel[2];
    l30 = rowPanel[3];
    l11 = n > 1 ? rowPanel[TILE + 1] : 0;
    l21 = n > 1 ? rowPanel[TILE + 2] : 0;
    l31 = n > 1 ? rowPanel[TILE + 3] : 0;
    l22 = n > 2 ? rowPanel[2 * TILE + 2] : 0;
    l32 = n > 2 ? rowPanel[2 * TILE + 3] : 0;
    l33 = n > 3 ? rowPanel[3 * TILE + 3] : 0;
    scale0 = source.negatedReciprocals[0];
    scale1 = n > 1 ? source.negatedReciprocals[1] : 0;
    scale2 = n > 2 ? source.negatedReciprocals[2] : 0;
    scale3 = n > 3 ? source.negatedReciprocals[3] : 0;
  }

  /** Returns ‖L⁻¹ (x − shift)‖². */
  public double computeSquaredDistance(double[] x, int offset, double[] shift) {
    double x0 = (x[offset] - shift[0]) * scale0;
    double sum = x0 * x0;
    if (shift.length == 1) {
      return sum;
    }
    double x1 = fma(l10, x0, x[offset + 1] - shift[1]) * scale1;
    sum = fma(x1, x1, sum);
    if (shift.length == 2) {
      return sum;
    }
    double x2 = fma(l21, x1, fma(l20, x0, x[offset + 2] - shift[2])) * scale2;
    sum = fma(x2, x2, sum);
    if (shift.length == 3) {
      return sum;
    }
    double x3 = fma(l32, x2, fma(l31, x1, fma(l30, x0, x[offset + 3] - shift[3]))) * scale3;
    return fma(x3, x3, sum);
  }

  /** Returns shift + L z. Entries of z past the size are ignored. */
  public double[] multiplyAndShift(double z0, double z1, double z2, double z3, double[] shift) {
    double x0 = fma(l00, z0, 0) + shift[0];
    if (shift.length == 1) {
      return new double[] {x0};
    }
    double x1 = fma(l11, z1, fma(l10, z0, 0)) + shift[1];
    if (shift.length == 2) {
      return new double[] {x0, x1};
    }
    double x2 = fma(l22, z2, fma(l21, z1, fma(l20, z0, 0))) + shift[2];
    if (shift.length == 3) {
      return new double[] {x0, x1, x2};
    }
    double sum = fma(l32, z2, fma(l31, z1, fma(l30, z0, 0)));
    return new double[] {x0, x1, x2, fma(l33, z3, sum) + shift[3]};
  }
}
