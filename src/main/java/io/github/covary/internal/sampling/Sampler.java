package io.github.covary.internal.sampling;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.UnrolledFactor;
import io.github.covary.internal.io.ConvertingStorage;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.KeyedNormals;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.FirstDraw;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;

/** Draws μ + R z, from the normals to the output in one pass. */
public final class Sampler extends PanelLoop {
  /** Fewer panels of short draws do not amortize padding the factor. */
  private static final int MIN_FUSED_PANEL_COUNT = 4;

  private final double[] mean;
  private final Factorization factorization;
  private final NormalSource source;
  private final PointWriter out;

  private Sampler(
      double[] mean, Factorization factorization, NormalSource source, PointWriter out) {
    super(out.getRowCount(), estimateCost(factorization), factorization.getMaxPanelCount());
    this.mean = mean;
    this.factorization = factorization;
    this.source = source;
    this.out = out;
  }

  public static void sampleInto(
      double[] mean, CovarianceMatrix covariance, NormalSource source, PointWriter out) {
    out.runWithAccess(new Sampler(mean, requireSamplingFactor(mean, covariance), source, out));
  }

  /** Returns the first {@code count} draws, row-major. They must fit one array. */
  public static double[] sampleBatch(
      double[] mean, CovarianceMatrix covariance, NormalSource source, int count) {
    Factorization factorization = requireSamplingFactor(mean, covariance);
    if (count * mean.length >= OverlappedAllocator.MIN_ENTRY_COUNT) {
      return OverlappedAllocator.allocateAndSample(
          (first, out) -> new Sampler(mean, factorization, source.skipDraws(first), out).run(),
          count,
          estimateCost(factorization));
    }
    double[] draws = new double[count * mean.length];
    new Sampler(mean, factorization, source, RowMajorView.of(draws, 0, count, mean.length)).run();
    return draws;
  }

  private static OperatorCost estimateCost(Factorization factorization) {
    return factorization.getCost().plusFlops(CostModel.NORMAL * factorization.getDimension());
  }

  /** Returns draw 0 of the key. */
  public static double[] sampleFirst(double[] mean, CovarianceMatrix covariance, Bits128 key) {
    int n = mean.length;
    Factorization factorization = requireSamplingFactor(mean, covariance);
    if (factorization instanceof UnrolledFactor unrolled) {
      FirstDraw z = new FirstDraw(key);
      return unrolled
          .getUnrolled()
          .multiplyAndShift(
              z.nextNormal(),
              n > 1 ? z.nextNormal() : 0,
              n > 2 ? z.nextNormal() : 0,
              n > 3 ? z.nextNormal() : 0,
              mean);
    }
    CostModel.recordFlops(factorization.getCost().getSingleVectorFlops() + CostModel.NORMAL * n);
    double[] draw = new double[n];
    KeyedNormals.fillDraw(key, 0, n, draw);
    TriangularMatrix lower = factorization.getDenseTriangle();
    if (lower != null && lower.canFuseProduct()) {
      // The general route's dispatch takes a fifth of a short draw.
      lower.multiplyShortVector(draw);
    } else {
      factorization.unwhiten(draw, 0, 1);
    }
    Kernels.getVector().axpy(1, mean, 0, draw, 0, draw, 0, n);
    return draw;
  }

  public static Factorization requireSamplingFactor(double[] mean, CovarianceMatrix covariance) {
    requireFinite(mean);
    return covariance.requireSemidefinite("covariance");
  }

  private static void requireFinite(double[] mean) {
    if (mean.length >= HALF_TILE && Kernels.getVector().isFinite(mean, 0, mean.length)) {
      return;
    }
    int nonFiniteIndex = Vectors.findFirstNonFinite(mean);
    if (nonFiniteIndex >= 0) {
      throw new IllegalArgumentException(
          "sampling needs a finite mean, but mean["
              + nonFiniteIndex
              + "] is "
              + mean[nonFiniteIndex]);
    }
  }

