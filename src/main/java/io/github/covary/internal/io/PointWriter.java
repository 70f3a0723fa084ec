package io.github.covary.internal.io;

import io.github.covary.internal.runtime.Prefetcher;
import org.jspecify.annotations.Nullable;

/** Writes a caller's points, whatever their storage. Threads may write disjoint rows. */
public interface PointWriter extends PointAccess, Prefetcher {

  /**
   * Sets {@code rowCount} points, at most {@code width}, to a panel's vectors plus {@code shift}.
   */
  void unpackPanel(
      double[] panel, int width, double @Nullable [] shift, int firstRow, int rowCount);

  /** Returns the storage if it is one {@code double[]}, which a fused kernel can write directly. */
  @Nullable RowMajorView getContiguousView();
}
