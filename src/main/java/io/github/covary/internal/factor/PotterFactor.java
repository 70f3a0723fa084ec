package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.ScaledProducts;
import io.github.covary.internal.blas.TransposedProduct;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The low-rank factor for a D that is not tiny. With U = D^-½ W and C Cᵀ = I + Uᵀ U, it is R = D^½
 * (I + U (I + C)⁻¹ Uᵀ), whose inverse is (I − U (I + Cᵀ)⁻¹ C⁻¹ Uᵀ) D^-½.
 */
public final class PotterFactor extends LowRankFactor {
  /** Whitening a coordinate loses the digits of its row of U, here at most two. */
  private static final double MAX_SQUARED_ROW_NORM = 1e4;

  /**
   * Woodbury's subtraction is used if it leaves this fraction, so it loses at most three digits.
   */
  private static final double MIN_CANCELLATION_RATIO = 1e-3;

  private final PackedMatrix loadings;

  /** U, which most densities do not need. */
  private final Lazy<PackedMatrix> scaledLoadings = Lazy.of(this::scaleLoadings);

  private final TriangularMatrix shiftedCapacitanceFactor;

  private PotterFactor(
      PackedMatrix loadings,
      DiagonalFactor diagonalFactor,
      TriangularMatrix capacitanceFactor,
      OperatorCost cost) {
    super(diagonalFactor, capacitanceFactor, cost);

    this.loadings = loadings;

    shiftedCapacitanceFactor =
        TriangularMatrix.of(
            capacitanceFactor.getSize(),
            (i, j) -> capacitanceFactor.getMatrix().get(i, j) + (i == j ? 1 : 0));
  }

  /** Returns null if this form would lose digits. */
  public static @Nullable Factorization of(
      PackedMatrix w, DiagonalFactor diagonalFactor, OperatorCost cost) {
    SymmetricMatrix gram =
        ScaledProducts.computeGram(w, diagonalFactor.getInverseStddev(), MAX_SQUARED_ROW_NORM);
    if (gram == null) {
      return null;
    }
    CholeskyResult<TriangularMatrix> cholesky =
        Cholesky.factorizeInPlace(gram.plusDiagonal(Vectors.createFilled(w.getColumnCount(), 1)));
    return cholesky.isWellConditioned()
        ? new PotterFactor(w, diagonalFactor, cholesky.getFactor(), cost)
        : null;
  }

  private PackedMatrix scaleLoadings() {
    return loadings.copy().scaleRows(diagonalFactor.getInverseStddev());
  }

  @Override
  void applyLowRankTerm(
      boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] latent = acquireTransposedProduct(scaledLoadings.get(), x, offset, width, workspace);
    if (isInverse) {
      (isTransposed ? shiftedCapacitanceFactor : capacitanceFactor).solveNegated(latent, 0, width);
      (isTransposed ? capacitanceFactor : shiftedCapacitanceFactor)
          .apply(true, true, latent, 0, width);
    } else {
      shiftedCapacitanceFactor.apply(true, isTransposed, latent, 0, width);
    }
    scaledLoadings.get().addProduct(latent, 0, x, offset, width);
    workspace.release();
  }

  /** Returns Mᵀ x in a workspace panel, which the caller releases. */
  private double[] acquireTransposedProduct(
      PackedMatrix m, double[] x, int offset, int width, Workspace workspace) {
    double[] latent = PanelOperations.acquireZeros(workspace, capacitanceFactor.getSize() * width);
    TransposedProduct.multiplyTransposed(m, x, offset, latent, width);
    return latent;
  }

  /**
   * ‖u‖² − ‖C⁻¹ Uᵀ u‖² takes half the work, and is used for each vector for which it is accurate.
   */
  @Override
  public void computeWhitenedSquaredNorms(double[] x, int width, double[] sums, int sumsOffset) {
    diagonalFactor.whiten(x, 0, width);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] squaredNorms = workspace.acquire(2 * TILE);
    PanelOperations.sumSquares(x, 0, getDimension(), squaredNorms, 0, width);
    diagonalFactor.whiten(x, 0, width);
    double[] latent = acquireTransposedProduct(loadings, x, 0, width, workspace);
    capacitanceFactor.solveNegated(latent, 0, width);
    PanelOperations.sumSquares(latent, 0, capacitanceFactor.getSize(), squaredNorms, TILE, width);
    boolean isAccurate = true;
    for (int l = 0; l < width; l++) {
      double difference = squaredNorms[l] - squaredNorms[TILE + l];
      sums[sumsOffset + l] =
          difference >= MIN_CANCELLATION_RATIO * squaredNorms[l] ? difference : -1;
      isAccurate &= sums[sumsOffset + l] >= 0;
    }
    if (!isAccurate) {
      shiftedCapacitanceFactor.apply(true, true, latent, 0, width);
      diagonalFactor.unwhiten(x, 0, width);
      scaledLoadings.get().addProduct(latent, 0, x, 0, width);
      PanelOperations.sumSquares(x, 0, getDimension(), squaredNorms, 0, width);
      for (int l = 0; l < width; l++) {
        sums[sumsOffset + l] = sums[sumsOffset + l] < 0 ? squaredNorms[l] : sums[sumsOffset + l];
      }
    }
    workspace.release();
    workspace.release();
  }

  /** Applies Woodbury's subtraction to the sum over M's columns, if it is accurate for that sum. */
  @Override
  public double computeWhitenedFrobeniusSquared(PackedMatrix m, double[] squaredRowNorms) {
    double[] weights = diagonalFactor.computePrecisionDiagonal();
    double total = Norms.dot(squaredRowNorms, weights);
    double[] correctionTerms =
        ScaledProducts.computeWeightedProduct(m, weights, loadings)
            .mapRows(
                capacitanceFactor::solveNegated,
                (double) capacitanceFactor.getSize() * capacitanceFactor.getSize())
            .computeSquaredRowNorms();
    double difference = total - Norms.sumElements(correctionTerms, correctionTerms.length);
    return difference >= MIN_CANCELLATION_RATIO * total
        ? difference
        : super.computeWhitenedFrobeniusSquared(m, squaredRowNorms);
  }

  /** (1 − ‖C⁻¹ u‖²) / d, where u is the coordinate's row of U. */
  @Override
  double[] computeUncachedPrecisionDiagonal() {
    double[] leverage =
        scaleLoadings()
            .mapRows(
                capacitanceFactor::solveNegated,
                (double) capacitanceFactor.getSize() * capacitanceFactor.getSize())
            .computeSquaredRowNorms();
    return Vectors.multiplyElements(
        diagonalFactor.computePrecisionDiagonal(),
        Vectors.subtract(Vectors.createFilled(getDimension(), 1), leverage));
  }
}
