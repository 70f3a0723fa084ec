package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.runtime.Workspace;

/**
 * A block-diagonal factor whose block j acts on fiber j of a grid. A fiber varies one index of the
 * grid and fixes the others.
 */
public final class InterleavedFactor extends CompositeFactor {
  private final Factorization blocks;
  private final Fibers fibers;

  /** The fibers along one axis: each has {@code length} coordinates, {@code stride} apart. */
  public record Fibers(int length, int stride) {
    /** Returns the grid index of a fiber's first coordinate. */
    public int getStart(int fiber) {
      return fiber / stride * stride * length + fiber % stride;
    }

    /** Converts a failure from the order of the fibers to that of the grid. */
    public FactorizationFailure toGridOrder(FactorizationFailure failure) {
      return failure.withIndex(
          getStart(failure.index() / length) + failure.index() % length * stride);
    }
  }

  public InterleavedFactor(Factorization blocks, Fibers fibers) {
    super(blocks.getCost(), blocks.getRank());
    this.blocks = blocks;
    this.fibers = fibers;
  }

  @Override
  void applyToParts(PartMap<Factorization> map, double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] contiguous = workspace.acquire(getDimension() * width);
    copyFibers(true, x, offset, contiguous, width);
    map.apply(blocks, contiguous, 0, width);
    copyFibers(false, x, offset, contiguous, width);
    workspace.release();
  }

  /** Copies between a panel in the grid's order and one that holds fiber after fiber. */
  private void copyFibers(
      boolean isGathering, double[] x, int offset, double[] contiguous, int width) {
    for (int fiber = 0, position = 0; fiber < getDimension() / fibers.length; fiber++) {
      int start = fibers.getStart(fiber);
      for (int k = 0; k < fibers.length; k++) {
        int index = offset + (start + k * fibers.stride) * width;
        for (int end = index + width; index < end; index++, position++) {
          if (isGathering) {
            contiguous[position] = x[index];
          } else {
            x[index] = contiguous[position];
          }
        }
      }
    }
  }

  private double[] interleave(double[] contiguous) {
    double[] interleaved = new double[getDimension()];
    copyFibers(false, interleaved, 0, contiguous, 1);
    return interleaved;
  }

  @Override
  double computeLogDeterminant() {
    return blocks.getLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return interleave(blocks.computePrecisionDiagonal());
  }

  @Override
  public double[] getRowErrors() {
    return interleave(Support.getRowErrors(blocks));
  }

  @Override
  public RankQuality getRankQuality() {
    return Support.getRankQuality(blocks);
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    return fibers.toGridOrder(blocks.requireSupport().getFirstDependency());
  }
}
