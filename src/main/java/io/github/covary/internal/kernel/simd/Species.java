package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The only vector width: the CPU's preferred one, up to HALF_TILE lanes. With kernels of two widths
 * in one JVM, C2 boxes the vectors of some (JDK 25, AVX-512).
 */
final class Species {
  /** The property is for tests, which run widths that the CPU lacks. */
  static final int LANES =
      Math.min(
          HALF_TILE, Integer.getInteger("covary.lanes", DoubleVector.SPECIES_PREFERRED.length()));

  private static final VectorShape SHAPE = VectorShape.forBitSize(LANES * Double.SIZE);
  static final VectorSpecies<Double> DOUBLES = VectorSpecies.of(double.class, SHAPE);
  static final VectorSpecies<Long> LONGS = VectorSpecies.of(long.class, SHAPE);

  /** The number of lanes of a panel row that four vectors cover. */
  static final int FOUR_VECTOR_LANES = Math.min(4 * LANES, TILE);

  /**
   * The offset of the third of four vectors. With eight lanes, the last two repeat the first two.
   */
  static final int THIRD_VECTOR_OFFSET = FOUR_VECTOR_LANES - 2 * LANES;

  /** The offset of the second vector of HALF_TILE lanes. With eight lanes it repeats the first. */
  static final int SECOND_VECTOR_OFFSET = HALF_TILE - LANES;

  /** With two lanes, C2 on x86-64 boxes the operands of blends and comparisons (JDK 25). */
  static final boolean CAN_USE_MASKS = LANES >= 4;

  // Mask b selects the lanes whose index has bit b set. Nested blends by them take lane i from
  // vector i, which transposes.
  static final VectorMask<Double> LANE_BIT0_MASK = VectorMask.fromLong(DOUBLES, 0b10101010);
  static final VectorMask<Double> LANE_BIT1_MASK = VectorMask.fromLong(DOUBLES, 0b11001100);
  static final VectorMask<Double> LANE_BIT2_MASK = VectorMask.fromLong(DOUBLES, 0b11110000);

  private Species() {}
}
