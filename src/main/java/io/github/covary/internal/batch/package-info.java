/**
 * Many Gaussians of one dimension, interleaved with one in each lane of a panel. A member whose
 * result the lanes cannot guarantee takes the single route: the code that a {@code Gaussian} runs.
 */
@NullMarked
package io.github.covary.internal.batch;

import org.jspecify.annotations.NullMarked;
