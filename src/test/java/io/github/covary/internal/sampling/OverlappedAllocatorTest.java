package io.github.covary.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Parallelism;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverlappedAllocatorTest {
  private static final int ENTRY_COUNT = 3_000_001;

  /** A worker fills a chunk only if it is scheduled during the allocation, so calls are retried. */
  private static final int MAX_CALL_COUNT = 1000;

  /** Calls after the first one reuse its chunks, which would expose stale entries. */
  private static final int OVERLAPPED_CALL_COUNT = 3;

  @ParameterizedTest
  @ValueSource(ints = {3, 37})
  void chunksFilledDuringAllocationAreCopiedToTheirOffsets(int n) {
    int overlappedCount = 0;
    try (var pool = new ForkJoinPool(3)) {
      for (int call = 0; call < MAX_CALL_COUNT && overlappedCount < OVERLAPPED_CALL_COUNT; call++) {
        overlappedCount += verifyDrawsAndDetectOverlap(pool, n, call) ? 1 : 0;
      }
    }
    assertThat(overlappedCount)
        .as("calls that filled a chunk during the allocation")
        .isEqualTo(OVERLAPPED_CALL_COUNT);
  }

  /** Verifies a sample whose entry i is firstValue + i. Returns whether a chunk contributed. */
  private static boolean verifyDrawsAndDetectOverlap(ForkJoinPool pool, int n, int firstValue) {
    int drawCount = ENTRY_COUNT / n;
    var isOverlapped = new AtomicBoolean();
    OverlappedAllocator.DrawSource source =
        (firstDraw, out) -> {
          fillConsecutive(out.getContiguousView(), firstValue + firstDraw * n);
          // The range that ends the sample begins after the draws that come from chunks.
          if (firstDraw + out.getRowCount() == drawCount) {
            isOverlapped.set(firstDraw > 0);
          }
        };
    double[] expected = new double[drawCount * n];
    Arrays.setAll(expected, i -> firstValue + i);

    double[] actual =
        Parallelism.of(pool)
            .call(() ->
                OverlappedAllocator.allocateAndSample(
                    source, drawCount, OperatorCost.ofTriangular(n)));

    assertThat(Arrays.mismatch(actual, expected)).as("index of the first mismatch").isEqualTo(-1);
    return isOverlapped.get();
  }

  private static void fillConsecutive(RowMajorView out, int firstValue) {
    for (int row = 0; row < out.getRowCount(); row++) {
      for (int column = 0; column < out.getRowLength(); column++) {
        out.getArray(row)[out.getOffset(row) + column] =
            firstValue + row * out.getRowLength() + column;
      }
    }
  }
}
