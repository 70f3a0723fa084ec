/** Estimation from data, and Gaussian mixtures. */
@NullMarked
package io.github.covary.internal.estimation;

import org.jspecify.annotations.NullMarked;
