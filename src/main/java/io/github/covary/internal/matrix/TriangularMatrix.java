package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.LogProduct;

/**
 * A dense lower-triangular matrix, packed once for all the solves and products that use it. These
 * also take a {@link PanelGroup}, whose width is a multiple of TILE.
 */
public final class TriangularMatrix implements LowerTriangular {
  /**
   * The columns from the last multiple of this on go through the kernel that also handles the
   * diagonal. It fixes the order of a product's sums, and so the bits of every draw.
   */
  private static final int TRMM_BLOCK_SIZE = 64;

  /** A group's blocks have TRMM_BLOCK_SIZE rows, so that its product has a panel's bits. */
  private static final int PANELS_PER_BLOCK = TRMM_BLOCK_SIZE / TILE;

  public final PackedMatrix matrix;
  public final double[] negatedReciprocals;

  public TriangularMatrix(PackedMatrix matrix, double[] negatedReciprocals) {
    this.matrix = matrix;
    this.negatedReciprocals = negatedReciprocals;
  }

  /** Takes ownership of a lower matrix. */
  TriangularMatrix(PackedMatrix matrix) {
    this(matrix, new double[matrix.rowCount]);
    updateReciprocals();
  }

  /** Recomputes the cached reciprocals, after the builder has changed the diagonal. */
  public void updateReciprocals() {
    for (int i = 0; i < matrix.rowCount; i++) {
      negatedReciprocals[i] = -1 / getDiagonalEntry(i);
    }
  }

  public TriangularMatrix copy() {
    return new TriangularMatrix(matrix.copy(), negatedReciprocals.clone());
  }

  /** Copies square rows that hold only zeros above the diagonal. */
  public static TriangularMatrix of(RowMajorView source) {
    PackedMatrix matrix =
        PackedMatrix.createUnallocated(source.getRowCount(), source.getRowCount(), true);
    for (int s = 0; s < matrix.rowPanels.length; s++) {
      matrix.fillPanel(s, source);
    }
    return new TriangularMatrix(matrix);
  }

  /** Copies a matrix that holds only zeros above the diagonal; missing columns are zero. */
  public static TriangularMatrix of(PackedMatrix source) {
    return copyLeadingBlock(source, source.rowCount);
  }

  /** Copies the leading rows of a matrix that holds only zeros above the diagonal. */
  public static TriangularMatrix copyLeadingBlock(PackedMatrix source, int size) {
    PackedMatrix matrix = PackedMatrix.createLowerZeros(size);
    source.copyColumns(0, source.columnCount, matrix, 0);
    matrix.zeroPaddingRows();
    return new TriangularMatrix(matrix);
  }

