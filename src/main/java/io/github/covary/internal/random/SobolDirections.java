package io.github.covary.internal.random;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.Objects;

/**
 * Joe and Kuo's direction numbers new-joe-kuo-6.21201. Their licence is in META-INF/licenses, and
 * scripts/pack_sobol_directions.py defines the resource's format.
 */
final class SobolDirections {
  static final int MAX_DIMENSION = 21_201;

  private static final String RESOURCE_NAME = "sobol-directions.bin";
  private static final int DEGREE_BIT_COUNT = 5;

  /** The size of one coordinate of degree 18, the highest. */
  private static final int MAX_BYTES_PER_COORDINATE = 22;

  private static volatile int[] cachedTable = {};

  private final BitSet bits;
  private int bitOffset;

  private SobolDirections(byte[] resource) {
    bits = BitSet.valueOf(resource);
  }

  /**
   * Returns a shared table of at least {@code dimension} coordinates. Entry 32 j + k is direction
   * number k of coordinate j, with its first binary digit in the lowest bit.
   */
  static int[] getTable(int dimension) {
    int[] table = cachedTable;
    return table.length >= dimension * Integer.SIZE ? table : extendTable(dimension);
  }

  private static synchronized int[] extendTable(int dimension) {
    if (cachedTable.length < dimension * Integer.SIZE) {
      // Doubling keeps the total cost linear when the requested dimension grows in small steps.
      int capacity = Math.min(2 * dimension, MAX_DIMENSION);
      cachedTable = new SobolDirections(readResource(capacity)).computeTable(capacity);
    }
    return cachedTable;
  }

  private static byte[] readResource(int dimension) {
    try (InputStream in = SobolDirections.class.getResourceAsStream(RESOURCE_NAME)) {
      return Objects.requireNonNull(in, "the resource " + RESOURCE_NAME + " is missing")
          .readNBytes(dimension * MAX_BYTES_PER_COORDINATE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int[] computeTable(int dimension) {
    int[] table = new int[dimension * Integer.SIZE];
    for (int k = 0; k < Integer.SIZE; k++) {
      table[k] = 1 << k;
    }
    for (int j = 1; j < dimension; j++) {
      decodeCoordinate(table, j * Integer.SIZE);
    }
    return table;
  }

  private void decodeCoordinate(int[] table, int offset) {
    int degree = readBits(DEGREE_BIT_COUNT);
    int coefficients = 2 * readBits(degree - 1) + 1;
    for (int k = 0; k < degree; k++) {
      table[offset + k] = Integer.reverse(2 * readBits(k) + 1) >>> (Integer.SIZE - 1 - k);
    }
    // Sobol's recurrence, in which bit i of the polynomial selects the number degree − i before.
    for (int k = degree; k < Integer.SIZE; k++) {
      int oldest = offset + k - degree;
      int direction = table[oldest] << degree;
      for (int i = 0; i < degree; i++) {
        direction ^= table[oldest + i] * ((coefficients >>> i) & 1);
      }
      table[offset + k] = direction;
    }
  }

  private int readBits(int bitCount) {
    int value = 0;
    for (int i = 0; i < bitCount; i++) {
      value |= (bits.get(bitOffset++) ? 1 : 0) << i;
    }
    return value;
  }
}
