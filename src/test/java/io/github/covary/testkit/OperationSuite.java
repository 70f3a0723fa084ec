package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.flatten;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.Update;

/** Runs every kind of operation and concatenates the results, for bitwise comparisons. */
public final class OperationSuite {
  private OperationSuite() {}

  public static double[] computeResults(Gaussian q, Gaussian p, int drawCount) {
    int n = q.dimension();
    Points draws = q.sample(RandomKey.of(5), drawCount);
    double[] x = draws.point(0);
    Gaussian observed = q.marginal(new InputGenerator(0).nextDistinctIndices(n / 2, n));
    Update update =
        q.observe(
            new InputGenerator(0).nextDistinctIndices(n / 2, n),
            observed.mean(),
            Covariance.isotropic(n / 2, 1));
    return flatten(
        draws.data(),
        q.logProb(draws),
        q.gradLogProb(draws).data(),
        q.variance(),
        q.parameterGradient(x).variance(),
        flatten(q.klGradient(p).p().covariance()),
        update.posterior().variance(),
        flatten(Gaussian.fit(draws).covarianceMatrix()),
        new double[] {
          q.logProb(x), q.entropy(), q.klDivergence(p), observed.entropy(), update.logEvidence()
        });
  }
}