  /** Reads the entries on and below the diagonal. */
  public static TriangularMatrix of(int size, SymmetricMatrix.EntryFunction entries) {
    PackedMatrix matrix = PackedMatrix.createLowerZeros(size);
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        matrix.set(i, j, entries.getEntry(i, j));
      }
    }
    return new TriangularMatrix(matrix);
  }

  public PackedMatrix getMatrix() {
    return matrix;
  }

  @Override
  public int getSize() {
    return matrix.rowCount;
  }

  @Override
  public double getDiagonalEntry(int index) {
    return matrix.get(index, index);
  }

  @Override
  public double computeGramLogDeterminant() {
    LogProduct product = new LogProduct();
    for (int s = 0; s < matrix.rowPanels.length; s++) {
      product.multiplyBy(
          matrix.rowPanels[s], s * TILE * TILE, TILE + 1, matrix.getPanelRowCount(s));
    }
    return 2 * product.computeLog();
  }

  /** Returns the entries on and below the diagonal, row by row. */
  public double[] copyLowerEntries() {
    return copyLowerEntries(matrix);
  }

  static double[] copyLowerEntries(PackedMatrix matrix) {
    double[] entries = new double[(int) ((long) matrix.rowCount * (matrix.rowCount + 1) / 2)];
    for (int i = 0, next = 0; i < matrix.rowCount; i++) {
      for (int j = 0; j <= i; j++) {
        entries[next++] = matrix.get(i, j);
      }
    }
    return entries;
  }

  /** Returns A L, for at most {@link Kernels#HALF_TILE} rows in each. */
  public PackedMatrix premultiplySmall(double[][] a) {
    PackedMatrix product = PackedMatrix.createZeros(a.length, getSize());
    Kernels.getSmallKalman().trmmRight(a, matrix.rowPanels[0], getSize(), product.rowPanels[0]);
    return product;
  }

  /**
   * Returns the first row that is not finite, or whose diagonal entry is within {@code tolerance}
   * of 0 relative to its largest entry, or −1.
   */
  public int findFirstSingularRow(double[] squaredRowNorms, double tolerance) {
    double maxRatio = 1 / tolerance;

    for (int i = 0; i < getSize(); i++) {
      double limit = Math.abs(getDiagonalEntry(i)) * maxRatio;
      // The row's norm decides, unless its square has overflowed or underflowed.
      if (squaredRowNorms[i] < limit * limit && squaredRowNorms[i] > Double.MIN_NORMAL) {
        continue;
      }
      boolean isValid =
          Double.isFinite(getDiagonalEntry(i)) && Double.isFinite(negatedReciprocals[i]);
      double[] rowPanel = matrix.getPanelForRow(i);
      for (int j = 0; j < i; j++) {
        isValid &= Math.abs(rowPanel[PackedMatrix.getIndexInPanel(i, j)]) < limit;
      }
      if (!isValid) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    if (width > TILE) {
      applyToGroup(false, false, PanelGroup.of(x, offset, getSize(), width));
      return;
    }
    for (int s = matrix.rowPanels.length - 1; s >= 0; s--) {
      int leadingColumnCount = (s * TILE) & -TRMM_BLOCK_SIZE;
      multiplyPanel(s, leadingColumnCount, x, offset, width);
      if (leadingColumnCount > 0) {
        PanelOperations.gemm(
            matrix.rowPanels[s],
            0,
            x,
            offset,
            leadingColumnCount,
            x,
            offset + s * TILE * width,
            matrix.getPanelRowCount(s),
            width);
      }
    }
  }

  /** Sets the rows of one row panel to its product with the columns from {@code first} on. */
  private void multiplyPanel(int s, int first, double[] x, int offset, int width) {
    PanelOperations.trmm(
        matrix.rowPanels[s],
        first * TILE,
        x,
        offset + first * width,
        s * TILE - first,
        matrix.getPanelRowCount(s),
        width);
  }

  /** Returns whether {@link #multiplyAndUnpack} has the summation order of {@link #multiply}. */
  public boolean canFuseProduct() {
    return getSize() <= TRMM_BLOCK_SIZE;
  }

  /** {@link #multiply} for one vector, if {@link #canFuseProduct}. */
  public void multiplyShortVector(double[] x) {
    for (int s = matrix.rowPanels.length - 1; s >= 0; s--) {
      Kernels.getTrmm()
          .trmvPanel(matrix.rowPanels[s], 0, x, 0, s * TILE, matrix.getPanelRowCount(s));
    }
  }

  /** Sets TILE rows, which lie in one array, to shift + L x. Overwrites the panel. */
  public void multiplyAndUnpack(double[] x, double[] shift, RowMajorView out, int first) {
    Kernels.getTrmm()
        .trmmUnpack(matrix.rowPanels, x, shift, out.getArray(first), out.getOffset(first));
  }

  /** Acquires a copy of the only row panel, padded to {@link Kernels#HALF_TILE} columns. */
  public double[] acquirePaddedPanel(Workspace workspace) {
    return PanelOperations.acquirePaddedCopy(
        workspace, matrix.rowPanels[0], getSize() * TILE, Kernels.HALF_TILE * TILE);
  }

  @Override
  public void multiplyTransposed(double[] x, int offset, int width) {
    if (width > TILE) {
      applyToGroup(false, true, PanelGroup.of(x, offset, getSize(), width));
      return;
    }
    for (int s = 0; s < matrix.rowPanels.length; s++) {
      multiplyTransposedPanel(s, 0, x, offset, width);
    }
  }

  /** Adds one row panel's terms of Lᵀ x to the rows from {@code first} on. */
  private void multiplyTransposedPanel(int s, int first, double[] x, int offset, int width) {
    double[] rowPanel = matrix.rowPanels[s];
    int rowCount = matrix.getPanelRowCount(s);
    int panelOffset = offset + s * TILE * width;
    if (PanelOperations.countLeadingZeros(x, panelOffset, rowCount * width) == rowCount * width) {
      return;
    }
    PanelOperations.gemmTransposed(
        rowPanel,
        first * TILE,
        x,
        panelOffset,
        rowCount,
        x,
        offset + first * width,
        s * TILE - first,
        width);
    PanelOperations.trmmTransposed(rowPanel, s * TILE * TILE, x, panelOffset, rowCount, width);
  }

  @Override
  public void solveNegated(double[] x, int offset, int width) {
    if (width > TILE) {
      applyToGroup(true, false, PanelGroup.of(x, offset, getSize(), width));
      return;
    }
    int zeroPanelCount =
        getSize() > TRMM_BLOCK_SIZE
            ? PanelOperations.countLeadingZeros(x, offset, getSize() * width) / (TILE * width)
            : 0;
    for (int s = zeroPanelCount; s < matrix.rowPanels.length; s++) {
      solvePanel(s, zeroPanelCount * TILE, x, offset, width);
    }
  }

  /** Solves the rows of one row panel. The columns before {@code first} have been accumulated. */
  public void solvePanel(int s, int first, double[] x, int offset, int width) {
    double[] rowPanel = matrix.rowPanels[s];
    PanelOperations.trsm(
        rowPanel,
        first * TILE,
        negatedReciprocals,
        s * TILE,
        x,
        offset + first * width,
        s * TILE - first,
        matrix.getPanelRowCount(s),
        width);
  }

  /** Returns ‖L⁻¹ (x − shift)‖², with the bits that the point would get in a panel. */
  public double computeSquaredDistance(double[] x, int offset, double[] shift) {
    int n = shift.length;
    CostModel.recordFlops(OperatorCost.ofTriangular(n).getSingleVectorFlops());
    if (n > ScalarBlas.MAX_UNROLLED_DIMENSION && n <= TILE) {
      return Kernels.getTrsv()
          .trsvSquaredNorm(matrix.rowPanels[0], negatedReciprocals, x, offset, shift);
    }
    Workspace workspace = Workspace.getForCurrentThread();
    // With padding rows, every row panel can fill the lanes.
    double[] z = workspace.acquire(matrix.rowPanels.length * TILE + Kernels.HALF_TILE);
    Kernels.getVector().axpy(-1, shift, 0, x, offset, z, 0, n);
    double sum = 0;
    for (int first = 0; first < n; first += TILE) {
      sum =
          Kernels.getTrsv()
              .trsvPanel(
                  matrix.getPanelForRow(first),
                  0,
                  negatedReciprocals,
                  first,
                  z,
                  0,
                  first,
                  Math.min(TILE, n - first),
                  sum);
    }
    workspace.release();
    return sum;
  }

  @Override
  public void solveTransposedNegated(double[] x, int offset, int width) {
    if (width > TILE) {
      applyToGroup(true, true, PanelGroup.of(x, offset, getSize(), width));
      return;
    }
    for (int s = matrix.rowPanels.length - 1; s >= 0; s--) {
      solveTransposedPanel(s, 0, x, offset, width);
    }
  }

  /**
   * Sets the rows of a panel from {@code first} on, a multiple of TILE, to those of (L Lᵀ)⁻¹ x, for
   * an x that is zero before them. Only the trailing block of L takes part.
   */
  public void solveTrailingGram(int first, double[] x, int width) {
    for (int s = first / TILE; s < matrix.rowPanels.length; s++) {
      solvePanel(s, first, x, 0, width);
    }
    for (int s = matrix.rowPanels.length - 1; s >= first / TILE; s--) {
      solveTransposedPanel(s, first, x, 0, width);
    }
  }

  /** Solves the rows of one row panel, and adds their terms to the rows from {@code first} on. */
  private void solveTransposedPanel(int s, int first, double[] x, int offset, int width) {
    double[] rowPanel = matrix.rowPanels[s];
    int rowCount = matrix.getPanelRowCount(s);
    int panelOffset = offset + s * TILE * width;
    PanelOperations.trsmTransposed(
        rowPanel, s * TILE * TILE, negatedReciprocals, s * TILE, x, panelOffset, rowCount, width);
    PanelOperations.gemmTransposed(
        rowPanel,
        first * TILE,
        x,
        panelOffset,
        rowCount,
        x,
        offset + first * width,
        s * TILE - first,
        width);
  }

  /** Computes −L⁻¹ x, −L⁻ᵀ x, L x or Lᵀ x, a block of rows of L at a time. */
  private void applyToGroup(boolean isInverse, boolean isTransposed, PanelGroup group) {
    boolean isAscending = isInverse != isTransposed;
    int blockCount = Math.ceilDiv(matrix.rowPanels.length, PANELS_PER_BLOCK);
    for (int i = 0; i < blockCount; i++) {
      int from = (isAscending ? i : blockCount - 1 - i) * PANELS_PER_BLOCK;
      int to = Math.min(matrix.rowPanels.length, from + PANELS_PER_BLOCK);
      if (!isAscending) {
        applyDiagonalBlock(isInverse, isTransposed, group, from, to);
      }
      if (isTransposed) {
        group.addTransposedProduct(matrix, from, to, !isAscending);
      } else {
        group.addLeadingProduct(matrix, from, to);
      }
      if (isAscending) {
        applyDiagonalBlock(isInverse, isTransposed, group, from, to);
      }
    }
  }

  private void applyDiagonalBlock(
      boolean isInverse, boolean isTransposed, PanelGroup group, int from, int to) {
    for (int p = 0; p < group.panelCount(); p++) {
      int offset = group.getOffset(p);
      for (int ascending = from, descending = to - 1; ascending < to; ascending++, descending--) {
        if (isInverse && isTransposed) {
          solveTransposedPanel(descending, from * TILE, group.x(), offset, TILE);
        } else if (isInverse) {
          solvePanel(ascending, from * TILE, group.x(), offset, TILE);
        } else if (isTransposed) {
          multiplyTransposedPanel(ascending, from * TILE, group.x(), offset, TILE);
        } else {
          multiplyPanel(descending, from * TILE, group.x(), offset, TILE);
        }
      }
    }
  }

  /** Returns whether every diagonal entry and its reciprocal are finite. */
  public boolean isInvertible() {
    return Vectors.findFirstNonFinite(negatedReciprocals) < 0
        && Vectors.findFirstNonFinite(matrix.getDiagonal()) < 0;
  }

  /** Returns the largest magnitude on the diagonal over the smallest. */
  public double computeDiagonalRatio() {
    return Vectors.computeMagnitudeRatio(negatedReciprocals);
  }
}
