package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;

/** Sets of a panel's lanes, as masks in which bit l selects lane l. */
final class Lanes {
  private Lanes() {}

  static boolean contains(int lanes, int lane) {
    return (lanes >>> lane & 1) != 0;
  }

  /** Returns the lanes whose first {@code rowCount} rows are finite. */
  static int findFinite(double[] panel, int rowCount) {
    int lanes = (1 << TILE) - 1;
    if (!Kernels.getVector().isFinite(panel, 0, rowCount * TILE)) {
      for (int i = 0; i < rowCount * TILE; i++) {
        lanes &= Double.isFinite(panel[i]) ? -1 : ~(1 << i % TILE);
      }
    }
    return lanes;
  }

  static void copyLanes(double[] source, double[] target, int rowCount, int lanes) {
    for (int remaining = lanes; remaining != 0; remaining &= remaining - 1) {
      for (int i = Integer.numberOfTrailingZeros(remaining); i < rowCount * TILE; i += TILE) {
        target[i] = source[i];
      }
    }
  }
}
