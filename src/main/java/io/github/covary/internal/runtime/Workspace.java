package io.github.covary.internal.runtime;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * A per-thread stack of reusable work arrays, which are not zeroed between uses. The thread
 * references it weakly, through JDK classes, and so retains neither it nor this class loader.
 */
public final class Workspace {
  private static final ThreadLocal<WeakReference<Workspace>> THREAD_INSTANCE = new ThreadLocal<>();
  private static final double[] EMPTY_ARRAY = {};

  private double[][] arrays = {EMPTY_ARRAY, EMPTY_ARRAY, EMPTY_ARRAY, EMPTY_ARRAY};
  private int acquiredCount;
  private float[] floats = {};
  private long[] randomWords = {};
  private int[] randomInts = {};

  private Workspace() {}

  public static Workspace getForCurrentThread() {
    WeakReference<Workspace> reference = THREAD_INSTANCE.get();
    Workspace workspace = reference == null ? null : reference.get();
    if (workspace == null) {
      workspace = new Workspace();
      THREAD_INSTANCE.set(new WeakReference<>(workspace));
    }
    return workspace;
  }

  /**
   * Returns an array of at least {@code minLength} elements, valid until the matching {@link
   * #release}. If an exception skips the release, the slot is unused until garbage collection.
   */
  public double[] acquire(int minLength) {
    if (acquiredCount == arrays.length || arrays[acquiredCount].length < minLength) {
      allocateNextArray(minLength);
    }
    return arrays[acquiredCount++];
  }

  public void release() {
    acquiredCount--;
  }

  public int getAcquiredCount() {
    return acquiredCount;
  }

  /** Releases every array acquired since {@link #getAcquiredCount} returned {@code count}. */
  public void releaseAllAfter(int count) {
    acquiredCount = count;
  }

  /** Returns this thread's buffer for floats, of at least {@code minLength} elements. */
  public float[] getFloats(int minLength) {
    if (floats.length < minLength) {
      floats = new float[minLength];
    }
    return floats;
  }

  /** Returns this thread's buffer for random words, of at least {@code minLength} elements. */
  public long[] getRandomWords(int minLength) {
    if (randomWords.length < minLength) {
      randomWords = new long[minLength];
    }
    return randomWords;
  }

  /** Returns this thread's buffer for random ints, of at least {@code minLength} elements. */
  public int[] getRandomInts(int minLength) {
    if (randomInts.length < minLength) {
      randomInts = new int[minLength];
    }
    return randomInts;
  }

  private void allocateNextArray(int minLength) {
    if (acquiredCount == arrays.length) {
      arrays = Arrays.copyOf(arrays, 2 * acquiredCount);
      Arrays.fill(arrays, acquiredCount, arrays.length, EMPTY_ARRAY);
    }
    arrays[acquiredCount] = new double[minLength];
  }
}
