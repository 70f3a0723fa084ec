/** Covariance matrices, with one class per structure. */
@NullMarked
package io.github.covary.internal.covariance;

import org.jspecify.annotations.NullMarked;
