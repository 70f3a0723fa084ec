/** The kernels in scalar code, which needs only {@code java.base}. */
@NullMarked
package io.github.covary.internal.kernel.scalar;

import org.jspecify.annotations.NullMarked;
