package io.github.covary.internal.probability;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.List;
import java.util.stream.IntStream;

/** The mean and covariance of a Gaussian in a box. Diagonal and block structures are kept. */
final class TruncatedMoments {
  private TruncatedMoments() {}

  /** The box must be valid, and no coordinate may be empty. */
  static Moments estimateMoments(GaussianBox box, IntegrationSettings settings) {
    List<GaussianBox> blocks = box.removeRedundantBounds().splitBlocks();
    return Moments.concatenateBlocks(
        IntStream.range(0, blocks.size())
            .mapToObj(b ->
                estimateBlock(
                    blocks.get(b),
                    settings.deriveForBlock(b, settings.tolerance()).requireTolerance()))
            .toList());
  }

  private static Moments estimateBlock(GaussianBox block, IntegrationSettings settings) {
    int[] bounded = block.findBoundedCoordinates();
    if (bounded.length == 0) {
      return block.gaussian();
    }
    return block.isDiagonal()
        ? computeDiagonal(block, bounded)
        : estimateCorrelated(block, bounded, settings);
  }

  private static Moments computeDiagonal(GaussianBox block, int[] bounded) {
    double[] mean = block.gaussian().mean().clone();
    double[] variance = block.getCovariance().computeVariance();
    for (int i : bounded) {
      double stddev = Math.sqrt(variance[i]);
      TruncatedNormal normal = block.truncateCoordinate(i, stddev);
      mean[i] += stddev * normal.mean();
      variance[i] *= normal.variance();
    }
    return Moments.ofResult(
        mean,
        block.getCovariance().allowsSingular()
            ? DiagonalCovariance.ofSemidefinite(variance)
            : DiagonalCovariance.of(variance),
        block.gaussian().meanError());
  }

  /** Maps the moments of the variables through x = μ + R z, which keeps the support. */
  private static Moments estimateCorrelated(
      GaussianBox block, int[] bounded, IntegrationSettings settings) {
    SeparatedBox box =
        SeparatedBox.fromFactorization(
            block,
            bounded,
            "truncated moments are dense, so take a marginal first or fit them to draws");
    BoxIntegrator pilot = new BoxIntegrator(box, settings);
    pilot.improveProposal();
    pilot.requirePositiveProbability();
    MomentIntegrator integrator = new MomentIntegrator(pilot.getProposal(), settings);
    int variableCount = box.getVariableCount();
    PackedMatrix boundedRoot = box.root().copyColumnRange(0, variableCount);
    double[] mean =
        Vectors.add(block.gaussian().mean(), boundedRoot.multiplyVector(integrator.computeMean()));
    Factorization variableFactor =
        DenseCovariance.of(integrator.computeCovariance()).getSemidefiniteFactorization();
    PackedMatrix root =
        PackedMatrix.concatenateColumns(
            variableFactor.premultiply(boundedRoot),
            box.root().copyColumnRange(variableCount, box.root().getColumnCount()));
    CovarianceMatrix covariance =
        block.getCovariance().isPositiveDefinite() && variableFactor.isPositiveDefinite()
            ? GramCovariance.ofPositiveDefinite(root)
            : GramCovariance.ofUndecidedRank(
                Vectors.sqrtElements(root.computeSquaredRowNorms()), root);
    return Moments.ofResult(mean, covariance, block.gaussian().meanError());
  }
}
