/** Copies between a caller's points and panels. */
@NullMarked
package io.github.covary.internal.io;

import org.jspecify.annotations.NullMarked;
