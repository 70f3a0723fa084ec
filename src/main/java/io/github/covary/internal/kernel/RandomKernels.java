package io.github.covary.internal.kernel;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.random.stream.Bits128;

/**
 * The random stream for TILE draws at a time, one per lane. The kernels share one {@code buffer} of
 * {@link #BUFFER_LENGTH} words, whose sections start at the offsets below.
 */
public interface RandomKernels {
  /** Word 0 of each lane's xoroshiro128++ state. */
  int STATE0_OFFSET = 0;

  /** Word 1 of each lane's xoroshiro128++ state. */
  int STATE1_OFFSET = STATE0_OFFSET + TILE;

  /** A panel of up to TILE rows of generated words. */
  int WORDS_OFFSET = STATE1_OFFSET + TILE;

  /** The {@link #ACCEPT_MASK_COUNT} masks that {@link #computeCandidates} writes. */
  int ACCEPT_MASK_OFFSET = WORDS_OFFSET + TILE * TILE;

  /** One bit for each of the TILE² words. */
  int ACCEPT_MASK_COUNT = TILE * TILE / Long.SIZE;

  /** Leaves room to store the masks as one vector of the largest width. */
  int BUFFER_LENGTH = ACCEPT_MASK_OFFSET + HALF_TILE;

  /** Sets lane l's state to the key's Threefry block for the counter (firstCounter + l, domain). */
  void seedGenerators(Bits128 key, long firstCounter, long domain, long[] buffer);

  /**
   * Advances each lane's generator {@code rowCount} times, and writes its outputs to the rows of
   * words from {@code firstRow} on. firstRow + rowCount must not exceed TILE.
   */
  void generateWords(long[] buffer, int firstRow, int rowCount);

  /**
   * Writes {@code ZigguratTables#computeCandidate} of the first {@code rowCount} rows of words to
   * the panel {@code candidates}. Bit g of mask m is cleared if word 4 g + m fails {@code
   * ZigguratTables#isAccepted}, and is set otherwise. The buffer past the masks becomes undefined.
   */
  void computeCandidates(long[] buffer, int rowCount, double[] candidates, int candidatesOffset);
}
