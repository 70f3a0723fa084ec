package io.github.covary.internal.decomposition;

import io.github.covary.internal.blas.Norms;

/**
 * The control of an implicit QL iteration on a diagonal and one off-diagonal: it sweeps the first
 * unreduced block until that block's first value has converged.
 */
abstract class QlIteration {
  /**
   * Per value, on average; two or three are typical. One value can take far more: in a widely
   * graded block the shift is lost to rounding, and convergence is linear until the block splits.
   */
  static final int MAX_SWEEP_COUNT = 30;

  final double[] diagonal;

  /** Entry i lies between rows i and i + 1. */
  final double[] subdiagonal;

  private final int maxSweepCount;

  /** Copies a matrix with its rows and columns reversed, so that its large entries come last. */
  QlIteration(double[] diagonal, double[] subdiagonal, int maxSweepCount) {
    int size = diagonal.length;
    this.diagonal = new double[size];
    this.subdiagonal = new double[size];
    this.maxSweepCount = maxSweepCount;
    for (int i = 0; i < size; i++) {
      this.diagonal[i] = diagonal[size - 1 - i];
      this.subdiagonal[i] = i + 1 < size ? subdiagonal[size - 2 - i] : 0;
    }
  }

  /** Chases a bulge from row {@code last} up to row {@code first}. */
  abstract void runSweep(int first, int last);

  /** Returns false if the iteration reaches its sweep limit. */
  final boolean tryDiagonalize() {
    long remainingSweepCount = (long) maxSweepCount * diagonal.length;
    for (int first = 0; first < diagonal.length; first++) {
      for (int last = findBlockEnd(first); last > first; last = findBlockEnd(first)) {
        if (remainingSweepCount-- == 0) {
          return false;
        }
        runSweep(first, last);
      }
    }
    return true;
  }

  /** Returns the magnitude up to which a subdiagonal entry counts as zero. */
  double computeCutoff(int index) {
    return 0.5 * Tolerances.EPSILON * (Math.abs(diagonal[index]) + Math.abs(diagonal[index + 1]));
  }

  /** Returns the first index from {@code first} on whose subdiagonal entry is negligible. */
  private int findBlockEnd(int first) {
    int last = first;
    while (last < diagonal.length - 1 && Math.abs(subdiagonal[last]) > computeCutoff(last)) {
      last++;
    }
    return last;
  }

  /** Returns the eigenvalue of [a b; b c] that is closer to a, for b ≠ 0. */
  static double computeWilkinsonShift(double a, double b, double c) {
    double gap = (c - a) / (2 * b);
    return a - b / (gap + Math.copySign(Norms.hypot(gap, 1), gap));
  }
}
