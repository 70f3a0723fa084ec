/** Generates a key's pseudo-random normals, which {@code stream} defines, and its Sobol points. */
@NullMarked
package io.github.covary.internal.random;

import org.jspecify.annotations.NullMarked;
