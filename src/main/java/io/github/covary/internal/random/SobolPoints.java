package io.github.covary.internal.random;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;

/**
 * An Owen-scrambled Sobol sequence in Gray code order. It is immutable, and a coordinate of a point
 * depends only on the key, the domain, the scramble index and its own two indices.
 *
 * <p>A coordinate has 32 binary digits, held first digit lowest, so that a carry moves only towards
 * later digits. The scramble x → (x ⊕ s) m + a, with random s, a and odd m, is then a nested
 * permutation. It gives each pair of points the distribution that Owen's scramble (1995) does, so
 * an estimate is unbiased and has Owen's variance. A fixed nonlinear nested permutation follows, as
 * in Laine and Karras (2011), without which an estimate's error has heavy tails.
 */
public final class SobolPoints {
  public static final int MAX_DIMENSION = SobolDirections.MAX_DIMENSION;
  public static final long MAX_POINT_COUNT = 1L << Integer.SIZE;

  /** The s, m and a of each coordinate. */
  private static final int SEEDS_PER_COORDINATE = 3;

  private final int[] directions;
  private final int[] seeds;

  /**
   * Derives a scramble of the first {@code dimension} coordinates, at most {@link #MAX_DIMENSION}.
   *
   * @param domain a constant of {@code Keys}
   * @param scrambleIndex selects one of the key's independent scrambles
   */
  public SobolPoints(Bits128 key, long domain, int scrambleIndex, int dimension) {
    if (dimension > MAX_DIMENSION) {
      throw new IllegalArgumentException(
          "quasi-random points need a dimension of at most "
              + MAX_DIMENSION
              + ", but it is "
              + dimension);
    }
    directions = SobolDirections.getTable(dimension);
    seeds = new int[SEEDS_PER_COORDINATE * dimension];
    for (int j = 0; j < dimension; j++) {
      Bits128 block = key.computeBlock(((long) scrambleIndex << Integer.SIZE) + j, domain);
      seeds[SEEDS_PER_COORDINATE * j] = (int) block.first();
      seeds[SEEDS_PER_COORDINATE * j + 1] = (int) (block.first() >>> Integer.SIZE) | 1;
      seeds[SEEDS_PER_COORDINATE * j + 2] = (int) block.second();
    }
  }

  /**
   * Sets {@code out[outOffset + j * width + l]} to coordinate {@code firstCoordinate + j} of point
   * {@code firstPoint + l}, for j below {@code coordinateCount} and l below {@code width}. Each is
   * an odd multiple of 2⁻³³ in (0, 1). Point indices are taken modulo {@link #MAX_POINT_COUNT}.
   *
   * <p>It is fastest for wide panels, and if 4 divides {@code firstPoint} and {@code width}.
   */
  public void fillPanel(
      long firstPoint,
      int width,
      int firstCoordinate,
      int coordinateCount,
      double[] out,
      int outOffset,
      Workspace workspace) {
    int[] digits = generateDigits(firstPoint, width, firstCoordinate, coordinateCount, workspace);
    convertToUniforms(digits, coordinateCount * width, out, outOffset);
  }

  /** Returns {@link #fillPanel}'s entries as unsigned fractions, in the workspace's ints. */
  int[] generateDigits(
      long firstPoint, int width, int firstCoordinate, int coordinateCount, Workspace workspace) {
    int[] digits = workspace.getRandomInts(coordinateCount * width);
    for (int j = 0; j < coordinateCount; j++) {
      generateRow((int) firstPoint, width, firstCoordinate + j, digits, j * width);
    }
    // C2 vectorizes this pass. Fused with the one above, both take three times as long.
    mixDigits(digits, coordinateCount * width);
    return digits;
  }

  private void generateRow(int firstPoint, int width, int coordinate, int[] digits, int offset) {
    int[] table = directions;
    int tableOffset = coordinate * Integer.SIZE;
    int x = seeds[SEEDS_PER_COORDINATE * coordinate] ^ computeUnscrambled(firstPoint, coordinate);
    int multiplier = seeds[SEEDS_PER_COORDINATE * coordinate + 1];
    int addend = seeds[SEEDS_PER_COORDINATE * coordinate + 2];
    int unrolledWidth = firstPoint % 4 == 0 ? width & -4 : 0;
    int direction0 = table[tableOffset];
    int direction1 = table[tableOffset + 1];
    for (int l = 0; l != unrolledWidth; l += 4) {
      digits[offset + l] = x * multiplier + addend;
      digits[offset + l + 1] = (x ^ direction0) * multiplier + addend;
      x ^= direction1;
      digits[offset + l + 2] = (x ^ direction0) * multiplier + addend;
      digits[offset + l + 3] = x * multiplier + addend;
      x ^= table[tableOffset + findChangedBit(firstPoint + l + 4)];
    }
    for (int l = unrolledWidth; l < width; l++) {
      digits[offset + l] = x * multiplier + addend;
      x ^= table[tableOffset + findChangedBit(firstPoint + l + 1)];
    }
  }

