/** The Kullback-Leibler divergence and its trace terms. */
@NullMarked
package io.github.covary.internal.divergence;

import org.jspecify.annotations.NullMarked;
