/** Parallel loops, workspaces, caches, costs and allocation limits. */
@NullMarked
package io.github.covary.internal.runtime;

import org.jspecify.annotations.NullMarked;
