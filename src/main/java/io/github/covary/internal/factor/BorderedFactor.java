package io.github.covary.internal.factor;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * The factor [R 0; C B] of [Σ Kᵀ; K S], where R is any factor of Σ and rows are appended one at a
 * time. It is immutable: an extension shares R and every full row panel of C and B.
 */
public final class BorderedFactor implements Operator {
  private final Factorization base;

  /** The rows of [K S], each up to its diagonal entry, which it excludes. */
  private final double[][] crossCovariances;

  private final double[] variances;

  /** −C, since the kernels only add. */
  private final PackedMatrix negatedCoupling;

  /** B. */
  private final TriangularMatrix corner;

  private BorderedFactor(
      Factorization base,
      double[][] crossCovariances,
      double[] variances,
      PackedMatrix negatedCoupling,
      TriangularMatrix corner) {
    this.base = base;
    this.crossCovariances = crossCovariances;
    this.variances = variances;
    this.negatedCoupling = negatedCoupling;
    this.corner = corner;
  }

  /** Returns R with no appended row. */
  public static BorderedFactor of(Factorization base) {
    return new BorderedFactor(
        base,
        new double[0][],
        new double[0],
        PackedMatrix.createZeros(0, base.getDimension()),
        new TriangularMatrix(PackedMatrix.createUnallocated(0, 0, true), new double[0]));
  }

  /**
   * Returns the factor with one more row. Takes ownership of {@code crossCovariance}.
   *
   * @param whitened the image of {@code crossCovariance} under {@link #whiten}
   * @param diagonalEntry √(variance − ‖whitened‖²), which must be positive
   */
  public BorderedFactor appendRow(
      double[] crossCovariance, double variance, double[] whitened, double diagonalEntry) {
    int n = base.getDimension();
    double[][] extended = Arrays.copyOf(crossCovariances, variances.length + 1);
    extended[variances.length] = crossCovariance;
    double[] cornerRow =
        Vectors.append(Arrays.copyOfRange(whitened, n, whitened.length), diagonalEntry);
    return new BorderedFactor(
        base,
        extended,
        Vectors.append(variances, variance),
        appendSharing(negatedCoupling, Vectors.scale(-1, Arrays.copyOf(whitened, n)), false),
        new TriangularMatrix(
            appendSharing(corner.getMatrix(), cornerRow, true),
            Vectors.append(corner.negatedReciprocals, -1 / diagonalEntry)));
  }

  /** Returns the matrix with one more row, and copies only the last row panel. */
  private static PackedMatrix appendSharing(PackedMatrix matrix, double[] row, boolean isLower) {
    PackedMatrix result = PackedMatrix.createUnallocated(matrix.rowCount + 1, row.length, isLower);
    System.arraycopy(matrix.rowPanels, 0, result.rowPanels, 0, matrix.rowPanels.length);
    int last = matrix.rowCount / TILE;
    result.rowPanels[last] =
        last < matrix.rowPanels.length
            ? Arrays.copyOf(matrix.rowPanels[last], row.length * TILE)
            : new double[row.length * TILE];
    result.setRow(matrix.rowCount, row);
    return result;
  }

  public int getDimension() {
    return base.getDimension() + variances.length;
  }

  @Override
  public OperatorCost getCost() {
    OperatorCost cost = base.getCost();
    double appendedFlops = variances.length * (2.0 * cost.length() + variances.length);
    return new OperatorCost(
        getDimension(),
        cost.flops() + appendedFlops,
        cost.isVectorizedPerPoint() && appendedFlops < cost.flops());
  }

  @Override
  public int getMaxPanelCount() {
    return getCost().getPanelWidth() == 1
        ? 1
        : Math.max(base.getMaxPanelCount(), PanelGroup.getMaxPanelCount(variances.length));
  }