  private int computeUnscrambled(int point, int coordinate) {
    int x = 0;
    for (int grayCode = toGrayCode(point); grayCode != 0; grayCode &= grayCode - 1) {
      x ^= directions[coordinate * Integer.SIZE + Integer.numberOfTrailingZeros(grayCode)];
    }
    return x;
  }

  private static int toGrayCode(int point) {
    return point ^ (point >>> 1);
  }

  /** Returns the bit in which the Gray code of {@code point} differs from its predecessor's. */
  private static int findChangedBit(int point) {
    return Integer.numberOfTrailingZeros(point | Integer.MIN_VALUE);
  }

  /** Also moves the first digit to the highest bit. */
  private static void mixDigits(int[] digits, int entryCount) {
    for (int i = 0; i < entryCount; i++) {
      int x = digits[i];
      // Any even multiplier gives a nested permutation. These are digits of √2, √3 and √5.
      x ^= x * 0x6a09e666;
      x ^= x * 0xbb67ae84;
      x ^= x * 0x3c6ef372;
      digits[i] = Integer.reverse(x);
    }
  }

  private static void convertToUniforms(int[] digits, int entryCount, double[] out, int outOffset) {
    for (int i = 0; i < entryCount; i++) {
      out[outOffset + i] = (digits[i] ^ Integer.MIN_VALUE) * 0x1p-32 + (0.5 + 0x1p-33);
    }
  }

  /**
   * Some coordinates, prepared for panels of TILE points. Such rows are too short to amortize
   * {@link #generateRow}, so their seeds are repeated in every lane, and C2 vectorizes the
   * scramble.
   */
  final class PanelGenerator {
    private final int firstCoordinate;
    private final int coordinateCount;

    /** x ⊕ s of the first TILE points. Any aligned panel differs from it by one ⊕ per row. */
    private final int[] firstPanel;

    private final int[] multipliers;
    private final int[] addends;

    PanelGenerator(int firstCoordinate, int coordinateCount) {
      this.firstCoordinate = firstCoordinate;
      this.coordinateCount = coordinateCount;
      firstPanel = new int[coordinateCount * TILE];
      multipliers = new int[firstPanel.length];
      addends = new int[firstPanel.length];
      for (int i = 0; i < firstPanel.length; i++) {
        int coordinate = firstCoordinate + i / TILE;
        int seedOffset = SEEDS_PER_COORDINATE * coordinate;
        firstPanel[i] = seeds[seedOffset] ^ computeUnscrambled(i % TILE, coordinate);
        multipliers[i] = seeds[seedOffset + 1];
        addends[i] = seeds[seedOffset + 2];
      }
    }

    int getEntryCount() {
      return firstPanel.length;
    }

    /** Returns {@link #generateDigits} of these coordinates, at width TILE. */
    int[] generatePanel(long firstPoint, Workspace workspace) {
      if (firstPoint % TILE != 0) {
        return generateDigits(firstPoint, TILE, firstCoordinate, coordinateCount, workspace);
      }
      int[] digits = workspace.getRandomInts(firstPanel.length);
      // computeUnscrambled with its loops exchanged, which halves its time.
      Arrays.fill(digits, 0, coordinateCount, 0);
      for (int grayCode = toGrayCode((int) firstPoint); grayCode != 0; grayCode &= grayCode - 1) {
        int offset = firstCoordinate * Integer.SIZE + Integer.numberOfTrailingZeros(grayCode);
        for (int j = 0; j < coordinateCount; j++) {
          digits[j] ^= directions[offset + j * Integer.SIZE];
        }
      }
      for (int j = coordinateCount - 1; j >= 0; j--) {
        int x = digits[j];
        for (int l = 0; l < TILE; l++) {
          digits[j * TILE + l] = x;
        }
      }
      for (int i = 0; i < firstPanel.length; i++) {
        digits[i] = (digits[i] ^ firstPanel[i]) * multipliers[i] + addends[i];
      }
      mixDigits(digits, firstPanel.length);
      return digits;
    }
  }
}
