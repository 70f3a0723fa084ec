package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * A matrix stored as row panels of TILE rows, each column-major and padded with zero rows. A lower
 * matrix stores no tile above the diagonal. Each row panel is a separate array, so the thread that
 * fills it can allocate it. Only the code that builds a matrix mutates it.
 */
public final class PackedMatrix {

  public final int rowCount;
  public final int columnCount;
  final boolean isLower;
  public final double[][] rowPanels;

  private PackedMatrix(int rowCount, int columnCount, boolean isLower) {
    this.rowCount = rowCount;
    this.columnCount = columnCount;
    this.isLower = isLower;
    int count = (rowCount + TILE - 1) >>> 4;
    AllocationLimits.requireArrayLength(
        (long) columnCount * TILE, rowCount, columnCount, AllocationLimits.KEEP_STRUCTURE_ADVICE);
    AllocationLimits.requireHeapCapacity(
        (long) count * columnCount * (isLower ? TILE / 2 : TILE),
        rowCount,
        columnCount,
        AllocationLimits.KEEP_STRUCTURE_ADVICE);
    this.rowPanels = new double[count][];
  }

  /** Returns a matrix whose row panels the caller must allocate. */
  public static PackedMatrix createUnallocated(int rowCount, int columnCount, boolean isLower) {
    return new PackedMatrix(rowCount, columnCount, isLower);
  }

  public static PackedMatrix createZeros(int rowCount, int columnCount) {
    return new PackedMatrix(rowCount, columnCount, false).allocatePanels();
  }

  static PackedMatrix createLowerZeros(int size) {
    return new PackedMatrix(size, size, true).allocatePanels();
  }

  private PackedMatrix allocatePanels() {
    for (int s = 0; s < rowPanels.length; s++) {
      rowPanels[s] = new double[getPanelColumnCount(s) * TILE];
    }
    return this;
  }

  public static PackedMatrix createDiagonal(double[] entries) {
    PackedMatrix result = createLowerZeros(entries.length);
    for (int i = 0; i < entries.length; i++) {
      result.set(i, i, entries[i]);
    }
    return result;
  }

  public static PackedMatrix createIdentity(int size) {
    return createSelectionMatrix(Vectors.createRange(0, size), size);
  }

  /** Returns the rows of the identity at {@code indices}. */
  public static PackedMatrix createSelectionMatrix(int[] indices, int columnCount) {
    PackedMatrix result = createZeros(indices.length, columnCount);
    for (int i = 0; i < indices.length; i++) {
      result.set(i, indices[i], 1);
    }
    return result;
  }

  public static PackedMatrix of(RowMajorView source) {
    PackedMatrix result = createUnallocated(source.getRowCount(), source.getRowLength(), false);
    if (result.rowPanels.length == 1) {
      result.fillPanel(0, source);
      return result;
    }
    Parallel.run(
        result.rowPanels.length,
        CostModel.PACKED_ENTRY * result.rowCount * result.columnCount,
        (from, to) -> {
          for (int s = from; s < to; s++) {
            result.fillPanel(s, source);
          }
        });
    return result;
  }

  void fillPanel(int panelIndex, RowMajorView source) {
    rowPanels[panelIndex] = new double[getPanelColumnCount(panelIndex) * TILE];
    source.packPanel(
        panelIndex * TILE,
        getPanelRowCount(panelIndex),
        getPanelColumnCount(panelIndex),
        rowPanels[panelIndex],
        0);
  }

  /** Returns the horizontal concatenation of matrices with equal row counts. */
  public static PackedMatrix concatenateColumns(PackedMatrix... parts) {
    PackedMatrix result = createZeros(parts[0].rowCount, countColumns(parts));
    int first = 0;
    for (PackedMatrix part : parts) {
      part.copyColumns(0, part.columnCount, result, first);
      first += part.columnCount;
    }
    return result;
  }

  public int getRowCount() {
    return rowCount;
  }

