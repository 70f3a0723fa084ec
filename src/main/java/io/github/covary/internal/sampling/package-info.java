/** Draws from a Gaussian. */
@NullMarked
package io.github.covary.internal.sampling;

import org.jspecify.annotations.NullMarked;
