package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Marginals of nested structures. Where the entries would round away small eigenvalues, the factor
 * is assembled from the marginals of the parts, so its cost does not depend on the full dimension.
 */
final class StructuredMarginals {
  /**
   * Up to this size a well-conditioned grid is dense, which keeps the Cholesky factor as its
   * factor.
   */
  private static final int MAX_DENSE_GRID = 256;

  /** Columns of a wide factor that are triangularized at a time, unless it has more rows. */
  private static final int MIN_CHUNK_COLUMNS = 64;

  private StructuredMarginals() {}

  static CovarianceMatrix selectProductMarginal(KroneckerCovariance product, int[] indices) {
    return selectProductMarginal(product, product, 0, indices);
  }

  /** For {@code sum} = product + noise I. */
  static CovarianceMatrix selectProductMarginal(
      CovarianceMatrix sum, KroneckerCovariance product, double noise, int[] indices) {
    if (!sum.isCovarianceDefined()) {
      return DiagonalCovariance.createUndefined(indices.length);
    }
    int columnCount = product.getRight().getDimension();
    int[] rows = Arrays.stream(indices).map(index -> index / columnCount).toArray();
    int[] columns = Arrays.stream(indices).map(index -> index % columnCount).toArray();
    KroneckerCovariance grid =
        indices.length > MAX_DENSE_GRID ? selectGrid(product, rows, columns) : null;
    if (grid != null) {
      return addNoise(grid, noise);
    }
    CovarianceMatrix dense = selectEntries(sum, indices);
    if (isWellConditioned(dense)) {
      return dense;
    }
    grid = selectGrid(product, rows, columns);
    if (grid != null) {
      return addNoise(grid, noise);
    }
    DenseOperation.MARGINAL_OF_FACTORS.requireHeap(sum, indices.length);
    CovarianceMatrix fromFactors = multiplyFactors(product, rows, columns);
    return fromFactors != null
        ? addNoise(fromFactors, noise)
        : DenseCovariance.of(dense.toSymmetric());
  }

  /** For indices that alternate between blocks. */
  static CovarianceMatrix selectInterleavedMarginal(BlockDiagonalCovariance blocks, int[] indices) {
    if (!blocks.isCovarianceDefined()) {
      return DiagonalCovariance.createUndefined(indices.length);
    }
    CovarianceMatrix dense = selectEntries(blocks, indices);
    if (isWellConditioned(dense)) {
      return dense;
    }
    DenseOperation.MARGINAL_OF_FACTORS.requireHeap(blocks, indices.length);
    int[] sorted = sortDistinct(indices);
    CovarianceMatrix inOrder = blocks.selectMarginal(sorted);
    return inOrder.hasDensity()
        ? inOrder.selectMarginalFromFactor(findPositions(sorted, indices))
        : DenseCovariance.of(dense.toSymmetric());
  }

  static CovarianceMatrix selectEntries(CovarianceMatrix covariance, int[] indices) {
    DenseOperation.MARGINAL_OF_ENTRIES.requireHeap(covariance, indices.length);
    SymmetricMatrix entries =
        hasBandedPrecision(covariance)
            ? computeEntriesByProducts(covariance, indices)
            : SymmetricMatrix.of(
                indices.length, (i, j) -> covariance.getEntry(indices[i], indices[j]));
    return covariance.allowsSingular()
        ? DenseCovariance.ofSemidefinite(entries, 0)
        : DenseCovariance.of(entries);
  }

  /** Reading one entry of such a covariance would invert a whole precision matrix. */
  private static boolean hasBandedPrecision(CovarianceMatrix covariance) {
    return switch (covariance) {
      case BandedPrecisionCovariance _ -> true;
      case BlockDiagonalCovariance blocks ->
          blocks.getBlocks().stream().anyMatch(StructuredMarginals::hasBandedPrecision);
      case KroneckerCovariance product ->
          hasBandedPrecision(product.getLeft()) || hasBandedPrecision(product.getRight());
      case ShiftedKroneckerCovariance sum -> hasBandedPrecision(sum.getProduct());
      case SemidefiniteView view -> hasBandedPrecision(view.getInner());
      default -> false;
    };
  }

  /** Returns the submatrix at {@code indices}, from one product with a unit vector for each. */
  static SymmetricMatrix computeEntriesByProducts(CovarianceMatrix covariance, int[] indices) {
    SymmetricMatrix entries = SymmetricMatrix.createZeros(indices.length);
    new PanelLoop(indices.length, covariance.getCost()) {
      @Override
      protected void processPanel(
          int first, int vectorCount, double[] panel, int width, Workspace workspace) {
        Arrays.fill(panel, 0, covariance.getDimension() * width, 0);
        for (int l = 0; l < vectorCount; l++) {
          panel[indices[first + l] * width + l] = 1;
        }
        covariance.multiply(panel, 0, width);
        for (int j = 0; j < first + vectorCount; j++) {
          for (int l = Math.max(0, j - first); l < vectorCount; l++) {
            entries.set(first + l, j, panel[indices[j] * width + l]);
          }
        }
      }
    }.run();
    return entries;
  }

