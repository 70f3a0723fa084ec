/** The probability of a box, and the Gaussian truncated to it. */
@NullMarked
package io.github.covary.internal.probability;

import org.jspecify.annotations.NullMarked;