  /** x ← W x, for a panel or a group, and a W with Wᵀ W the inverse of the bordered matrix. */
  public void whiten(double[] x, int width) {
    int n = base.getDimension();
    applyToRows(base::whitenUpToSign, base.getMaxPanelCount(), 0, n, x, width);
    if (variances.length == 0) {
      return;
    }
    int panelWidth = Math.min(width, TILE);
    for (int l = 0; l < width; l += TILE) {
      int offset = l * getDimension();
      negatedCoupling.addProduct(x, offset, x, offset + n * panelWidth, panelWidth);
    }
    applyToRows(
        (rows, offset, groupWidth) -> corner.apply(true, false, rows, offset, groupWidth),
        PanelGroup.getMaxPanelCount(variances.length),
        n,
        variances.length,
        x,
        width);
  }

  /** Maps some rows of each panel. A map that takes a group needs those rows without gaps. */
  private void applyToRows(
      PanelMap map, int maxPanelCount, int firstRow, int rowCount, double[] x, int width) {
    int n = getDimension();
    if (width <= TILE || (maxPanelCount > 1 && rowCount == n)) {
      map.apply(x, firstRow * width, width);
    } else if (maxPanelCount == 1) {
      for (int l = 0; l < width; l += TILE) {
        map.apply(x, l * n + firstRow * TILE, TILE);
      }
    } else {
      Workspace workspace = Workspace.getForCurrentThread();
      double[] group = workspace.acquire(rowCount * width);
      for (int l = 0; l < width; l += TILE) {
        System.arraycopy(x, l * n + firstRow * TILE, group, l * rowCount, rowCount * TILE);
      }
      map.apply(group, 0, width);
      for (int l = 0; l < width; l += TILE) {
        System.arraycopy(group, l * rowCount, x, l * n + firstRow * TILE, rowCount * TILE);
      }
      workspace.release();
    }
  }

  /** Returns W x. */
  public double[] whitenCopy(double[] x) {
    double[] whitened = copyOperand(x);
    whiten(whitened, 1);
    return whitened;
  }

  /** Returns the solution [Σ⁺ (b₁ − Kᵀ u); u] for the right-hand side [b₁; b₂]. */
  public double[] solveCopy(double[] b) {
    int n = base.getDimension();
    double[] solution = copyOperand(b);
    if (variances.length > 0) {
      whiten(solution, 1);
      corner.apply(true, true, solution, n, 1);
      System.arraycopy(b, 0, solution, 0, n);
      for (int j = 0; j < variances.length; j++) {
        Kernels.getVector()
            .axpy(-solution[n + j], crossCovariances[j], 0, solution, 0, solution, 0, n);
      }
    }
    base.solve(solution, 0, 1);
    return solution;
  }

  /**
   * Returns the diagonal of the inverse, to which the appended rows of W, B⁻¹ [−K Σ⁻¹ I], add their
   * squared column norms. Requires full rank.
   */
  public double[] computePrecisionDiagonal() {
    double[] diagonal = base.computePrecisionDiagonal();
    if (variances.length == 0) {
      return diagonal;
    }
    OperatorCost cornerCost = OperatorCost.ofTriangular(variances.length);
    PackedMatrix border = PackedMatrix.of(RowMajorView.of(crossCovariances, diagonal.length));
    double[] borderNorms =
        base.applyToRows(Factorization::solve, border)
            .transpose()
            .mapRows(corner::solveNegated, cornerCost.flops())
            .computeSquaredRowNorms();
    return Vectors.append(
        Vectors.add(diagonal, borderNorms),
        PanelLoop.computeSquaredColumnNorms(corner::solveNegated, cornerCost));
  }

  /** Returns the entries of the bordered matrix, given those of Σ, and of one further row. */
  public SymmetricMatrix createEntries(
      SymmetricMatrix baseEntries, double[] crossCovariance, double variance) {
    int n = base.getDimension();
    return SymmetricMatrix.of(
        getDimension() + 1,
        (i, j) -> {
          if (i < n) {
            return baseEntries.get(i, j);
          }
          if (i < getDimension()) {
            return i == j ? variances[i - n] : crossCovariances[i - n][j];
          }
          return i == j ? variance : crossCovariance[j];
        });
  }
}
