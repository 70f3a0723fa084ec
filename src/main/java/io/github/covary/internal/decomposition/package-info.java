/** The LAPACK level: Cholesky, LQ and symmetric eigenvalue decompositions. */
@NullMarked
package io.github.covary.internal.decomposition;

import org.jspecify.annotations.NullMarked;
