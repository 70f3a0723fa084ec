package io.github.covary.bench.timing;

import com.sun.management.ThreadMXBean;
import io.github.covary.bench.workload.Call;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** Times a call in this JVM. */
final class InProcessTimer {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A volatile read per iteration keeps the JIT from hoisting the call's loads out of the loop. */
  private static volatile Call currentCall = () -> "";

  /** Results escape to this field, or the JIT could eliminate their computation. */
  static @Nullable Object sink;

  private InProcessTimer() {}

  /** Calls at least once. Batches grow, so that reading the clock takes a negligible fraction. */
  static Worker.Sample measure(Call call, double seconds) {
    currentCall = call;
    long callCount = 0;
    long elapsedNanos;
    long startBytes = THREADS.getTotalThreadAllocatedBytes();
    long startNanos = System.nanoTime();
    do {
      long batchSize = 1 + callCount / 8;
      runBatch(batchSize);
      callCount += batchSize;
      elapsedNanos = System.nanoTime() - startNanos;
    } while (elapsedNanos < seconds * 1e9);
    double allocatedBytes = (double) (THREADS.getTotalThreadAllocatedBytes() - startBytes);
    sink = null;
    return new Worker.Sample((double) elapsedNanos / callCount, allocatedBytes / callCount);
  }

  private static void runBatch(long batchSize) {
    for (long i = 0; i < batchSize; i++) {
      Object result = currentCall.run();
      // Storing every result would add the collector's write barrier to each call's time.
      if (i % 256 == 0) {
        sink = result;
      }
    }
  }
}
