/**
 * The leaf kernels, one interface per family, and the selection of their implementations.
 *
 * <p>Kernels work on <em>panels</em>: rows of {@code TILE} consecutive doubles. In a contract,
 * {@code x[k][l]} means {@code x[xOffset + k * TILE + l]}, where k is the row and l the lane. A
 * <em>row panel</em> is a panel that holds TILE rows of a matrix, transposed: {@code a[k][r]} is
 * the matrix entry in row r and column k.
 *
 * <p>Lanes never mix, and every sum runs over k in ascending order, so all implementations of a
 * kernel give the same bits. Kernels are stateless and do not validate their arguments. They
 * propagate NaN and infinity identically, unless a contract requires finite input. A factor {@code
 * beta} of 0 multiplies like any other, so it does not clear a NaN as it does in BLAS.
 */
@NullMarked
package io.github.covary.internal.kernel;

import org.jspecify.annotations.NullMarked;
