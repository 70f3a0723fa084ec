/** The benchmark cases: their inputs, their flop counts, and Covary's call for each. */
package io.github.covary.bench.workload;
