package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.SymmetricProduct;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * A = Q T Qᵀ for a tridiagonal T, by Householder reflections, blocked as in LAPACK's dsytrd. Each
 * reflection adds v wᵀ + w vᵀ to A, and the updates of TILE reflections are applied together.
 */
final class Tridiagonalization {
  final double[] diagonal;

  /** Entry i lies between rows i and i + 1. */
  final double[] subdiagonal;

  private final int size;
  private final int[] order;
  private final ReflectorSequence reflectors;

  /** Eliminates the rows and columns of a matrix in {@code order}. */
  Tridiagonalization(SymmetricMatrix matrix, int[] order) {
    size = order.length;
    this.order = order;
    diagonal = new double[size];
    subdiagonal = new double[size];
    reflectors = new ReflectorSequence(size - 1, size, 1);
    new Reduction(matrix.selectSubmatrix(order)).eliminateColumns();
  }

  /** Replaces Z by Q Z, with its rows in the order of the original matrix. */
  void backTransform(PackedMatrix z) {
    Parallel.run(
        z.rowPanels.length,
        2.0 * size * size * size,
        (from, to) -> {
          for (int tile = from; tile < to; tile++) {
            backTransformColumns(z, tile);
          }
        });
  }

  private void backTransformColumns(PackedMatrix z, int tile) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(size * TILE);
    double[] permuted = workspace.acquire(size * TILE);
    z.copyColumnPanel(tile, panel);
    reflectors.multiply(panel);
    PanelOperations.scatterRows(panel, order, permuted, 0, TILE);
    RowMajorView rows = RowMajorView.of(permuted, 0, size, TILE);
    int columnCount = z.getPanelRowCount(tile);
    for (int s = 0; s < z.rowPanels.length; s++) {
      rows.packPanel(
          s * TILE, z.getPanelRowCount(s), columnCount, z.rowPanels[s], tile * TILE * TILE);
    }
    workspace.release();
    workspace.release();
  }

  /** The work arrays, which can be collected before the eigenvectors are allocated. */
  private final class Reduction {
    private final PackedMatrix a;
    private final SymmetricProduct product;

    // The pending update is left rightᵀ, with the columns v, w, v, w, … and w, v, w, v, ….
    private final PackedMatrix left;
    private final PackedMatrix right;

    private final HouseholderReflector reflector = new HouseholderReflector(size);
    private final double[] v;
    private final double[] w;
    private final double[] coefficients = new double[2 * TILE];

    /** Overwrites {@code matrix}. */
    Reduction(SymmetricMatrix matrix) {
      a = matrix.tiles;
      product = new SymmetricProduct(matrix);
      left = PackedMatrix.createZeros(size, 2 * Math.min(TILE, size));
      right = PackedMatrix.createZeros(size, left.columnCount);
      v = new double[a.rowPanels.length * TILE];
      w = new double[v.length];
    }

    void eliminateColumns() {
      for (int j = 0; j < size; j++) {
        loadColumn(j);
        diagonal[j] = w[j];
        if (j + 1 < size) {
          reflector.generateReflector(reflector.loadVector(w, j + 1));
          subdiagonal[j] = reflector.beta;
          reflectors.setReflector(j, reflector);
          appendUpdate(j);
          if ((j + 1) % TILE == 0) {
            applyPendingUpdate((j + 1) / TILE);
          }
        }
      }
    }

    /** Sets w to column j of the updated matrix. */
    private void loadColumn(int j) {
      int depth = 2 * (j % TILE);
      for (int s = j / TILE; s < a.rowPanels.length; s++) {
        System.arraycopy(a.rowPanels[s], j * TILE, w, s * TILE, TILE);
        Kernels.getGemm()
            .gemvPanel(
                right.getPanelForRow(j),
                j % TILE,
                TILE,
                left.rowPanels[s],
                0,
                depth,
                w,
                s * TILE,
                1,
                1);
      }
    }

    /** w = −τ A v + (τ² vᵀ A v / 2) v, where A includes the pending update. */
    private void appendUpdate(int j) {
      int firstPanel = j / TILE;
      int pendingCount = 2 * (j % TILE);
      v[j] = 0;
      System.arraycopy(reflector.v, j + 1, v, j + 1, size - j - 1);
      product.multiplyTrailing(firstPanel * TILE, v, w);
      Arrays.fill(coefficients, 0);
      for (int s = firstPanel; s < a.rowPanels.length; s++) {
        PanelOperations.gemmTransposed(
            right.rowPanels[s],
            0,
            v,
            s * TILE,
            a.getPanelRowCount(s),
            coefficients,
            0,
            pendingCount,
            1);
      }
      for (int s = firstPanel; s < a.rowPanels.length; s++) {
        Kernels.getGemm()
            .gemvPanel(
                coefficients,
                0,
                1,
                left.rowPanels[s],
                0,
                pendingCount,
                w,
                s * TILE,
                1,
                -reflector.tau);
      }
      Arrays.fill(w, 0, j + 1, 0);
      double correction = -0.5 * reflector.tau * Norms.dot(v, w);
      Kernels.getVector().axpy(correction, v, j, w, j, w, j, size - j);
      for (int s = firstPanel; s < a.rowPanels.length; s++) {
        System.arraycopy(v, s * TILE, left.rowPanels[s], pendingCount * TILE, TILE);
        System.arraycopy(w, s * TILE, left.rowPanels[s], (pendingCount + 1) * TILE, TILE);
        System.arraycopy(w, s * TILE, right.rowPanels[s], pendingCount * TILE, TILE);
        System.arraycopy(v, s * TILE, right.rowPanels[s], (pendingCount + 1) * TILE, TILE);
      }
    }

    private void applyPendingUpdate(int firstPanel) {
      double length = size - firstPanel * TILE;
      Parallel.run(
          a.rowPanels.length - firstPanel,
          2 * TILE * length * length,
          (from, to) -> {
            for (int item = from; item < to; item++) {
              // The longest rows go first, so that the last task is short.
              updatePanel(a.rowPanels.length - 1 - item, firstPanel);
            }
          });
    }

    private void updatePanel(int s, int firstTile) {
      for (int t = firstTile; t <= s; t++) {
        Kernels.getGemm()
            .gemmTile(
                right.rowPanels[t],
                0,
                left.rowPanels[s],
                0,
                2 * TILE,
                a.rowPanels[s],
                t * TILE * TILE,
                a.getPanelRowCount(t),
                TILE,
                1);
      }
    }
  }
}
