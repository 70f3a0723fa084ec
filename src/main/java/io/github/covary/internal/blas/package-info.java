/** The BLAS level: matrix products, triangular solves and norms. */
@NullMarked
package io.github.covary.internal.blas;

import org.jspecify.annotations.NullMarked;
