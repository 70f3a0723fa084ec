package io.github.covary.internal.runtime;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value computed on first use, once, however many threads ask. Each value has its own lock, and
 * no value depends on itself, so the locks are always taken in one order.
 *
 * <p>The paths of a first call subclass this, because a JVM's first lambda costs 20 ms.
 */
public abstract class Lazy<T> {
  private volatile @Nullable T value;

  public static <T> Lazy<T> of(Supplier<T> supplier) {
    return new Lazy<>() {
      @Override
      protected T computeValue() {
        return supplier.get();
      }
    };
  }

  protected abstract T computeValue();

  public final T get() {
    T cached = value;
    return cached != null ? cached : computeOnce();
  }

  public final boolean isComputed() {
    return value != null;
  }

  /**
   * Stores the value that {@link #computeValue} would return, before another thread can ask for it.
   */
  public final void initialize(T computed) {
    value = computed;
  }

  private synchronized T computeOnce() {
    T cached = value;
    if (cached == null) {
      cached = computeValue();
      value = cached;
    }
    return cached;
  }
}
