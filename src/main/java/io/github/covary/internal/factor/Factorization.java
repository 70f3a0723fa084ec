package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Σ = R Rᵀ, where the factor R is n × n, with a zero column for each missing unit of rank. W is the
 * whitening map, which inverts R on the support. The maps overwrite a panel; see {@link PanelMap}.
 *
 * <p>Two capabilities are optional: {@link #getDenseTriangle} and {@link #getSupport}.
 */
public abstract non-sealed class Factorization
    implements FactorizationResult, MahalanobisEvaluator {
  private final OperatorCost cost;

  /** NaN until computed. Threads that race compute the same value. */
  private volatile double logDeterminant = Double.NaN;

  Factorization(OperatorCost cost) {
    this.cost = cost;
  }

  @Override
  public final OperatorCost getCost() {
    return cost;
  }

  public final int getDimension() {
    return cost.length();
  }

  public abstract int getRank();

  @Override
  public boolean isPositiveDefinite() {
    return getRank() == getDimension();
  }

  @Override
  public final double getLogDeterminant() {
    double cached = logDeterminant;
    if (Double.isNaN(cached)) {
      cached = computeLogDeterminant();
      logDeterminant = cached;
    }
    return cached;
  }

  abstract double computeLogDeterminant();

  /** x ← R x. */
  public abstract void unwhiten(double[] x, int offset, int width);

  /** x ← Rᵀ x. */
  public abstract void unwhitenTransposed(double[] x, int offset, int width);

  /** x ← W x. */
  public abstract void whiten(double[] x, int offset, int width);

  /** x ← W x with any of its signs flipped, which has the same norm and can be cheaper. */
  public void whitenUpToSign(double[] x, int offset, int width) {
    whiten(x, offset, width);
  }

  /** x ← Wᵀ x. Requires full rank. */
  public void whitenTransposed(double[] x, int offset, int width) {
    unwhiten(x, offset, width);
    solve(x, offset, width);
  }

  /** x ← Σ⁺ x. */
  public abstract void solve(double[] x, int offset, int width);

  /** Returns the support, or null if Σ is positive definite. */
  public abstract @Nullable Support getSupport();

  /** Returns the support of a Σ that is known to be singular. */
  public final Support requireSupport() {
    return Objects.requireNonNull(getSupport());
  }

  /** Returns R z. */
  public final double[] unwhitenCopy(double[] z) {
    double[] result = copyOperand(z);
    unwhiten(result, 0, 1);
    return result;
  }

  /** Returns W x. */
  public final double[] whitenCopy(double[] x) {
    double[] result = copyOperand(x);
    whiten(result, 0, 1);
    return result;
  }

  /** Returns Σ⁺ b. */
  public final double[] solveCopy(double[] b) {
    double[] result = copyOperand(b);
    solve(result, 0, 1);
    return result;
  }

  /** Overwrites each row of {@code rows} with its image under one of the maps, and returns it. */
  public final PackedMatrix applyToRows(PartMap<Factorization> map, PackedMatrix rows) {
    return rows.mapRows((x, offset, width) -> map.apply(this, x, offset, width), cost.flops());
  }

  /** Computes ‖W x‖² for each vector of a panel, which is overwritten. Requires full rank. */
  public void computeWhitenedSquaredNorms(double[] x, int width, double[] sums, int sumsOffset) {
    whitenUpToSign(x, 0, width);
    // The lane-parallel sum has another order, so it is used only if the width is always 1.
    if (width == 1 && cost.getPanelWidth() == 1) {
      sums[sumsOffset] = Norms.computeSquaredNorm(x, 0, getDimension());
    } else {
      for (int l = 0; l < width; l += TILE) {
        PanelOperations.sumSquares(
            x, l * getDimension(), getDimension(), sums, sumsOffset + l, Math.min(width, TILE));
      }
    }
  }

  @Override
  public final void computeSquaredDistances(
      double[] panel, int width, double[] mean, double[] out) {
    computeWhitenedSquaredNorms(panel, width, out, 0);
  }

  /** Returns the squared Frobenius norm of W M, given M's squared row norms. Requires full rank. */
  public double computeWhitenedFrobeniusSquared(PackedMatrix m, double[] squaredRowNorms) {
    int panelCount = (m.getColumnCount() + TILE - 1) / TILE;
    double[] squaredNorms = new double[panelCount * TILE];
    int length = m.getRowCount() * TILE;
    Parallel.run(
        panelCount,
        squaredNorms.length * cost.flops(),
        (long) Double.BYTES * length,
        (from, to) -> {
          Workspace workspace = Workspace.getForCurrentThread();
          double[] panel = workspace.acquire(length);
          for (int t = from; t < to; t++) {
            m.copyColumnPanel(t, panel);
            computeWhitenedSquaredNorms(panel, TILE, squaredNorms, t * TILE);
          }
          workspace.release();
        });
    return Norms.sumElements(squaredNorms, m.getColumnCount());
  }

  /** Returns the diagonal of Σ⁻¹. Requires full rank. */
  public double[] computePrecisionDiagonal() {
    return PanelLoop.computeSquaredColumnNorms(this::whitenUpToSign, cost);
  }

  /** Returns R if it is a dense lower triangle, and otherwise null. */
  public @Nullable TriangularMatrix getDenseTriangle() {
    return null;
  }

  /** Returns some rows of R, possibly without its zero columns. */
  public PackedMatrix selectRows(int[] indices) {
    return premultiply(PackedMatrix.createSelectionMatrix(indices, getDimension()));
  }

  /** Returns R, possibly without its zero columns. The caller must not modify it. */
  public PackedMatrix toMatrix() {
    return selectRows(Vectors.createRange(0, getDimension()));
  }

  /** Returns A R, possibly without its zero columns. Overwrites A. */
  public PackedMatrix premultiply(PackedMatrix a) {
    return applyToRows(Factorization::unwhitenTransposed, a);
  }

  /** Returns A R for a caller's matrix, which is not modified. */
  public final PackedMatrix premultiply(double[][] a) {
    TriangularMatrix lower = getDenseTriangle();
    return lower != null && Math.max(a.length, lower.getSize()) <= Kernels.HALF_TILE
        ? lower.premultiplySmall(a)
        : premultiply(PackedMatrix.of(RowMajorView.of(a, getDimension())));
  }

  /** Returns the lower Cholesky factor of Σ. Requires full rank. */
  public final TriangularMatrix toLowerFactor() {
    TriangularMatrix denseTriangle = getDenseTriangle();
    if (denseTriangle != null) {
      return denseTriangle;
    }
    PackedMatrix matrix = toMatrix();
    boolean isCholeskyFactor =
        matrix.isLowerTriangular()
            && Arrays.stream(matrix.getDiagonal()).allMatch(entry -> entry > 0);
    return isCholeskyFactor
        ? TriangularMatrix.of(matrix)
        : Triangularization.computeLowerFactor(matrix);
  }
}
