/** Conditioning on exact values and on noisy observations. */
@NullMarked
package io.github.covary.internal.conditioning;

import org.jspecify.annotations.NullMarked;
