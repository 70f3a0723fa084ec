package io.github.covary.internal.random;

import io.github.covary.internal.runtime.Prefetcher;
import io.github.covary.internal.runtime.Workspace;

/** Numbered vectors of standard normals. A draw depends only on its index, not on the grouping. */
public interface NormalSource {
  /** Returns the source whose draw 0 is draw {@code drawCount} of this one. */
  NormalSource skipDraws(long drawCount);

  /** Sets the first n entries of {@code out} to one draw. */
  void fillDraw(int draw, int n, double[] out);

  /**
   * Fills consecutive panels of n rows with {@code drawCount} draws, and the last panel's other
   * lanes with finite numbers. With several panels, their count times n must not exceed TILE.
   *
   * @param destination the rows, numbered like the draws, that will receive the results
   */
  void fillPanels(
      int firstDraw,
      int drawCount,
      int n,
      double[] out,
      Workspace workspace,
      Prefetcher destination);
}
