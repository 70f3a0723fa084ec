package io.github.covary.internal.blas;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Processes many vectors one panel at a time, so that no temporary grows with the batch. */
public abstract class PanelLoop implements RangeTask, Runnable {

  /** Up to this many vectors are faster one by one than in a padded panel. */
  private static final int MAX_UNPACKED_COUNT = 3;

  /** The panel itself, and the temporaries that nested structures take. */
  private static final int PANELS_PER_THREAD = 3;

  private final int count;
  private final OperatorCost cost;
  private final int width;

  protected PanelLoop(int count, OperatorCost cost) {
    this(count, cost, 1);
  }

  /**
   * A loop whose {@link #processPanel} also takes a group of up to {@code maxPanelCount} panels.
   */
  protected PanelLoop(int count, OperatorCost cost, int maxPanelCount) {
    this.count = count;
    this.cost = cost;
    if (count <= MAX_UNPACKED_COUNT) {
      width = 1;
    } else if (maxPanelCount == 1) {
      width = cost.getPanelWidth();
    } else {
      // Every thread gets the same number of groups.
      int panelsPerThread = Math.ceilDiv(count, TILE * Parallel.getThreadCount());
      width = TILE * Math.ceilDiv(panelsPerThread, Math.ceilDiv(panelsPerThread, maxPanelCount));
    }
  }

  /** Processes {@code vectorCount} vectors from index {@code first}, at most {@code width}. */
  protected abstract void processPanel(
      int first, int vectorCount, double[] panel, int width, Workspace workspace);

  @Override
  public final void run() {
    double flops =
        count
            * ((width == 1 ? cost.getSingleVectorFlops() : cost.flops())
                + CostModel.COPIED_ENTRY * cost.length());
    long bytesPerThread =
        (long) Math.max(width, PANELS_PER_THREAD * Math.min(width, TILE))
            * Double.BYTES
            * cost.length();
    Parallel.run(count == 0 ? 0 : (count - 1) / width + 1, flops, bytesPerThread, this);
  }

  @Override
  public void run(int from, int to) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] panel = workspace.acquire(width * cost.length());
    for (int panelIndex = from; panelIndex < to; panelIndex++) {
      int first = panelIndex * width;
      int vectorCount = Math.min(width, count - first);
      if (vectorCount > MAX_UNPACKED_COUNT) {
        processPanel(
            first,
            vectorCount,
            panel,
            Math.min(width, (vectorCount + TILE - 1) & -TILE),
            workspace);
      } else {
        for (int i = 0; i < vectorCount; i++) {
          processPanel(first + i, 1, panel, 1, workspace);
        }
      }
    }
    workspace.release();
  }

  /** {@link PointReader#packPanel} for a panel or a group. */
  protected final void packPanels(
      PointReader in,
      int first,
      int vectorCount,
      double @Nullable [] shift,
      double[] panels,
      int width) {
    for (int l = (width - 1) & -TILE; l >= 0; l -= TILE) {
      in.packPanel(
          first + l, Math.min(TILE, vectorCount - l), shift, panels, Math.min(width, TILE));
      copyPanel(panels, 0, l);
    }
  }

  /** {@link PointWriter#unpackPanel} for a panel or a group, which it overwrites. */
  protected final void unpackPanels(
      PointWriter out,
      int first,
      int vectorCount,
      double @Nullable [] shift,
      double[] panels,
      int width) {
    for (int l = 0; l < width; l += TILE) {
      copyPanel(panels, l, 0);
      out.unpackPanel(
          panels, Math.min(width, TILE), shift, first + l, Math.min(TILE, vectorCount - l));
    }
  }

  /** Copies one panel of a group, since readers and writers use only the first. */
  protected final void copyPanel(double[] panels, int fromVector, int toVector) {
    if (fromVector != toVector) {
      int n = cost.length();
      System.arraycopy(panels, fromVector * n, panels, toVector * n, TILE * n);
    }
  }

  /** Sets each row of {@code out}, which may be {@code in}, to map(row − shift). */
  public static void mapRows(
      PanelMap map, OperatorCost cost, PointReader in, double @Nullable [] shift, PointWriter out) {
    mapRows(map, cost, 1, in, shift, out);
  }

  /** {@link #mapRows} for a map that takes a group of up to {@code maxPanelCount} panels. */
  public static void mapRows(
      PanelMap map,
      OperatorCost cost,
      int maxPanelCount,
      PointReader in,
      double @Nullable [] shift,
      PointWriter out) {
    in.runWithAccess(
        new PanelLoop(in.getRowCount(), cost, maxPanelCount) {
          @Override
          protected void processPanel(
              int first, int vectorCount, double[] panel, int width, Workspace workspace) {
            packPanels(in, first, vectorCount, shift, panel, width);
            map.apply(panel, 0, width);
            unpackPanels(out, first, vectorCount, null, panel, width);
          }
        });
  }

  /** Fills a panel with {@code vectorCount} unit vectors, from index {@code first}. */
  public static void setUnitVectors(
      int first, int vectorCount, int length, double[] panel, int width) {
    Arrays.fill(panel, 0, length * width, 0);
    for (int l = 0; l < vectorCount; l++) {
      panel[(first + l) * width + l] = 1;
    }
  }

  /** Returns the squared norm of each column of a map. */
  public static double[] computeSquaredColumnNorms(PanelMap map, OperatorCost cost) {
    int n = cost.length();
    double[] squaredNorms = new double[n + TILE];
    new PanelLoop(n, cost) {
      @Override
      protected void processPanel(
          int first, int vectorCount, double[] panel, int width, Workspace workspace) {
        setUnitVectors(first, vectorCount, n, panel, width);
        map.apply(panel, 0, width);
        PanelOperations.sumSquares(panel, 0, n, squaredNorms, first, width);
      }
    }.run();
    return Arrays.copyOf(squaredNorms, n);
  }

  /** The diagonal of a linear map, from its images of the unit vectors. */
  public static double[] computeDiagonal(PanelMap map, OperatorCost cost) {
    int n = cost.length();
    double[] diagonal = new double[n];
    new PanelLoop(n, cost) {
      @Override
      protected void processPanel(
          int first, int vectorCount, double[] panel, int width, Workspace workspace) {
        setUnitVectors(first, vectorCount, n, panel, width);
        map.apply(panel, 0, width);
        for (int l = 0; l < vectorCount; l++) {
          diagonal[first + l] = panel[(first + l) * width + l];
        }
      }
    }.run();
    return diagonal;
  }
}
