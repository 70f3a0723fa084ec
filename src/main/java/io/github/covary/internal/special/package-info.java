/** Special functions. */
@NullMarked
package io.github.covary.internal.special;

import org.jspecify.annotations.NullMarked;
