package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import java.util.Arrays;

/** One Householder reflection I − τ v vᵀ, on coordinates {@code from} to the last. Reusable. */
final class HouseholderReflector {
  final double[] v;

  /** v · each vector of the last panel that was measured. */
  final double[] dotProducts = new double[TILE];

  double tau;

  /** What the first coordinate becomes; the others become zero. */
  double beta;

  private int firstIndex;

  HouseholderReflector(int length) {
    v = new double[length];
  }

  /** Reads the tail of a matrix's row into v, and returns the column of its largest entry. */
  int loadRow(PackedMatrix matrix, int row, int firstColumn) {
    firstIndex = firstColumn;
    double[] rowPanel = matrix.getPanelForRow(row);
    for (int k = firstIndex; k < v.length; k++) {
      v[k] = rowPanel[PackedMatrix.getIndexInPanel(row, k)];
    }
    return findMaxIndex();
  }

  /** Reads the tail of a vector into v, and returns the index of its largest entry. */
  int loadVector(double[] x, int from) {
    firstIndex = from;
    System.arraycopy(x, from, v, from, v.length - from);
    return findMaxIndex();
  }

  private int findMaxIndex() {
    int maxIndex = firstIndex;
    double maxMagnitude = 0;
    for (int k = firstIndex; k < v.length; k++) {
      if (Math.abs(v[k]) > maxMagnitude) {
        maxMagnitude = Math.abs(v[k]);
        maxIndex = k;
      }
    }
    return maxIndex;
  }

  /** Turns the loaded tail, whose largest entry is at the given index, into its reflection. */
  void generateReflector(int maxIndex) {
    int length = v.length - firstIndex;
    beta = v[firstIndex];
    int exponent = Math.getExponent(v[maxIndex]);
    Kernels.getVector().scal(Math.scalb(1.0, -exponent), v, firstIndex, v, firstIndex, length);
    double alpha = v[firstIndex];
    double tailSquaredNorm = Norms.computeSquaredNorm(v, firstIndex + 1, length - 1);
    if (tailSquaredNorm == 0) {
      tau = 0;
      Arrays.fill(v, firstIndex, v.length, 0);
    } else {
      // Adding zero clears the sign of −0, which a stored copy does not keep.
      double norm = -Math.copySign(Math.sqrt(alpha * alpha + tailSquaredNorm), alpha + 0.0);
      tau = (norm - alpha) / norm;
      beta = Math.scalb(norm, exponent);
      Kernels.getVector().scal(1 / (alpha - norm), v, firstIndex, v, firstIndex, length);
    }
    v[firstIndex] = 1;
  }

  void computeDotProducts(double[] panel) {
    Arrays.fill(dotProducts, 0);
    Kernels.getGemm()
        .gemvPanel(
            v,
            firstIndex,
            1,
            panel,
            firstIndex * TILE,
            v.length - firstIndex,
            dotProducts,
            0,
            1,
            1);
  }

  /** Reflects the vectors of the measured panel. */
  void applyReflector(double[] panel) {
    Kernels.getRankUpdate()
        .gerPanel(
            v, firstIndex, dotProducts, 0, -tau, panel, firstIndex * TILE, v.length - firstIndex);
  }
}
