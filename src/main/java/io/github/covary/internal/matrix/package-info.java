/** Matrix storage: packed, symmetric, triangular and band. */
@NullMarked
package io.github.covary.internal.matrix;

import org.jspecify.annotations.NullMarked;
