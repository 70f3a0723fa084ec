/** Factorizations Σ = R Rᵀ, with one class per kind of R. */
@NullMarked
package io.github.covary.internal.factor;

import org.jspecify.annotations.NullMarked;
