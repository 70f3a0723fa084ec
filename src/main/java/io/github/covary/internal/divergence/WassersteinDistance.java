package io.github.covary.internal.divergence;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import java.util.Arrays;

/**
 * W₂² = ‖μa − μb‖² + d², where the Bures distance d is the least ‖Ra − Rb Q‖ over orthogonal Q. It
 * needs only the factors, so no matrix is squared and no square root can be complex.
 */
public final class WassersteinDistance {
  /** Per entry of the two factors, the peak heap use in doubles. */
  private static final double PEAK_PER_ENTRY = 5;

  /** Up to this size, one block's decomposition is too short to fork. */
  private static final int MAX_SMALL_BLOCK = 64;

  /** The rotations of a small decomposition take about a microsecond per row. */
  private static final double FLOPS_PER_SMALL_ROW = 4e4;

  private WassersteinDistance() {}

  public static double computeDistance(Moments a, Moments b) {
    if (!isDefined(a) || !isDefined(b)) {
      return Double.NaN;
    }
    return Norms.hypot(
        Norms.computeNorm(Vectors.subtract(a.mean(), b.mean())),
        computeBuresDistance(a.covariance(), b.covariance()));
  }

  private static boolean isDefined(Moments moments) {
    return Vectors.findFirstNonFinite(moments.mean()) < 0
        && moments.covariance().isPositiveSemidefinite();
  }

  private static double computeBuresDistance(CovarianceMatrix a, CovarianceMatrix b) {
    if (a instanceof DiagonalCovariance diagonalA && b instanceof DiagonalCovariance diagonalB) {
      if (diagonalA.isIsotropic() && diagonalB.isIsotropic()) {
        return Math.sqrt(a.getDimension())
            * Math.abs(subtractSquareRoots(diagonalA.getVariance(0), diagonalB.getVariance(0)));
      }
      double[] differences = new double[a.getDimension()];
      for (int i = 0; i < differences.length; i++) {
        differences[i] = subtractSquareRoots(diagonalA.getVariance(i), diagonalB.getVariance(i));
      }
      return Norms.computeNorm(differences);
    }
    if (a instanceof BlockDiagonalCovariance blocksA
        && b instanceof BlockDiagonalCovariance blocksB
        && blocksA.hasSameBlockSizes(blocksB)) {
      double[] distances = new double[blocksA.getBlocks().size()];
      RangeTask task =
          (from, to) -> {
            for (int k = from; k < to; k++) {
              distances[k] =
                  computeBuresDistance(blocksA.getBlocks().get(k), blocksB.getBlocks().get(k));
            }
          };
      // Large blocks fork by themselves, and each may need most of the heap.
      if (blocksA.getBlocks().stream().allMatch(block -> block.getDimension() <= MAX_SMALL_BLOCK)) {
        Parallel.run(distances.length, FLOPS_PER_SMALL_ROW * a.getDimension(), task);
      } else {
        task.run(0, distances.length);
      }
      return Norms.computeNorm(distances);
    }
    if (Arrays.equals(a.computeVariance(), b.computeVariance()) && a.equals(b)) {
      return 0;
    }
    if (a instanceof KroneckerCovariance productA
        && b instanceof KroneckerCovariance productB
        && productA.hasSameFactorSizes(productB)
        && a.getRankQuality().selectWorse(b.getRankQuality()) == RankQuality.EXACT) {
      return computeProductDistance(productA, productB);
    }
    return computeFactorDistance(a, b);
  }

  /** √a − √b, without cancellation. */
  private static double subtractSquareRoots(double a, double b) {
    return a == b ? 0 : (a - b) / (Math.sqrt(a) + Math.sqrt(b));
  }

  /**
   * With s = √tr Σ, d² = (sa − sb)² + 2 sa sb u, where 1 − u is the fidelity of the matrices scaled
   * to unit trace. Traces and fidelities of Kronecker products multiply.
   */
  private static double computeProductDistance(KroneckerCovariance a, KroneckerCovariance b) {
    double normA = computeFactorNorm(a.getLeft()) * computeFactorNorm(a.getRight());
    double normB = computeFactorNorm(b.getLeft()) * computeFactorNorm(b.getRight());
    if (normA == 0 || normB == 0) {
      return normA + normB;
    }
    double left = computeInfidelity(a.getLeft(), b.getLeft());
    double right = computeInfidelity(a.getRight(), b.getRight());
    return Norms.hypot(
        normA - normB,
        Math.sqrt(normA) * Math.sqrt(normB) * Math.sqrt(2 * (left + right - left * right)));
  }

  /** Returns √|tr Σ|. Both factors of a product may be negative definite. */
  private static double computeFactorNorm(CovarianceMatrix covariance) {
    return Math.sqrt(Math.abs(computeMeanVariance(covariance)))
        * Math.sqrt(covariance.getDimension());
  }

  private static double computeInfidelity(CovarianceMatrix a, CovarianceMatrix b) {
    double distance =
        computeBuresDistance(
            a.scaleCopy(1 / computeMeanVariance(a)), b.scaleCopy(1 / computeMeanVariance(b)));
    return distance * distance / (2.0 * a.getDimension());
  }

  private static double computeMeanVariance(CovarianceMatrix covariance) {
    int n = covariance.getDimension();
    return Norms.sumElements(Vectors.scale(1.0 / n, covariance.computeVariance()), n);
  }

  private static double computeFactorDistance(CovarianceMatrix a, CovarianceMatrix b) {
    Factorization factorA = a.getSemidefiniteFactorization();
    Factorization factorB = b.getSemidefiniteFactorization();
    int columnCount = Math.max(countColumns(factorA), countColumns(factorB));
    AllocationLimits.requirePeak(
        "computeWassersteinDistance",
        a + " and " + b,
        AllocationLimits.addPanelOverhead(
            2 * PEAK_PER_ENTRY * a.getDimension() * columnCount, Math.max(1, columnCount)),
        0,
        "only pairs of diagonal, block-diagonal or Kronecker covariances with the same sizes keep"
            + " their structure; use those, or raise -Xmx");
    return Procrustes.computeDistance(factorA.toMatrix(), factorB.toMatrix());
  }

  private static int countColumns(Factorization factor) {
    return factor instanceof RankDeficientFactor ? factor.getRank() : factor.getDimension();
  }
}