  @Override
  public void run(int from, int to) {
    TriangularMatrix lower = factorization.getDenseTriangle();
    int end = (int) Math.min(out.getRowCount(), (long) to * TILE) / TILE;
    RowMajorView rows = out.getContiguousView();
    int minPanelCount = mean.length <= HALF_TILE ? MIN_FUSED_PANEL_COUNT : 1;
    if (lower == null || !lower.canFuseProduct() || end - from < minPanelCount) {
      end = from;
    } else if (rows != null) {
      sampleFused(lower, from, end - from, rows, from * TILE);
    } else if (out instanceof ConvertingStorage storage) {
      sampleAndConvert(lower, from, end, storage);
    } else {
      end = from;
    }
    super.run(end, to);
  }

  /** Samples whole panels into a work array, a block at a time, and converts each block. */
  private void sampleAndConvert(
      TriangularMatrix lower, int from, int to, ConvertingStorage storage) {
    int panelsPerBlock = Math.ceilDiv(ConvertingStorage.countBlockRows(mean.length), TILE);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] block = workspace.acquire(panelsPerBlock * TILE * mean.length);
    RowMajorView rows = RowMajorView.of(block, 0, panelsPerBlock * TILE, mean.length);
    for (int panel = from; panel < to; panel += panelsPerBlock) {
      int panelCount = Math.min(panelsPerBlock, to - panel);
      sampleFused(lower, panel, panelCount, rows, 0);
      storage.writeRows(panel * TILE, panelCount * TILE, block);
    }
    workspace.release();
  }

  /** Samples whole panels into {@code rows}, from {@code firstRow} on, with no unpacking pass. */
  private void sampleFused(
      TriangularMatrix lower, int firstPanel, int panelCount, RowMajorView rows, int firstRow) {
    if (mean.length <= HALF_TILE) {
      sampleSmallDimension(lower, firstPanel, panelCount, rows, firstRow);
      return;
    }
    Workspace workspace = Workspace.getForCurrentThread();
    double[] normals = workspace.acquire(TILE * mean.length);
    for (int p = 0; p < panelCount; p++) {
      source.fillPanels((firstPanel + p) * TILE, TILE, mean.length, normals, workspace, out);
      lower.multiplyAndUnpack(normals, mean, rows, firstRow + p * TILE);
    }
    workspace.release();
  }

  /** Samples several panels per kernel call, since one is too short to amortize the call. */
  private void sampleSmallDimension(
      TriangularMatrix lower, int firstPanel, int panelCount, RowMajorView rows, int firstRow) {
    int n = mean.length;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] rowPanel = lower.acquirePaddedPanel(workspace);
    double[] shift = PanelOperations.acquirePaddedCopy(workspace, mean, n, HALF_TILE);
    double[] normals =
        PanelOperations.acquireZeros(workspace, (TILE + HALF_TILE - mean.length) * TILE);
    for (int p = 0, panelsPerGroup = TILE / n; p < panelCount; p += panelsPerGroup) {
      int groupPanelCount = Math.min(panelsPerGroup, panelCount - p);
      source.fillPanels(
          (firstPanel + p) * TILE, groupPanelCount * TILE, n, normals, workspace, out);
      Kernels.getTrmm()
          .trmmUnpackSmall(
              rowPanel,
              normals,
              groupPanelCount,
              shift,
              n,
              rows.getArray(firstRow),
              rows.getOffset(firstRow + p * TILE),
              rows.getOffset(firstRow + panelCount * TILE));
    }
    workspace.release();
    workspace.release();
    workspace.release();
  }

  @Override
  protected void processPanel(
      int first, int vectorCount, double[] panel, int width, Workspace workspace) {
    if (width == 1) {
      source.fillDraw(first, mean.length, panel);
    } else {
      for (int l = width - TILE; l >= 0; l -= TILE) {
        source.fillPanels(
            first + l, Math.min(TILE, vectorCount - l), mean.length, panel, workspace, out);
        copyPanel(panel, 0, l);
      }
    }
    factorization.unwhiten(panel, 0, width);
    unpackPanels(out, first, vectorCount, mean, panel, width);
  }
}
