package io.github.covary.internal.runtime;

import static io.github.covary.internal.kernel.Kernels.TILE;

/** Refuses a result that cannot fit, before anything is allocated for it. */
public final class AllocationLimits {
  public static final String KEEP_STRUCTURE_ADVICE =
      "use a structured covariance and operations that preserve its structure, or raise -Xmx";

  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;
  private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

  /** What a call can fill: the JVM's own objects and the collector's reserve take the rest. */
  private static final double USABLE_LENGTH = (0.85 * MAX_HEAP_BYTES - (4 << 20)) / Double.BYTES;

  /** The region size that G1, the default collector, chooses for this heap. */
  private static final double REGION_BYTES =
      Math.clamp(Long.highestOneBit(MAX_HEAP_BYTES / 1024 - 1), 1 << 20, 32 << 20);

  private AllocationLimits() {}

  /** Returns whether every operation's peak fits, for matrices of this many entries. */
  public static boolean isNegligible(double entryCount) {
    return entryCount < USABLE_LENGTH / 64;
  }

  /**
   * Returns the heap that packed matrices with {@code columnCount} columns occupy, in doubles. G1
   * splits no row panel between regions, and gives whole regions to one that is larger than half a
   * region.
   */
  public static double addPanelOverhead(double length, int columnCount) {
    double regions = ((double) Double.BYTES * TILE * columnCount + 16) / REGION_BYTES;
    return length * (regions > 0.5 ? Math.ceil(regions) : 1 / Math.floor(1 / regions)) / regions;
  }

  /**
   * Refuses a call whose peak exceeds an otherwise empty heap.
   *
   * @param allocated the doubles in its result and temporaries
   * @param resident the doubles in its arguments, which never cause a small allocation's refusal
   */
  public static void requirePeak(
      String operation, Object operands, double allocated, double resident, String advice) {
    if (allocated + resident > USABLE_LENGTH
        && allocated > MAX_HEAP_BYTES / (16.0 * Double.BYTES)) {
      throw new IllegalArgumentException(
          operation
              + " of "
              + operands
              + " needs dense matrices that take about "
              + (long) ((allocated + resident) / (1 << 17))
              + " MiB with their temporaries, but "
              + (long) (USABLE_LENGTH / (1 << 17))
              + " MiB of the maximum heap of "
              + (MAX_HEAP_BYTES >> 20)
              + " MiB are usable; "
              + advice);
    }
  }

  /**
   * Returns the length of one array that holds {@code length} numbers for a rows × columns result.
   */
  public static int requireArrayLength(
      long length, long rowCount, long columnCount, String advice) {
    if (length > MAX_ARRAY_LENGTH) {
      throw createSizeException(
          length, rowCount, columnCount, "an array holds at most " + MAX_ARRAY_LENGTH, advice);
    }
    requireHeapCapacity(length, rowCount, columnCount, advice);
    return (int) length;
  }

  /** Returns the dimension of a nested structure, whose vectors must each fit an array. */
  public static int requireDimension(long dimension) {
    if (dimension > MAX_ARRAY_LENGTH) {
      throw new IllegalArgumentException(
          "the dimension would be "
              + dimension
              + ", but an array holds at most "
              + MAX_ARRAY_LENGTH);
    }
    return (int) dimension;
  }

  public static int requireVectorLength(int length) {
    return requireArrayLength(length, length, 1, "use fewer dimensions, or raise -Xmx");
  }

  public static double[] allocateVector(int length) {
    return new double[requireVectorLength(length)];
  }

  public static void requireHeapCapacity(
      long length, long rowCount, long columnCount, String advice) {
    if (length > MAX_HEAP_BYTES / Double.BYTES) {
      throw createSizeException(
          length,
          rowCount,
          columnCount,
          "the maximum heap is " + (MAX_HEAP_BYTES >> 20) + " MiB",
          advice);
    }
  }

  private static IllegalArgumentException createSizeException(
      long length, long rowCount, long columnCount, String limit, String advice) {
    return new IllegalArgumentException(
        "a "
            + rowCount
            + " x "
            + columnCount
            + " result needs "
            + length
            + " numbers ("
            + (length >> 17)
            + " MiB), but "
            + limit
            + "; "
            + advice);
  }
}
