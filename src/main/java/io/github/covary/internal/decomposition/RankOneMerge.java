package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The merge of divide and conquer. In the eigenvectors of a tridiagonal matrix's two halves, the
 * matrix is D + ρ z zᵀ. Columns with a negligible z are deflated, and the others are multiplied by
 * the eigenvectors of the secular equation.
 */
final class RankOneMerge {
  /** Deflation may change an entry by this much of the matrix's scale. */
  private static final double DEFLATION_TOLERANCE = 2 * Tolerances.EPSILON;

  // The halves in which a column has nonzero rows. The numbers order the columns for the product.
  private static final int TOP = 0;
  private static final int BOTH = 1;
  private static final int BOTTOM = 2;

  /** Moves the weight of column {@code deflated} into column {@code kept}. */
  private record Rotation(int deflated, int kept, double cos, double sin) {}

  private final PackedMatrix top;
  private final PackedMatrix bottom;
  private final int size;

  /** D and ρ are divided by this power of two, so that no square overflows or underflows. */
  private final double scale;

  private final double[] values;
  private final double[] z;
  private final double rho;
  private final int[] halves;
  private final List<Rotation> rotations = new ArrayList<>();

  /**
   * @param first the decomposition of the top half, of whole tiles, less |coupling| in its last
   *     entry
   * @param second that of the bottom half, less |coupling| in its first entry
   * @param coupling the subdiagonal entry between them
   */
  RankOneMerge(
      SymmetricEigendecomposition first, SymmetricEigendecomposition second, double coupling) {
    top = first.eigenvectors();
    bottom = second.eigenvectors();
    size = top.rowCount + bottom.rowCount;
    double[] unscaled = new double[size];
    z = new double[size];
    halves = new int[size];
    for (int k = 0; k < size; k++) {
      int column = k - top.rowCount;
      halves[k] = column < 0 ? TOP : BOTTOM;
      unscaled[k] = column < 0 ? first.eigenvalues()[k] : second.eigenvalues()[column];
      z[k] =
          Math.sqrt(0.5)
              * (column < 0
                  ? top.get(top.rowCount - 1, k)
                  : Math.copySign(1, coupling) * bottom.get(0, column));
    }
    double max = Math.max(Vectors.findMax(Vectors.absElements(unscaled)), 2 * Math.abs(coupling));
    scale = Math.scalb(1.0, Math.getExponent(max));
    values = Vectors.scale(1 / scale, unscaled);
    rho = 2 * Math.abs(coupling) / scale;
  }

  SymmetricEigendecomposition mergeHalves() {
    int[] kept = deflateColumns();
    int[] deflated = Vectors.computeComplement(kept, size);
    SecularEquation equation =
        new SecularEquation(
            Vectors.gatherAtIndices(values, kept), Vectors.gatherAtIndices(z, kept), rho);
    double[] eigenvalues = new double[size];
    Arrays.setAll(
        eigenvalues,
        k -> scale * (k < kept.length ? equation.getRoot(k) : values[deflated[k - kept.length]]));
    return new SymmetricEigendecomposition(
        eigenvalues, computeEigenvectors(equation, kept, deflated));
  }

  /** Returns the columns that remain, in ascending order of their values. */
  private int[] deflateColumns() {
    int[] kept = new int[size];
    int count = 0;
    for (int column : SymmetricEigendecomposition.sortDescending(Vectors.scale(-1, values))) {
      if (rho * Math.abs(z[column]) > DEFLATION_TOLERANCE) {
        if (count > 0 && tryRotate(kept[count - 1], column)) {
          count--;
        }
        kept[count++] = column;
      }
    }
    return Arrays.copyOf(kept, count);
  }

