/**
 * The kernels on the Vector API. No vector is passed to or returned from a method of this package:
 * C2 boxes a vector that crosses a call it did not inline (JDK 25).
 */
@NullMarked
package io.github.covary.internal.kernel.simd;

import org.jspecify.annotations.NullMarked;
