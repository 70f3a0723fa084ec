package io.github.covary.internal.covariance;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.factor.BlockDiagonalFactor;
import io.github.covary.internal.factor.BlockDiagonalOperator;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Independent blocks along the diagonal. R holds their factors. */
public final class BlockDiagonalCovariance extends CovarianceMatrix {
  /** A block of this size is factored in parallel by itself. */
  private static final int MIN_PARALLEL_BLOCK_DIMENSION = 512;

  /** Heap used per block while nested blocks are flattened, in doubles. */
  private static final int FLATTENING_SIZE_PER_BLOCK = 4;

  private final List<CovarianceMatrix> blocks;
  private final BlockDiagonalOperator<CovarianceMatrix> operator;
  private final int nestingDepth;

  /**
   * The levels of blocks directly inside blocks, and the number of blocks once they are flattened.
   */
  private final int blockDepth;

  private final int leafCount;

  private final Lazy<ExponentRange> exponentRange = Lazy.of(this::computeExponentRange);

  private BlockDiagonalCovariance(
      List<CovarianceMatrix> blocks, BlockDiagonalOperator<CovarianceMatrix> operator) {
    super(operator.getCost().length());
    this.blocks = blocks;
    this.operator = operator;
    int maxDepth = 0;
    int maxBlockDepth = 0;
    int count = 0;
    for (CovarianceMatrix block : blocks) {
      maxDepth = Math.max(maxDepth, Nesting.getDepth(block));
      maxBlockDepth =
          Math.max(
              maxBlockDepth, block instanceof BlockDiagonalCovariance inner ? inner.blockDepth : 0);
      count += block instanceof BlockDiagonalCovariance inner ? inner.leafCount : 1;
    }
    nestingDepth = maxDepth + 1;
    blockDepth = maxBlockDepth + 1;
    leafCount = count;
  }

  /** Flattens deeply nested blocks, so that any number can be appended one at a time. */
  public static BlockDiagonalCovariance of(List<CovarianceMatrix> blocks) {
    BlockDiagonalCovariance nested =
        new BlockDiagonalCovariance(List.copyOf(blocks), new BlockDiagonalOperator<>(blocks));
    if (nested.blockDepth <= Nesting.MAX_UNSIMPLIFIED_DEPTH) {
      return nested;
    }
    AllocationLimits.requireHeapCapacity(
        (long) FLATTENING_SIZE_PER_BLOCK * nested.leafCount,
        nested.getDimension(),
        nested.getDimension(),
        "repeat a block with kronecker(isotropic(count, 1), block) instead of blockDiagonal");
    return of(streamLeaves(nested).toList());
  }

  private static Stream<CovarianceMatrix> streamLeaves(CovarianceMatrix covariance) {
    return covariance instanceof BlockDiagonalCovariance inner
        ? inner.blocks.stream().flatMap(BlockDiagonalCovariance::streamLeaves)
        : Stream.of(covariance);
  }

  /** Returns a single block unwrapped. */
  public static CovarianceMatrix createOrUnwrap(List<CovarianceMatrix> blocks) {
    return blocks.size() == 1 ? blocks.get(0) : of(blocks);
  }

  int getDepth() {
    return nestingDepth;
  }

  ExponentRange getExponentRange() {
    return exponentRange.get();
  }

  private ExponentRange computeExponentRange() {
    return blocks.stream().map(ExponentRange::of).reduce(ExponentRange::union).orElseThrow();
  }

  public List<CovarianceMatrix> getBlocks() {
    return blocks;
  }

  /** The first coordinate of a block; one past the last block gives the dimension. */
  public int getBlockStart(int block) {
    return operator.getBlockStart(block);
  }

  public int findBlock(int index) {
    return operator.findBlock(index);
  }

  public boolean hasSameBlockSizes(BlockDiagonalCovariance other) {
    return operator.hasSamePartition(other.operator);
  }

  @Override
  public OperatorCost getCost() {
    return operator.getCost();
  }

