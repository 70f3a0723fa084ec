package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;

/**
 * Cuppen's method for a symmetric tridiagonal matrix: a rank-one change splits it into two halves,
 * which are decomposed separately and merged. Errors are relative to the matrix's norm.
 */
final class DivideAndConquer {
  /** Up to this size, QL is faster than a merge. */
  private static final int MAX_LEAF_SIZE = 2 * TILE;

  private DivideAndConquer() {}

  /** Entry i of {@code subdiagonal} lies between rows i and i + 1, and its last is ignored. */
  static SymmetricEigendecomposition decompose(double[] diagonal, double[] subdiagonal) {
    int size = diagonal.length;
    if (size <= MAX_LEAF_SIZE) {
      return QlEigensolver.decompose(diagonal, subdiagonal, QlIteration.MAX_SWEEP_COUNT);
    }
    int split = Math.ceilDiv(size, TILE) / 2 * TILE;
    double coupling = subdiagonal[split - 1];
    double[] modified = diagonal.clone();
    modified[split - 1] -= Math.abs(coupling);
    modified[split] -= Math.abs(coupling);
    SymmetricEigendecomposition[] halves = new SymmetricEigendecomposition[2];
    Runnable solveTop = () -> halves[0] = decomposeRange(modified, subdiagonal, 0, split);
    Runnable solveBottom = () -> halves[1] = decomposeRange(modified, subdiagonal, split, size);
    if (Parallel.shouldFork(SymmetricEigendecomposition.estimateFlops(split))) {
      Parallel.runConcurrently(solveBottom, solveTop);
    } else {
      solveTop.run();
      solveBottom.run();
    }
    return new RankOneMerge(halves[0], halves[1], coupling).mergeHalves();
  }

  private static SymmetricEigendecomposition decomposeRange(
      double[] diagonal, double[] subdiagonal, int from, int to) {
    return decompose(
        Arrays.copyOfRange(diagonal, from, to), Arrays.copyOfRange(subdiagonal, from, to));
  }
}
