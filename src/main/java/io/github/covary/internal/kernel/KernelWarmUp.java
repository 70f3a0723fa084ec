package io.github.covary.internal.kernel;

import io.github.covary.internal.kernel.simd.SimdKernels;
import org.jspecify.annotations.Nullable;

/**
 * Brings the families to their final implementation, in short steps. C2's time is the bottleneck,
 * so it takes one family at a time, the most used first, and none that is unused. One thread at a
 * time may call its methods, except where one says otherwise.
 */
@SuppressWarnings("EnumOrdinal") // The counts live in one JVM only.
public final class KernelWarmUp {
  private static final KernelFamily[] FAMILIES = KernelFamily.values();
  private static final int STARTED = -1;

  /** Is notified of each use of a family whose implementation is not final. */
  public interface UseListener {
    void onUse(KernelFamily family);
  }

  /** By ordinal: the uses that were sampled, or STARTED. */
  private final int[] useCounts = new int[FAMILIES.length];

  private @Nullable FamilyWarmUp current;
  private volatile boolean hasLoadStep;

  public void recordUse(KernelFamily family) {
    if (useCounts[family.ordinal()] != STARTED) {
      useCounts[family.ordinal()]++;
      updateState();
    }
  }

  public boolean hasStep() {
    return current != null || hasLoadStep;
  }

  /**
   * Returns whether the next step loads classes, which can take tens of milliseconds. Any other
   * takes microseconds. Any thread may call this.
   */
  public boolean hasLoadStep() {
    return hasLoadStep;
  }

  public void runStep() {
    FamilyWarmUp warmUp = current;
    if (warmUp == null) {
      int ordinal = findMostUsed();
      useCounts[ordinal] = STARTED;
      startFamily(FAMILIES[ordinal]);
    } else if (warmUp.runStep()) {
      current = null;
      KernelSelector.install(warmUp.family, warmUp.implementation);
    }
    updateState();
  }

  private void updateState() {
    hasLoadStep = current != null ? !current.isLinked() : useCounts[findMostUsed()] > 0;
  }

  private int findMostUsed() {
    int mostUsed = 0;
    for (int i = 1; i < useCounts.length; i++) {
      mostUsed = useCounts[i] > useCounts[mostUsed] ? i : mostUsed;
    }
    return mostUsed;
  }

  private void startFamily(KernelFamily family) {
    if (!KernelSelector.selectBackend().simdFamilies().contains(family)) {
      KernelSelector.install(family, family.createScalar());
    } else if (BackendSelection.findSimdDisabledReason().isPresent()) {
      // SIMD was forced on a JVM that may never compile it.
      KernelSelector.install(family, SimdKernels.create(family));
    } else {
      current = new FamilyWarmUp(family, SimdKernels.create(family));
    }
  }
}