  @Override
  FactorizationResult computeFactorization() {
    double flops = 0;
    for (CovarianceMatrix block : blocks) {
      if (block.getDimension() >= MIN_PARALLEL_BLOCK_DIMENSION) {
        block.getFactorizationResult();
      } else {
        flops += block.getCost().flops() * (block.getDimension() / 3.0 + 4 * TILE);
      }
    }
    FactorizationResult[] factorizations = new FactorizationResult[blocks.size()];
    Parallel.run(
        factorizations.length,
        flops,
        (from, to) -> {
          for (int b = from; b < to; b++) {
            factorizations[b] = blocks.get(b).getFactorizationResult();
            // Nearly every caller needs the log-determinant, and here it is computed in parallel.
            if (factorizations[b].isPositiveDefinite()) {
              factorizations[b].getLogDeterminant();
            }
          }
        });
    return BlockDiagonalFactor.of(List.of(factorizations));
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return BlockDiagonalFactor.of(
        blocks.stream().map(CovarianceMatrix::getSemidefiniteResult).toList());
  }

  @Override
  FactorizationResult factorizeUntruncated() {
    return BlockDiagonalFactor.of(
        blocks.stream().map(CovarianceMatrix::getUntruncatedResult).toList());
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return of(blocks.stream().map(CovarianceMatrix::toSemidefinite).toList());
  }

  @Override
  public boolean allowsSingular() {
    return blocks.stream().anyMatch(CovarianceMatrix::allowsSingular);
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    operator.apply(CovarianceMatrix::multiply, x, offset, width);
  }

  @Override
  public boolean isCovarianceDefined() {
    return blocks.stream().allMatch(CovarianceMatrix::isCovarianceDefined);
  }

  @Override
  double getEntry(int row, int column) {
    int block = findBlock(row);
    int start = getBlockStart(block);
    return column < start || column >= getBlockStart(block + 1)
        ? 0
        : blocks.get(block).getEntry(row - start, column - start);
  }

  @Override
  public double[] computeVariance() {
    return operator.concatenateBlocks(CovarianceMatrix::computeVariance);
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    SymmetricMatrix result = SymmetricMatrix.createZeros(getDimension());
    for (int b = 0; b < blocks.size(); b++) {
      SymmetricMatrix block = blocks.get(b).toSymmetric();
      for (int i = 0; i < block.getSize(); i++) {
        for (int j = 0; j <= i; j++) {
          result.set(getBlockStart(b) + i, getBlockStart(b) + j, block.get(i, j));
        }
      }
    }
    return result;
  }

  /** Splits the indices into runs that share no block. A run of several blocks is dense. */
  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    int[] blockIndices = Arrays.stream(indices).map(this::findBlock).toArray();
    Map<Integer, Integer> lastPositions = new HashMap<>();
    for (int i = 0; i < blockIndices.length; i++) {
      if (i + 1 == blockIndices.length || blockIndices[i + 1] != blockIndices[i]) {
        lastPositions.put(blockIndices[i], i);
      }
    }
    List<CovarianceMatrix> parts = new ArrayList<>();
    for (int from = 0, end = 0, i = 0; i < blockIndices.length; i++) {
      if (i == 0 || blockIndices[i - 1] != blockIndices[i]) {
        end = Math.max(end, lastPositions.getOrDefault(blockIndices[i], i));
      }
      if (i == end) {
        parts.add(
            computeRunMarginal(Arrays.copyOfRange(indices, from, end + 1), blockIndices[from]));
        from = end + 1;
      }
    }
    return createOrUnwrap(parts);
  }

  private CovarianceMatrix computeRunMarginal(int[] indices, int block) {
    int[] localIndices =
        Arrays.stream(indices).map(index -> index - getBlockStart(block)).toArray();
    CovarianceMatrix firstBlock = blocks.get(block);
    return Arrays.stream(localIndices)
            .allMatch(index -> index >= 0 && index < firstBlock.getDimension())
        ? firstBlock.selectMarginal(localIndices)
        : StructuredMarginals.selectInterleavedMarginal(this, indices);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return of(blocks.stream().map(block -> block.scaleCopy(factor)).toList());
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    IntFunction<CovarianceMatrix> addend;
    if (other instanceof DiagonalCovariance diagonal) {
      addend = b -> diagonal.sliceRange(getBlockStart(b), getBlockStart(b + 1));
    } else if (other instanceof BlockDiagonalCovariance that && hasSameBlockSizes(that)) {
      addend = that.blocks::get;
    } else {
      return null;
    }
    return of(
        IntStream.range(0, blocks.size())
            .mapToObj(b -> blocks.get(b).plus(addend.apply(b)))
            .toList());
  }

  @Override
  String getKind() {
    return "blockDiagonal";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(blocks);
  }
}
