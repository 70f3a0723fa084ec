/** The suites: the cases that each one times, and the tables that it reports. */
package io.github.covary.bench.suite;