  public int getColumnCount() {
    return columnCount;
  }

  public int getPanelRowCount(int panelIndex) {
    return Math.min(TILE, rowCount - panelIndex * TILE);
  }

  /** How many columns a row panel stores. */
  public int getPanelColumnCount(int panelIndex) {
    return isLower ? Math.min(columnCount, (panelIndex + 1) * TILE) : columnCount;
  }

  public double[] getPanelForRow(int row) {
    return rowPanels[row >>> 4];
  }

  /** Returns the index of an entry within its row panel. */
  public static int getIndexInPanel(int row, int column) {
    return column * TILE + (row & (TILE - 1));
  }

  public double get(int row, int column) {
    return isLower && column > row ? 0 : getPanelForRow(row)[getIndexInPanel(row, column)];
  }

  public void set(int row, int column, double value) {
    getPanelForRow(row)[getIndexInPanel(row, column)] = value;
  }

  public double[] getRow(int row) {
    double[] result = new double[columnCount];
    for (int j = 0; j < columnCount; j++) {
      result[j] = get(row, j);
    }
    return result;
  }

  public void setRow(int row, double[] entries) {
    for (int j = 0; j < entries.length; j++) {
      set(row, j, entries[j]);
    }
  }

  /** Sets a column to (source − shift − offset) scale. */
  public void setCenteredColumn(
      int column,
      double[] source,
      int offset,
      double[] shift,
      double[] residualShift,
      double scale) {
    for (int s = 0; s < rowPanels.length; s++) {
      double[] rowPanel = rowPanels[s];
      int target = (column - s) * TILE;
      for (int i = s * TILE, end = i + getPanelRowCount(s); i < end; i++) {
        rowPanel[target + i] = (source[offset + i] - shift[i] - residualShift[i]) * scale;
      }
    }
  }

  public double[] getDiagonal() {
    double[] result = new double[rowCount];
    for (int s = 0; s < rowPanels.length; s++) {
      copyDiagonal(s, result);
    }
    return result;
  }

  /** Writes one row panel's part of the diagonal. */
  public void copyDiagonal(int s, double[] diagonal) {
    double[] rowPanel = rowPanels[s];
    for (int i = s * TILE, offset = i * TILE, end = offset + getPanelRowCount(s) * (TILE + 1);
        offset != end;
        offset += TILE + 1) {
      diagonal[i++] = rowPanel[offset];
    }
  }

  /** Writes the stored entries into rows that start as zeros. */
  private void copyTo(RowMajorView out) {
    for (int s = 0; s < rowPanels.length; s++) {
      out.unpackPanel(rowPanels[s], 0, s * TILE, getPanelRowCount(s), getPanelColumnCount(s));
    }
  }

  public double[][] toRows() {
    double[][] result = new double[rowCount][columnCount];
    copyTo(RowMajorView.of(result, columnCount));
    return result;
  }

  public double[] toRowMajor() {
    double[] result =
        new double
            [AllocationLimits.requireArrayLength(
                (long) rowCount * columnCount,
                rowCount,
                columnCount,
                AllocationLimits.KEEP_STRUCTURE_ADVICE)];
    copyTo(RowMajorView.of(result, 0, rowCount, columnCount));
    return result;
  }

  public PackedMatrix copy() {
    PackedMatrix result = createUnallocated(rowCount, columnCount, isLower);
    for (int s = 0; s < rowPanels.length; s++) {
      result.rowPanels[s] = rowPanels[s].clone();
    }
    return result;
  }

  /** Returns a copy, of the same shape, with every entry scaled. */
  public PackedMatrix scaleCopy(double factor) {
    PackedMatrix result = createUnallocated(rowCount, columnCount, isLower);
    for (int s = 0; s < rowPanels.length; s++) {
      result.rowPanels[s] = Vectors.scale(factor, rowPanels[s]);
    }
    if (!Double.isFinite(factor)) {
      result.zeroPaddingRows();
    }
    return result;
  }