  static boolean isWellConditioned(CovarianceMatrix dense) {
    return Cholesky.factorize(dense.toSymmetric()).isWellConditioned();
  }

  private static CovarianceMatrix addNoise(CovarianceMatrix covariance, double noise) {
    return noise == 0
        ? covariance
        : covariance.plus(DiagonalCovariance.ofIsotropic(covariance.getDimension(), noise));
  }

  /** Null unless the indices pair some rows with the same columns each, in row-major order. */
  private static @Nullable KroneckerCovariance selectGrid(
      KroneckerCovariance product, int[] rows, int[] columns) {
    int width = (int) Arrays.stream(rows).takeWhile(row -> row == rows[0]).count();
    boolean isGrid = rows.length % width == 0;
    for (int i = width; isGrid && i < rows.length; i++) {
      isGrid = rows[i] == rows[i - i % width] && columns[i] == columns[i % width];
    }
    if (!isGrid) {
      return null;
    }
    int[] gridRows = IntStream.range(0, rows.length / width).map(i -> rows[i * width]).toArray();
    return KroneckerCovariance.of(
        product.getLeft().selectMarginal(gridRows),
        product.getRight().selectMarginal(Arrays.copyOf(columns, width)));
  }

  /**
   * Row i of the factor is the Kronecker product of one row of the factors of A and B. Null if the
   * smallest grid that holds the indices has no density.
   */
  private static @Nullable CovarianceMatrix multiplyFactors(
      KroneckerCovariance product, int[] rows, int[] columns) {
    int[] gridRows = sortDistinct(rows);
    int[] gridColumns = sortDistinct(columns);
    CovarianceMatrix left = product.getLeft().selectMarginal(gridRows);
    CovarianceMatrix right = product.getRight().selectMarginal(gridColumns);
    if (!left.hasDensity() && !right.hasDensity()) {
      left = left.scaleCopy(-1);
      right = right.scaleCopy(-1);
    }
    if (!left.hasDensity() || !right.hasDensity()) {
      return null;
    }
    int[] leftRows = findPositions(gridRows, rows);
    int[] rightRows = findPositions(gridColumns, columns);
    PackedMatrix root =
        multiplyRows(
            left.getFactorization().selectRows(leftRows),
            right.getFactorization().selectRows(rightRows));
    if (left.isPositiveDefinite() && right.isPositiveDefinite()) {
      return GramCovariance.ofPositiveDefinite(root);
    }
    RowErrors leftErrors =
        RowErrors.fromFactorization(left, left.getFactorization()).selectRows(leftRows);
    RowErrors rightErrors =
        RowErrors.fromFactorization(right, right.getFactorization()).selectRows(rightRows);
    return new RankDecision(leftErrors.multiplyRows(rightErrors), root).createCovariance(() -> 0);
  }

  /** Returns M with M Mᵀ = (A Aᵀ) ∘ (B Bᵀ), in memory that is quadratic in the number of rows. */
  private static PackedMatrix multiplyRows(PackedMatrix a, PackedMatrix b) {
    int rowCount = a.getRowCount();
    PackedMatrix chunk =
        PackedMatrix.createZeros(rowCount, rowCount + Math.max(MIN_CHUNK_COLUMNS, rowCount));
    int columnCount = 0;
    for (int j = 0; j < a.getColumnCount(); j++) {
      for (int k = 0; k < b.getColumnCount(); k++) {
        if (columnCount == chunk.getColumnCount()) {
          chunk = Triangularization.computeTrapezoidalFactor(chunk).copyColumnRange(0, columnCount);
          columnCount = rowCount;
        }
        boolean isZero = true;
        for (int i = 0; i < rowCount; i++) {
          double entry = a.get(i, j) * b.get(i, k);
          chunk.set(i, columnCount, entry);
          isZero &= entry == 0;
        }
        columnCount += isZero ? 0 : 1;
      }
    }
    chunk = chunk.copyColumnRange(0, columnCount);
    return columnCount > rowCount ? Triangularization.computeTrapezoidalFactor(chunk) : chunk;
  }

  private static int[] sortDistinct(int[] values) {
    return Arrays.stream(values).sorted().distinct().toArray();
  }

  private static int[] findPositions(int[] sorted, int[] values) {
    return Arrays.stream(values).map(value -> Arrays.binarySearch(sorted, value)).toArray();
  }
}
