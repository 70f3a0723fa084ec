package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.Moments;

/** A Gaussian given an observation, with that observation's log-density under the prior. */
public record Posterior(Moments moments, double logEvidence) {}