  /** this += factor other, for matrices of the same shape. */
  public void addScaled(double factor, PackedMatrix other) {
    for (int s = 0; s < rowPanels.length; s++) {
      Kernels.getVector()
          .axpy(
              factor,
              other.rowPanels[s],
              0,
              rowPanels[s],
              0,
              rowPanels[s],
              0,
              getPanelColumnCount(s) * TILE);
    }
  }

  void zeroPaddingRows() {
    for (int row = rowCount; row < rowPanels.length * TILE; row++) {
      for (int j = 0; j < columnCount; j++) {
        set(row, j, 0);
      }
    }
  }

  /** Multiplies row i by scales[i], in place. Returns this matrix. */
  public PackedMatrix scaleRows(double[] scales) {
    for (int s = 0; s < rowPanels.length; s++) {
      scalePanel(s, scales, rowPanels[s]);
    }
    return this;
  }

  /** Sets {@code out} to one row panel, with row i multiplied by scales[i]. */
  public void scalePanel(int panelIndex, double[] scales, double[] out) {
    int first = panelIndex * TILE;
    boolean isFullPanel = getPanelRowCount(panelIndex) == TILE;
    double[] laneScales = isFullPanel ? scales : Arrays.copyOfRange(scales, first, first + TILE);
    Kernels.getVector()
        .scaleLanes(
            laneScales,
            isFullPanel ? first : 0,
            rowPanels[panelIndex],
            out,
            getPanelColumnCount(panelIndex));
  }

  /** Returns the first columns of a rectangular matrix, in the same storage. */
  public PackedMatrix viewLeadingColumns(int count) {
    PackedMatrix view = createUnallocated(rowCount, count, false);
    System.arraycopy(rowPanels, 0, view.rowPanels, 0, rowPanels.length);
    return view;
  }

  /** Returns a rectangular copy with one more row at the bottom. */
  public PackedMatrix appendRow(double[] entries) {
    PackedMatrix result = createZeros(rowCount + 1, columnCount);
    copyColumns(0, columnCount, result, 0);
    result.setRow(rowCount, entries);
    return result;
  }

  /** Returns whether every entry above the diagonal is zero. */
  public boolean isLowerTriangular() {
    for (int i = 0; i < rowCount; i++) {
      for (int j = i + 1; j < getPanelColumnCount(i >>> 4); j++) {
        if (get(i, j) != 0) {
          return false;
        }
      }
    }
    return true;
  }

  public PackedMatrix squareElements() {
    PackedMatrix result = createUnallocated(rowCount, columnCount, isLower);
    for (int s = 0; s < rowPanels.length; s++) {
      result.rowPanels[s] = Vectors.multiplyElements(rowPanels[s], rowPanels[s]);
    }
    return result;
  }

  public PackedMatrix absElements() {
    PackedMatrix result = copy();
    for (double[] rowPanel : result.rowPanels) {
      for (int i = 0; i < rowPanel.length; i++) {
        rowPanel[i] = Math.abs(rowPanel[i]);
      }
    }
    return result;
  }

  /** Returns a rectangular copy of some columns; any past the last are zero. */
  public PackedMatrix copyColumnRange(int from, int to) {
    PackedMatrix result = createZeros(rowCount, to - from);
    copyColumns(from, to, result, 0);
    return result;
  }

  void copyColumns(int from, int to, PackedMatrix out, int outFirstColumn) {
    for (int s = 0; s < Math.min(rowPanels.length, out.rowPanels.length); s++) {
      int count =
          Math.min(
              Math.min(to, getPanelColumnCount(s)) - from,
              out.getPanelColumnCount(s) - outFirstColumn);
      if (count > 0) {
        System.arraycopy(
            rowPanels[s], from * TILE, out.rowPanels[s], outFirstColumn * TILE, count * TILE);
      }
    }
  }

