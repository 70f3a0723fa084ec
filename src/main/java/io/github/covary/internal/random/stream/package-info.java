/**
 * The whole definition of the random stream: Threefry, its counters, xoroshiro128++ and the
 * ziggurat. The stream is the same in every release. This package imports no other, so that the
 * kernels can use it.
 */
@NullMarked
package io.github.covary.internal.random.stream;

import org.jspecify.annotations.NullMarked;
