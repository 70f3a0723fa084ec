package io.github.covary.internal.io;

import io.github.covary.internal.runtime.PoolScope;
import java.util.function.Supplier;

/**
 * What readers and writers share. Workers cannot access a confined arena, so every loop that may
 * fork and that touches the points must run inside {@link #callWithAccess} or {@link
 * #runWithAccess}.
 */
public interface PointAccess {
  int getRowCount();

  /** Returns whether only the calling thread may access the points. */
  default boolean isConfined() {
    return false;
  }

  /** Calls {@code work}, whose loops stay on this thread if the points are confined to it. */
  default <T> T callWithAccess(Supplier<T> work) {
    return isConfined() ? PoolScope.call(null, work) : work.get();
  }

  /** Runs {@code work}, whose loops stay on this thread if the points are confined to it. */
  default void runWithAccess(Runnable work) {
    if (isConfined()) {
      PoolScope.runSequentially(work);
    } else {
      work.run();
    }
  }
}
