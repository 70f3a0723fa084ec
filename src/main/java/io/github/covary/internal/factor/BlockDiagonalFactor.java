package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;
import java.util.ArrayList;
import java.util.List;

/** R = diag(R₁, R₂, …). */
public final class BlockDiagonalFactor extends CompositeFactor {
  private final List<Factorization> blocks;
  private final BlockDiagonalOperator<Factorization> operator;

  private BlockDiagonalFactor(List<Factorization> blocks) {
    BlockDiagonalOperator<Factorization> operator = new BlockDiagonalOperator<>(blocks);
    super(operator.getCost(), blocks.stream().mapToInt(Factorization::getRank).sum());
    this.blocks = blocks;
    this.operator = operator;
  }

  /** Returns the factor, or the failure of the first block that has none. */
  public static FactorizationResult of(List<FactorizationResult> results) {
    List<Factorization> blocks = new ArrayList<>(results.size());
    int start = 0;
    for (FactorizationResult result : results) {
      if (result instanceof FactorizationFailure failure) {
        return failure.withIndex(start + failure.index());
      }
      blocks.add((Factorization) result);
      start += blocks.getLast().getDimension();
    }
    return new BlockDiagonalFactor(blocks);
  }

  @Override
  void applyToParts(PartMap<Factorization> map, double[] x, int offset, int width) {
    operator.apply(map, x, offset, width);
  }

  @Override
  double computeLogDeterminant() {
    return blocks.stream().mapToDouble(Factorization::getLogDeterminant).reduce(0, Double::sum);
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return operator.concatenateBlocks(Factorization::computePrecisionDiagonal);
  }

  @Override
  public double[] getRowErrors() {
    return operator.concatenateBlocks(block -> Support.getRowErrors(block));
  }

  @Override
  public RankQuality getRankQuality() {
    return blocks.stream()
        .map(block -> Support.getRankQuality(block))
        .reduce(RankQuality.EXACT, RankQuality::selectWorse);
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    int block = 0;
    while (blocks.get(block).isPositiveDefinite()) {
      block++;
    }
    FactorizationFailure dependency = blocks.get(block).requireSupport().getFirstDependency();
    return dependency.withIndex(operator.getBlockStart(block) + dependency.index());
  }
}