  /** Returns a rectangular copy of some rows. */
  public PackedMatrix selectRows(int[] indices) {
    return selectSubmatrix(indices, 0, columnCount);
  }

  /** Returns a rectangular copy of some rows, in columns {@code from} up to {@code to}. */
  public PackedMatrix selectSubmatrix(int[] indices, int from, int to) {
    PackedMatrix result = createZeros(indices.length, to - from);
    for (int i = 0; i < indices.length; ) {
      double[] source = getPanelForRow(indices[i]);
      double[] target = result.getPanelForRow(i);
      int count = Math.min(to, getPanelColumnCount(indices[i] >>> 4)) - from;
      if (count > 0 && startsFullPanel(indices, i)) {
        System.arraycopy(source, from * TILE, target, 0, count * TILE);
        i += TILE;
      } else {
        for (int j = 0; j < count; j++) {
          target[getIndexInPanel(i, j)] = source[getIndexInPanel(indices[i], from + j)];
        }
        i++;
      }
    }
    return result;
  }

  private static boolean startsFullPanel(int[] indices, int first) {
    boolean isFullPanel =
        first % TILE == 0 && indices[first] % TILE == 0 && first + TILE <= indices.length;
    for (int l = 1; isFullPanel && l < TILE; l++) {
      isFullPanel = indices[first + l] == indices[first] + l;
    }
    return isFullPanel;
  }

  public PackedMatrix transpose() {
    PackedMatrix result = createZeros(columnCount, rowCount);
    for (int s = 0; s < rowPanels.length; s++) {
      for (int t = 0; t * TILE < getPanelColumnCount(s); t++) {
        transposeTile(s, t, result.rowPanels[t], s * TILE * TILE);
      }
    }
    return result;
  }

  /** Copies the columns of one column of tiles into a panel. */
  public void copyColumnPanel(int tile, double[] panel) {
    for (int s = 0; s < rowPanels.length; s++) {
      transposeTile(s, tile, panel, s * TILE * TILE);
    }
  }

  /** Copies a tile into a panel whose vectors are the tile's columns. */
  public void transposeTile(int panelIndex, int tile, double[] panel, int panelOffset) {
    int count = Math.min(TILE, getPanelColumnCount(panelIndex) - tile * TILE);
    RowMajorView.of(rowPanels[panelIndex], tile * TILE * TILE, count, TILE)
        .packPanel(0, count, getPanelRowCount(panelIndex), panel, panelOffset);
  }

  /** Returns the squared norm of each row. */
  public double[] computeSquaredRowNorms() {
    if (rowCount <= Kernels.HALF_TILE) {
      double[] squaredNorms = new double[rowCount];
      for (int i = 0; i < rowCount; i++) {
        squaredNorms[i] =
            ScalarBlas.dot(
                0, rowPanels[0], i, TILE, rowPanels[0], i, TILE, isLower ? i + 1 : columnCount);
      }
      return squaredNorms;
    }
    double[] squaredNorms = new double[rowPanels.length * TILE];
    for (int s = 0; s < rowPanels.length; s++) {
      Kernels.getVector()
          .sumSquares(rowPanels[s], 0, getPanelColumnCount(s), squaredNorms, s * TILE);
    }
    return Arrays.copyOf(squaredNorms, rowCount);
  }

  public double computeRowDotProduct(int firstRow, int secondRow) {
    double[] a = getPanelForRow(firstRow);
    double[] b = getPanelForRow(secondRow);
    double sum = 0;
    for (int k = 0, depth = getPanelColumnCount(Math.min(firstRow, secondRow) >>> 4);
        k < depth;
        k++) {
      sum = fma(a[getIndexInPanel(firstRow, k)], b[getIndexInPanel(secondRow, k)], sum);
    }
    return sum;
  }

