package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Whitens a point as W (x − c) − W (μ − c), with W = L⁻¹ and a centre c that components share. One
 * product then replaces each component's centring and substitution. Rows of W come from transposed
 * solves, which keeps the error bound of substitution.
 */
final class AffineWhitener {
  /** The two terms cancel, which costs a whitened coordinate up to this many ε. */
  private static final double MAX_CANCELLED_MAGNITUDE = 256;

  /** −W, whose sign does not change a distance. */
  private final PackedMatrix inverse;

  /** W (μ − c), padded to whole row panels. */
  private final double[] bias;

  private AffineWhitener(PackedMatrix inverse, double[] bias) {
    this.inverse = inverse;
    this.bias = Arrays.copyOf(bias, inverse.rowPanels.length * TILE);
  }

  /** Returns null unless the factor is a dense triangle, and the mean is close to the centre. */
  static @Nullable AffineWhitener create(Moments gaussian, double[] center) {
    CovarianceMatrix covariance = gaussian.covariance();
    TriangularMatrix lower =
        covariance.isPositiveDefinite() ? covariance.getFactorization().getDenseTriangle() : null;
    if (lower == null) {
      return null;
    }
    int n = center.length;
    PackedMatrix inverse =
        PackedMatrix.createIdentity(n).mapRows(lower::solveTransposedNegated, (double) n * n);
    double[] offset = Vectors.subtract(center, gaussian.mean());
    double[] magnitudes = inverse.absElements().multiplyVector(Vectors.absElements(offset));
    return Arrays.stream(magnitudes).allMatch(magnitude -> magnitude <= MAX_CANCELLED_MAGNITUDE)
        ? new AffineWhitener(inverse, inverse.multiplyVector(offset))
        : null;
  }

  /** Adds the squared distances of a panel of x − c to {@code sums}. */
  void addSquaredDistances(double[] x, int xOffset, double[] sums, int sumsOffset) {
    for (int s = 0; s < inverse.rowPanels.length; s++) {
      Kernels.getMixture()
          .addAffineSquares(
              inverse.rowPanels[s],
              bias,
              s * TILE,
              inverse.getPanelRowCount(s),
              x,
              xOffset,
              sums,
              sumsOffset);
    }
  }
}
