package io.github.covary.internal.factor;

/**
 * One of the maps of an operator, such as {@code Factorization::whiten}, for a composite to apply
 * to each of its parts.
 */
@FunctionalInterface
public interface PartMap<T> {
  void apply(T part, double[] x, int offset, int width);
}
