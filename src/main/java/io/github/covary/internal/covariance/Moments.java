package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.List;

/** A Gaussian whose arguments have been checked. The mean is never modified. */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
public record Moments(double[] mean, CovarianceMatrix covariance, MeanError meanError) {

  /** For a mean whose only error is its own rounding. */
  public Moments(double[] mean, CovarianceMatrix covariance) {
    this(mean, covariance, MeanError.NONE);
  }

  /**
   * Keeps the part of {@code meanError} that can matter: none unless the result may be singular.
   */
  public static Moments ofResult(double[] mean, CovarianceMatrix covariance, MeanError meanError) {
    if (!covariance.allowsSingular()) {
      return new Moments(mean, covariance);
    }
    if (!(covariance instanceof RankDeficientCovariance) || !covariance.isPositiveSemidefinite()) {
      return new Moments(mean, covariance, meanError);
    }
    // Later operations take a zero row as exact, so what it dropped becomes an error of the mean.
    Support support = covariance.getSemidefiniteFactorization().requireSupport();
    double[] variance = covariance.computeVariance();
    double[] dropped = new double[mean.length];
    Arrays.setAll(
        dropped, i -> variance[i] == 0 ? Tolerances.ERROR_MULTIPLE * support.getRowErrors()[i] : 0);
    MeanError offSupport = meanError.removeSupportComponent(support);
    return new Moments(
        mean,
        covariance,
        Vectors.findMax(dropped) > 0 ? offSupport.add(MeanError.fromBounds(dropped)) : offSupport);
  }

  public Moments selectMarginal(int[] indices) {
    if (covariance instanceof GramCovariance) {
      DenseOperation.MARGINAL_OF_ROWS.requireHeap(covariance, indices.length);
    }
    return ofResult(
        Vectors.gatherAtIndices(mean, indices),
        covariance.selectMarginal(indices),
        meanError.selectRows(indices));
  }

  /** Returns the distribution of the sum with an independent Gaussian. */
  public Moments add(Moments other) {
    double[] sum = Vectors.add(mean, other.mean);
    CovarianceMatrix sumCovariance = covariance.plus(other.covariance);
    if (!sumCovariance.allowsSingular()) {
      return new Moments(sum, sumCovariance);
    }
    double[] magnitudes = Vectors.add(Vectors.absElements(mean), Vectors.absElements(other.mean));
    return ofResult(sum, sumCovariance, meanError.add(other.meanError).addRounding(magnitudes));
  }

  /** Returns one block of a block-diagonal covariance. */
  public Moments selectBlock(BlockDiagonalCovariance blocks, int block) {
    int from = blocks.getBlockStart(block);
    int to = blocks.getBlockStart(block + 1);
    return new Moments(
        Arrays.copyOfRange(mean, from, to),
        blocks.getBlocks().get(block),
        meanError.isNone() ? meanError : meanError.selectRows(Vectors.createRange(from, to)));
  }

  /** Independent Gaussians, one after the other. */
  public static Moments concatenateBlocks(List<Moments> parts) {
    List<CovarianceMatrix> blocks = parts.stream().map(Moments::covariance).toList();
    return new Moments(
        parts.stream().flatMapToDouble(part -> Arrays.stream(part.mean)).toArray(),
        BlockDiagonalCovariance.createOrUnwrap(blocks),
        MeanError.concatenate(parts.stream().map(Moments::meanError).toList(), blocks));
  }
}
