package io.github.covary.internal.kernel;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** The bytes that a thread has allocated. Vector code allocates until C2 has compiled it. */
final class AllocationCounter {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private AllocationCounter() {}

  /** Returns the current thread's count, or -1 if it is virtual or the counters are disabled. */
  static long readBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }
}
