package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * A block of rows that is measured against several Gaussians. It is packed into panels once, since
 * packing takes a third of a short row's time. The panels are workspace until {@link #close}.
 */
final class PackedRows implements AutoCloseable {
  private final PointStorage rows;
  private final int n;
  private final boolean isPacked;
  private final Workspace workspace = Workspace.getForCurrentThread();
  private final double[] panels;
  private final double[] panel;
  private final double[] distances;

  /** The panels minus the whiteners' centre, once a whitener has needed them. */
  private final double[] centeredPanels;

  private boolean isCentered;

  PackedRows(PointStorage points, int first, int count) {
    rows = points.sliceRows(first, first + count);
    n = points.getRowLength();
    // Density is faster for a few rows, and where it shares a large factor between panels.
    isPacked = count >= TILE && n < PanelGroup.MIN_GROUPED_SIZE;
    int paddedCount = isPacked ? Math.ceilDiv(count, TILE) * TILE : 0;
    panels = workspace.acquire(paddedCount * n);
    panel = workspace.acquire(isPacked ? TILE * n : 0);
    distances = workspace.acquire(paddedCount);
    centeredPanels = workspace.acquire(paddedCount * n);
    for (int i = 0; i < paddedCount; i += TILE) {
      rows.packPanel(i, Math.min(TILE, count - i), null, panel, TILE);
      System.arraycopy(panel, 0, panels, i * n, TILE * n);
    }
  }

  /** Sets {@code out}, which has one entry per row. */
  void computeSquaredDistances(Moments gaussian, double[] out) {
    if (!isPacked || !gaussian.covariance().isPositiveDefinite()) {
      Density.computeSquaredDistances(gaussian, rows, out);
      return;
    }
    Factorization factorization = gaussian.covariance().getFactorization();
    for (int i = 0; i < out.length; i += TILE) {
      Kernels.getMixture().centerRows(panels, i * n, gaussian.mean(), panel);
      factorization.computeWhitenedSquaredNorms(panel, TILE, distances, i);
    }
    copyDistances(gaussian, out);
  }

  /** Sets {@code out} for component k. Every call on this block must pass the same mixture. */
  void computeSquaredDistances(PreparedMixture prepared, int k, double[] out) {
    Moments component = prepared.mixture.components().get(k);
    AffineWhitener whitener = prepared.whiteners[k];
    if (!isPacked || whitener == null) {
      computeSquaredDistances(component, out);
      return;
    }
    for (int i = 0; !isCentered && i < out.length; i += TILE) {
      Kernels.getMixture().centerRows(panels, i * n, prepared.center, panel);
      System.arraycopy(panel, 0, centeredPanels, i * n, TILE * n);
    }
    isCentered = true;
    Arrays.fill(distances, 0, Math.ceilDiv(out.length, TILE) * TILE, 0);
    for (int i = 0; i < out.length; i += TILE) {
      whitener.addSquaredDistances(centeredPanels, i * n, distances, i);
    }
    copyDistances(component, out);
  }

  /** Only Density distinguishes an infinite distance from an undefined one. */
  private void copyDistances(Moments gaussian, double[] out) {
    boolean isFinite = Kernels.getVector().isFinite(distances, 0, out.length);
    System.arraycopy(distances, 0, out, 0, out.length);
    for (int i = 0; !isFinite && i < out.length; i++) {
      if (!Double.isFinite(out[i])) {
        rows.packPanel(i, 1, null, panel, 1);
        out[i] =
            Density.computeSquaredDistance(
                gaussian, gaussian.covariance().getFactorization(), panel);
      }
    }
  }

  @Override
  public void close() {
    workspace.release();
    workspace.release();
    workspace.release();
    workspace.release();
  }
}
