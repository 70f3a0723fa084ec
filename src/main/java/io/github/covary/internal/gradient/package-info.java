/** Gradients of log-densities and divergences. */
@NullMarked
package io.github.covary.internal.gradient;

import org.jspecify.annotations.NullMarked;
