package io.github.covary.internal.sampling;

import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Allocates the array for a large sample. The JVM zeroes it on one thread, which can take a quarter
 * of the whole call, so the other threads make the first draws meanwhile, in small arrays.
 */
final class OverlappedAllocator implements RangeTask {
  /** Sets rows to consecutive draws. */
  interface DrawSource {
    void fillDraws(int firstDraw, PointWriter out);
  }

  /** Zeroing fewer entries takes no longer than waking a worker a few times. */
  static final int MIN_ENTRY_COUNT = 1 << 19;

  /** 64 kB: small enough that the last chunk ends soon after the zeroing. */
  private static final int CHUNK_LENGTH = 1 << 13;

  /** The chunks hold at most a third of the sample, 16 MB, and 1/64 of the heap. */
  private static final int MAX_BUFFERED_ENTRIES =
      (int) Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 64 / Double.BYTES);

  private static final WeakReference<double[] @Nullable []> EMPTY_CHUNK_CACHE =
      new WeakReference<>(null);

  /**
   * The last call's chunks, since new ones would need zeroing too. One call at a time owns them.
   */
  private static final AtomicReference<WeakReference<double[] @Nullable []>> CHUNK_CACHE =
      new AtomicReference<>(EMPTY_CHUNK_CACHE);

  private final DrawSource source;
  private final int count;
  private final int n;
  private final int drawsPerChunk;
  private final double[] @Nullable [] chunks;
  private final boolean[] isFilled;
  private volatile double @Nullable [] result;

  private OverlappedAllocator(DrawSource source, int count, OperatorCost cost) {
    this.source = source;
    this.count = count;
    n = cost.length();
    drawsPerChunk = Math.max(1, CHUNK_LENGTH / n / cost.getPanelWidth()) * cost.getPanelWidth();
    // A chunk that took longer than the zeroing would delay the caller.
    boolean isChunkShort = 2 * drawsPerChunk * cost.flops() < CostModel.COPIED_ENTRY * count * n;
    isFilled =
        new boolean
            [isChunkShort ? Math.min(count / 3, MAX_BUFFERED_ENTRIES / n) / drawsPerChunk : 0];
    double[] @Nullable [] cachedChunks = CHUNK_CACHE.getAndSet(EMPTY_CHUNK_CACHE).get();
    chunks =
        cachedChunks == null
            ? new double[isFilled.length][]
            : Arrays.copyOf(cachedChunks, isFilled.length);
  }

  static double[] allocateAndSample(DrawSource source, int count, OperatorCost cost) {
    OverlappedAllocator allocator = new OverlappedAllocator(source, count, cost);
    Parallel.runEach(1 + allocator.chunks.length, allocator);
    return allocator.assembleResult();
  }

  @Override
  public void run(int from, int to) {
    for (int item = from; item < to && result == null; item++) {
      if (item == 0) {
        result = new double[count * n];
      } else {
        fillChunk(item - 1);
      }
    }
  }

  private void fillChunk(int index) {
    double[] chunk = chunks[index];
    if (chunk == null || chunk.length != drawsPerChunk * n) {
      chunk = new double[drawsPerChunk * n];
      chunks[index] = chunk;
    }
    source.fillDraws(index * drawsPerChunk, RowMajorView.of(chunk, 0, drawsPerChunk, n));
    isFilled[index] = true;
  }

  private double[] assembleResult() {
    double[] output = Objects.requireNonNull(result);
    int filledChunkCount = countFilledChunks();
    int bufferedDrawCount = filledChunkCount * drawsPerChunk;
    // This leaves the copying to a thread whose cache holds the chunks.
    Parallel.runConcurrently(
        () ->
            source.fillDraws(
                bufferedDrawCount,
                RowMajorView.of(output, bufferedDrawCount * n, count - bufferedDrawCount, n)),
        () -> copyChunks(filledChunkCount, output));
    CHUNK_CACHE.set(new WeakReference<>(chunks));
    return output;
  }

  private int countFilledChunks() {
    int filledChunkCount = 0;
    while (filledChunkCount < chunks.length && isFilled[filledChunkCount]) {
      filledChunkCount++;
    }
    return filledChunkCount;
  }

  private void copyChunks(int filledChunkCount, double[] output) {
    int length = drawsPerChunk * n;
    Parallel.run(
        filledChunkCount,
        CostModel.COPIED_ENTRY * filledChunkCount * length,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            System.arraycopy(chunks[i], 0, output, i * length, length);
          }
        });
  }
}
