/** Worker processes for each implementation, and the interleaved rounds that time them. */
package io.github.covary.bench.timing;
