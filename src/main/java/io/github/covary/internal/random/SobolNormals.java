package io.github.covary.internal.random;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.random.SobolPoints.PanelGenerator;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.runtime.Prefetcher;
import io.github.covary.internal.runtime.Workspace;

/** Quasi-random normals: Φ⁻¹ of scrambled Sobol points, from point {@code baseDraw} on. */
public final class SobolNormals implements NormalSource {
  /** The digits and normals of this many rows of a panel stay in L1. */
  private static final int CHUNK_ROW_COUNT = 64;

  private final SobolPoints points;
  private final PanelGenerator[] chunks;
  private final long baseDraw;

  public SobolNormals(Bits128 key, int dimension, long baseDraw) {
    this.baseDraw = baseDraw;
    points = new SobolPoints(key, Keys.QUASI_RANDOM_DRAW_DOMAIN, 0, dimension);
    chunks = new PanelGenerator[Math.ceilDiv(dimension, CHUNK_ROW_COUNT)];
    for (int row = 0; row < dimension; row += CHUNK_ROW_COUNT) {
      chunks[row / CHUNK_ROW_COUNT] =
          points.new PanelGenerator(row, Math.min(CHUNK_ROW_COUNT, dimension - row));
    }
  }

  private SobolNormals(SobolNormals source, long baseDraw) {
    this.baseDraw = baseDraw;
    points = source.points;
    chunks = source.chunks;
  }

  @Override
  public NormalSource skipDraws(long drawCount) {
    return new SobolNormals(this, baseDraw + drawCount);
  }

  @Override
  public void fillDraw(int draw, int n, double[] out) {
    int[] digits = points.generateDigits(baseDraw + draw, 1, 0, n, Workspace.getForCurrentThread());
    QuantileTable.computeQuantiles(digits, n, out, 0);
  }

  @Override
  public void fillPanels(
      int firstDraw,
      int drawCount,
      int n,
      double[] out,
      Workspace workspace,
      Prefetcher destination) {
    int offset = 0;
    for (int l = 0; l < drawCount; l += TILE) {
      for (PanelGenerator chunk : chunks) {
        int[] digits = chunk.generatePanel(baseDraw + firstDraw + l, workspace);
        QuantileTable.computeQuantiles(digits, chunk.getEntryCount(), out, offset);
        offset += chunk.getEntryCount();
      }
    }
  }
}
