/** Mahalanobis distances and log-densities. */
@NullMarked
package io.github.covary.internal.density;

import org.jspecify.annotations.NullMarked;
