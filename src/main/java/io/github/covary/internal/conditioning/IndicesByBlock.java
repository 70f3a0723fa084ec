package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A list of coordinates, grouped by block. */
final class IndicesByBlock {
  private final BlockDiagonalCovariance blocks;
  private final int[] coordinates;
  private final Map<Integer, List<Integer>> positions = new HashMap<>();

  IndicesByBlock(BlockDiagonalCovariance blocks, int[] coordinates) {
    this.blocks = blocks;
    this.coordinates = coordinates;
    for (int i = 0; i < coordinates.length; i++) {
      positions
          .computeIfAbsent(blocks.findBlock(coordinates[i]), block -> new ArrayList<>())
          .add(i);
    }
  }

  /** Returns the positions of a block's coordinates in the list. */
  int[] getPositions(int block) {
    return positions.getOrDefault(block, List.of()).stream().mapToInt(Integer::intValue).toArray();
  }

  /** Returns a block's coordinates relative to its start. */
  int[] getLocalIndices(int block) {
    return Arrays.stream(getPositions(block))
        .map(i -> coordinates[i] - blocks.getBlockStart(block))
        .toArray();
  }
}
