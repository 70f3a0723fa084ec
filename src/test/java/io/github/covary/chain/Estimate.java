package io.github.covary.chain;

/** An expected value, and the first-order error that rounding to doubles can cause in it. */
record Estimate(double value, double error) {}