  /** Applies a map, in place, to each row of a rectangular matrix. Returns this matrix. */
  public PackedMatrix mapRows(PanelMap map, double flopsPerRow) {
    if (rowPanels.length == 1) {
      CostModel.recordFlops(flopsPerRow * TILE);
      map.apply(rowPanels[0], 0, TILE);
      return this;
    }
    Parallel.run(
        rowPanels.length,
        flopsPerRow * rowPanels.length * TILE,
        (long) Double.BYTES * TILE * columnCount,
        (from, to) -> {
          for (int s = from; s < to; s++) {
            map.apply(rowPanels[s], 0, TILE);
          }
        });
    return this;
  }

  /** out += M x, for panels. */
  public void addProduct(double[] x, int offset, double[] out, int outOffset, int width) {
    for (int s = 0; s < rowPanels.length; s++) {
      PanelOperations.gemm(
          rowPanels[s],
          0,
          x,
          offset,
          getPanelColumnCount(s),
          out,
          outOffset + s * TILE * width,
          getPanelRowCount(s),
          width);
    }
  }

  /** out += Mᵀ x, for panels. */
  public void addTransposedProduct(double[] x, int offset, double[] out, int outOffset, int width) {
    addTransposedProduct(0, rowPanels.length, x, offset, out, outOffset, width);
  }

  /** Adds the terms of Mᵀ x from a range of row panels. */
  public void addTransposedProduct(
      int from, int to, double[] x, int offset, double[] out, int outOffset, int width) {
    for (int s = from; s < to; s++) {
      PanelOperations.gemmTransposed(
          rowPanels[s],
          0,
          x,
          offset + s * TILE * width,
          getPanelRowCount(s),
          out,
          outOffset,
          getPanelColumnCount(s),
          width);
    }
  }

  /** out += factor M Mᵀ x, for panels. */
  public void addGramProduct(double factor, double[] x, int offset, double[] out, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] innerProduct = PanelOperations.acquireZeros(workspace, columnCount * width);
    addTransposedProduct(x, offset, innerProduct, 0, width);
    Kernels.getVector().scal(factor, innerProduct, 0, innerProduct, 0, columnCount * width);
    addProduct(innerProduct, 0, out, 0, width);
    workspace.release();
  }

  /** x ← M x or Mᵀ x, in a panel of {@code length} rows whose padding ones become zero. */
  public void multiply(boolean isTransposed, int length, double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = PanelOperations.acquireZeros(workspace, length * width);
    if (isTransposed) {
      addTransposedProduct(x, offset, product, 0, width);
    } else {
      addProduct(x, offset, product, 0, width);
    }
    System.arraycopy(product, 0, x, offset, length * width);
    workspace.release();
  }

  /** Returns M x. */
  public double[] multiplyVector(double[] x) {
    double[] product = new double[rowCount];
    addProduct(x, 0, product, 0, 1);
    return product;
  }

  /** Returns this matrix times {@code right}. */
  public PackedMatrix multiplyMatrix(PackedMatrix right) {
    int length = Math.max(columnCount, right.columnCount);
    return copyColumnRange(0, length)
        .mapRows(
            (x, offset, width) -> right.multiply(true, length, x, offset, width),
            2.0 * columnCount * right.columnCount)
        .copyColumnRange(0, right.columnCount);
  }

  /** Returns a row-major copy. */
  public RowMajorView toRowView() {
    return RowMajorView.of(toRowMajor(), 0, rowCount, columnCount);
  }

  public static int countColumns(PackedMatrix... parts) {
    int count = 0;
    for (PackedMatrix part : parts) {
      count += part.columnCount;
    }
    return count;
  }

  /** Returns the squared row norms of a horizontal concatenation. */
  public static double[] computeSquaredRowNorms(PackedMatrix... parts) {
    double[] sum = parts[0].computeSquaredRowNorms();
    for (int i = 1; i < parts.length; i++) {
      sum = Vectors.add(sum, parts[i].computeSquaredRowNorms());
    }
    return sum;
  }
}