  /** Zeros z[previous] by a rotation, if the entry that this adds to D is negligible. */
  private boolean tryRotate(int previous, int column) {
    double norm = Norms.hypot(z[previous], z[column]);
    double cos = z[column] / norm;
    double sin = z[previous] / norm;
    double gap = values[column] - values[previous];
    if (Math.abs(gap * cos * sin) > DEFLATION_TOLERANCE) {
      return false;
    }
    rotations.add(new Rotation(previous, column, cos, sin));
    z[column] = norm;
    values[previous] += sin * sin * gap;
    values[column] -= sin * sin * gap;
    halves[column] = halves[column] == halves[previous] ? halves[column] : BOTH;
    return true;
  }

  private PackedMatrix computeEigenvectors(SecularEquation equation, int[] kept, int[] deflated) {
    int[] topOnly = selectByHalf(kept, TOP);
    int[] shared = selectByHalf(kept, BOTH);
    int[] bottomOnly = selectByHalf(kept, BOTTOM);
    int[] topPoles = Vectors.concatenate(topOnly, shared);
    int[] topColumns = Arrays.stream(topPoles).map(k -> kept[k]).toArray();
    int[] bottomColumns =
        Arrays.stream(Vectors.concatenate(shared, bottomOnly)).map(k -> kept[k]).toArray();

    PackedMatrix result = PackedMatrix.createUnallocated(size, size, false);
    double[][] operands = new double[result.rowPanels.length][];
    Parallel.run(
        operands.length,
        CostModel.PACKED_ENTRY * size * size,
        (from, to) -> {
          for (int s = from; s < to; s++) {
            int[] columns = s < top.rowPanels.length ? topColumns : bottomColumns;
            operands[s] = new double[columns.length * TILE];
            result.rowPanels[s] = new double[size * TILE];
            splitPanel(s, columns, operands[s], deflated, result.rowPanels[s]);
          }
        });

    int[] order = Vectors.concatenate(topPoles, bottomOnly);
    Parallel.run(
        Math.ceilDiv(kept.length, TILE),
        (size + CostModel.DIVISION) * kept.length * kept.length,
        (from, to) -> {
          Workspace workspace = Workspace.getForCurrentThread();
          double[] vectors = workspace.acquire(kept.length * TILE);
          for (int first = from * TILE; first < to * TILE; first += TILE) {
            int count = Math.min(TILE, kept.length - first);
            equation.computeEigenvectors(first, count, order, vectors);
            for (int s = 0; s < operands.length; s++) {
              Kernels.getGemm()
                  .gemmTile(
                      vectors,
                      s < top.rowPanels.length ? 0 : topOnly.length * TILE,
                      operands[s],
                      0,
                      operands[s].length / TILE,
                      result.rowPanels[s],
                      first * TILE,
                      count,
                      TILE,
                      1);
            }
          }
          workspace.release();
        });
    return result;
  }

  private int[] selectByHalf(int[] kept, int half) {
    return IntStream.range(0, kept.length).filter(k -> halves[kept[k]] == half).toArray();
  }

  /**
   * Rotates one row panel of the halves' eigenvectors. Copies {@code columns} to {@code operand},
   * and the deflated ones to the end of {@code out}.
   */
  private void splitPanel(int s, int[] columns, double[] operand, int[] deflated, double[] out) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = PanelOperations.acquireZeros(workspace, size * TILE);
    boolean isTop = s < top.rowPanels.length;
    double[] source = isTop ? top.rowPanels[s] : bottom.rowPanels[s - top.rowPanels.length];
    System.arraycopy(source, 0, panel, isTop ? 0 : top.rowCount * TILE, source.length);
    for (Rotation rotation : rotations) {
      for (int l = 0; l < TILE; l++) {
        double x = panel[rotation.deflated * TILE + l];
        double y = panel[rotation.kept * TILE + l];
        panel[rotation.deflated * TILE + l] = rotation.cos * x - rotation.sin * y;
        panel[rotation.kept * TILE + l] = rotation.sin * x + rotation.cos * y;
      }
    }
    PanelOperations.gatherRows(panel, 0, columns, operand, TILE);
    for (int k = 0; k < deflated.length; k++) {
      System.arraycopy(panel, deflated[k] * TILE, out, (size - deflated.length + k) * TILE, TILE);
    }
    workspace.release();
  }
}
