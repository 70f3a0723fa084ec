package io.github.covary.internal.runtime;

/**
 * Processes the items in [{@code from}, {@code to}). The result must not depend on how items are
 * grouped into ranges. Code on the cold-start path implements this with a class, because a JVM's
 * first lambda bootstraps invokedynamic, which takes 20 ms.
 */
@FunctionalInterface
public interface RangeTask {
  void run(int from, int to);
}
