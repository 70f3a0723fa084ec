package io.github.covary.internal.gradient;

import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.InverseCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The order in which the root R of a positive definite covariance is block triangular. Each
 * coordinate has a level below n, and R[i][j] is zero if the level of j exceeds that of i.
 */
final class RootLevels {
  private RootLevels() {}

  static int[] computeLevels(CovarianceMatrix covariance) {
    int n = covariance.getDimension();
    return switch (covariance) {
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          GramCovariance _,
          RankDeficientCovariance _,
          ToeplitzCovariance _ ->
          Vectors.createRange(0, n);
      case InverseCovariance _ -> IntStream.range(0, n).map(i -> n - 1 - i).toArray();
      case LowRankCovariance _, ShiftedKroneckerCovariance _ -> new int[n];
      case SemidefiniteView view -> computeLevels(view.getInner());
      case BlockDiagonalCovariance blocks ->
          IntStream.range(0, blocks.getBlocks().size())
              .flatMap(b ->
                  Arrays.stream(computeLevels(blocks.getBlocks().get(b)))
                      .map(level -> blocks.getBlockStart(b) + level))
              .toArray();
      case KroneckerCovariance product -> {
        int[] left = computeLevels(product.getLeft());
        int[] right = computeLevels(product.getRight());
        int size = right.length;
        yield IntStream.range(0, n).map(i -> left[i / size] * size + right[i % size]).toArray();
      }
    };
  }

  /** Returns the number of distinct levels: n for a triangular root, and 1 for a full one. */
  static int countLevels(CovarianceMatrix covariance) {
    boolean[] isUsed = new boolean[covariance.getDimension()];
    int count = 0;
    for (int level : computeLevels(covariance)) {
      count += isUsed[level] ? 0 : 1;
      isUsed[level] = true;
    }
    return count;
  }

  /** Returns the coordinates in ascending order of level. */
  static int[] sortByLevel(int[] levels) {
    return IntStream.range(0, levels.length)
        .mapToLong(i -> (long) levels[i] << Integer.SIZE | i)
        .sorted()
        .mapToInt(key -> (int) key)
        .toArray();
  }
}
