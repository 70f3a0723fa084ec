/** Calls of every kernel on small inputs, which the JIT warm-up and the kernel tests share. */
@NullMarked
package io.github.covary.internal.kernel.cases;

import org.jspecify.annotations.NullMarked;
