package io.github.covary.internal.kernel;

import io.github.covary.internal.kernel.simd.SimdKernels;
import org.jspecify.annotations.Nullable;

/**
 * Decides which implementation of each family is active. Vector code is very slow until C2 has
 * compiled it, so a family runs its scalar kernels, which give the same bits, until {@link
 * KernelWarmUp} has finished with it.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would add reflection to a cold start.
public final class KernelSelector {
  private static final KernelFamily[] FAMILIES = KernelFamily.values();

  /** By ordinal, and written under the class lock. A racing read sees an older implementation. */
  private static final @Nullable Object[] IMPLEMENTATIONS = new Object[FAMILIES.length];

  /** Not the class lock, so that no kernel call waits while the Vector API loads. */
  private static final Object SELECTION_LOCK = new Object();

  private static volatile @Nullable BackendSelection selection;
  private static volatile KernelWarmUp.@Nullable UseListener useListener;

  private KernelSelector() {}

  /** Returns the back end. The first call selects it, which takes about 0.1 s. */
  public static BackendSelection selectBackend() {
    synchronized (SELECTION_LOCK) {
      BackendSelection selected = selection;
      if (selected == null) {
        selected = BackendSelection.select(getRequestedBackend());
        selection = selected;
      }
      return selected;
    }
  }

  /** Returns whether no property overrides the choice. An override takes effect at once. */
  public static boolean isAutomatic() {
    return getRequestedBackend().equals("auto");
  }

  /**
   * From now on, {@code listener} is notified of each use of a family until its {@link #install}.
   */
  public static synchronized void startWarmUp(KernelWarmUp.UseListener listener) {
    useListener = listener;
    for (KernelFamily family : FAMILIES) {
      family.install(null);
    }
  }

  /** Returns the implementation of a family that is not installed in {@link Kernels}. */
  static Object resolve(KernelFamily family) {
    KernelWarmUp.UseListener listener = useListener;
    if (listener != null) {
      listener.onUse(family);
    }
    Object implementation = IMPLEMENTATIONS[family.ordinal()];
    return implementation != null ? implementation : createInitial(family);
  }

  /** Switches one family for good, even while other threads run its kernels. */
  static synchronized void install(KernelFamily family, Object implementation) {
    IMPLEMENTATIONS[family.ordinal()] = implementation;
    family.install(implementation);
  }

  private static synchronized Object createInitial(KernelFamily family) {
    Object implementation = IMPLEMENTATIONS[family.ordinal()];
    if (implementation == null) {
      boolean usesSimd = !isAutomatic() && selectBackend().simdFamilies().contains(family);
      implementation = usesSimd ? SimdKernels.create(family) : family.createScalar();
      IMPLEMENTATIONS[family.ordinal()] = implementation;
      if (useListener == null) {
        family.install(implementation);
      }
    }
    return implementation;
  }

  private static String getRequestedBackend() {
    return System.getProperty(BackendSelection.PROPERTY, "auto");
  }
}
