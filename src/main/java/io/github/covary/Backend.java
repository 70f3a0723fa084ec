package io.github.covary;

import io.github.covary.internal.kernel.BackendSelection;
import io.github.covary.internal.kernel.Fma;
import io.github.covary.internal.kernel.KernelSelector;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.WarmUpScheduler;
import org.jspecify.annotations.Nullable;

/**
 * The kernels that this JVM runs: SIMD, or scalar wherever vector code would be missing or slow.
 * {@code -Dcovary.backend=auto|simd|scalar} overrides the choice.
 */
public final class Backend {
  private final BackendSelection selection;

  private Backend(BackendSelection selection) {
    this.selection = selection;
  }

  /**
   * Returns the back end, choosing it if that has not happened yet. A fresh JVM runs scalar
   * kernels, which give the same bits, until the JIT has compiled the SIMD ones. That starts with
   * this call, or after a fraction of a second of work.
   *
   * @return the back end, which never changes afterwards
   * @throws IllegalStateException if {@code covary.backend} is unknown, or is {@code simd} where
   *     that cannot run
   */
  public static Backend current() {
    Backend backend = new Backend(KernelSelector.selectBackend());
    CostModel.startWarmUp();
    return backend;
  }

  /**
   * Blocks until the JIT has compiled every SIMD kernel, which takes a few seconds, and switches to
   * them. Call it at a server's start-up. It returns at once on the scalar back end, and when
   * called again.
   *
   * @return the {@link #current} back end
   * @throws IllegalStateException as {@link #current} does
   */
  public static Backend warmUp() {
    Backend backend = current();
    WarmUpScheduler.warmUpAllFamilies();
    return backend;
  }

  /** {@return whether the kernels use the Vector API} */
  public boolean vectorized() {
    return selection.laneCount() > 1;
  }

  /** {@return whether the kernels use fused multiply-add} */
  public boolean fused() {
    return Fma.FUSED;
  }

  /** {@return the doubles per vector, or 1 for the scalar back end} */
  public int lanes() {
    return selection.laneCount();
  }

  /** {@return why this back end was chosen} */
  public String reason() {
    return selection.reason();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Backend that && selection.equals(that.selection);
  }

  @Override
  public int hashCode() {
    return selection.hashCode();
  }

  @Override
  public String toString() {
    return (vectorized() ? "SIMD, " + lanes() + " lanes" : "scalar")
        + (fused() ? ", fused" : ", not fused")
        + " ("
        + reason()
        + ")";
  }
}
