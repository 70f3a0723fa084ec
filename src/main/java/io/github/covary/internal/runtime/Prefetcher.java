package io.github.covary.internal.runtime;

/** A destination whose cache misses can overlap the computation of its contents. */
public interface Prefetcher {
  /**
   * Brings a few more entries of the given rows into the cache, and may overwrite them.
   *
   * @param prefetchedCount 0, or the result of the previous call for these rows
   * @return the number of entries prefetched so far
   */
  int prefetchRows(int firstRow, int rowCount, int prefetchedCount);
}
