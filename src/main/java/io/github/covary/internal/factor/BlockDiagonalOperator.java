package io.github.covary.internal.factor;

import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** A block-diagonal arrangement of operators. */
public final class BlockDiagonalOperator<T extends Operator> {

  private final List<T> blocks;
  private final int[] blockStarts;
  private final OperatorCost cost;

  public BlockDiagonalOperator(List<T> blocks) {
    this.blocks = List.copyOf(blocks);
    blockStarts = new int[blocks.size() + 1];
    double flops = 0;
    boolean isVectorizedPerPoint = true;
    for (int b = 0; b < blocks.size(); b++) {
      OperatorCost blockCost = blocks.get(b).getCost();
      blockStarts[b + 1] =
          AllocationLimits.requireDimension((long) blockStarts[b] + blockCost.length());
      flops += blockCost.flops() + CostModel.BLOCK_DISPATCH;
      isVectorizedPerPoint &= blockCost.isVectorizedPerPoint();
    }
    cost = new OperatorCost(blockStarts[blocks.size()], flops, isVectorizedPerPoint);
  }

  public int getBlockStart(int block) {
    return blockStarts[block];
  }

  public int findBlock(int index) {
    int searchResult = Arrays.binarySearch(blockStarts, index);
    return searchResult >= 0 ? searchResult : -searchResult - 2;
  }

  public boolean hasSamePartition(BlockDiagonalOperator<?> other) {
    return Arrays.equals(blockStarts, other.blockStarts);
  }

  /** Concatenates one array per block. */
  public double[] concatenateBlocks(Function<T, double[]> entries) {
    double[] result = AllocationLimits.allocateVector(cost.length());
    for (int b = 0; b < blocks.size(); b++) {
      System.arraycopy(
          entries.apply(blocks.get(b)),
          0,
          result,
          blockStarts[b],
          blockStarts[b + 1] - blockStarts[b]);
    }
    return result;
  }

  public OperatorCost getCost() {
    return cost;
  }

  public void apply(PartMap<T> map, double[] x, int offset, int width) {
    double flops = width == 1 ? cost.getSingleVectorFlops() : width * cost.flops();
    if (Parallel.shouldFork(flops)) {
      Parallel.run(blocks.size(), flops, (from, to) -> apply(map, from, to, x, offset, width));
    } else {
      apply(map, 0, blocks.size(), x, offset, width);
    }
  }

  private void apply(PartMap<T> map, int from, int to, double[] x, int offset, int width) {
    for (int b = from; b < to; b++) {
      map.apply(blocks.get(b), x, offset + blockStarts[b] * width, width);
    }
  }
}
