package io.github.covary.internal.covariance;

import static io.github.covary.testkit.MarkovPrecisions.computeLatticeVariance;
import static io.github.covary.testkit.MarkovPrecisions.createLattice;
import static io.github.covary.testkit.Matrices.createVector;
import static io.github.covary.testkit.Matrices.selectEntries;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LargeSeriesTest {
  private static final RandomKey KEY = RandomKey.of(8);

  @Test
  void aLatticeFieldAndALongSeriesFitInAGigabyte() throws Exception {
    ChildJvm child =
        ChildJvm.run(
            List.of(ChildJvm.VECTOR_MODULE, "-Xmx1g", "-XX:+UseG1GC"), LargeSeriesTest.class);
    assertThat(child.requireSuccessOutput()).contains("finished");
  }

  public static void main(String[] arguments) {
    observeLattice(300);
    double[] autocovariance =
        createVector(100_000, lag -> lag < 2000 ? 1 / (1.0 + lag) - 1 / 2001.0 : 0);
    assertDrawIsTypical(
        new Gaussian(new double[100_000], Covariance.fromAutocovariance(autocovariance)));
    System.out.println("finished");
  }

  /** Observing every coordinate with variance 2 gives a lattice whose variances are known. */
  private static void observeLattice(int side) {
    int n = side * side;
    double[][] bands = createLattice(side, 4.01);
    Gaussian prior = new Gaussian(new double[n], Covariance.fromBandedPrecision(bands));
    Gaussian posterior =
        prior
            .observe(
                IntStream.range(0, n).toArray(),
                prior.sample(KEY.foldIn(1)),
                Covariance.isotropic(n, 2))
            .posterior();
    int[] indices = {0, side - 1, n / 2 + 77, n - 2};
    assertClose(
        selectEntries(posterior.variance(), indices),
        createVector(indices.length, i -> computeLatticeVariance(side, 4.51, indices[i])));
    assertDrawIsTypical(posterior);
    // This keeps the caller's bands and the prior's factor on the heap until the end.
    assertClose(prior.variance()[0], computeLatticeVariance(side, bands[0][0], 0));
  }

  private static void assertDrawIsTypical(Gaussian gaussian) {
    assertThat(gaussian.logProb(gaussian.sample(KEY)))
        .isCloseTo(-gaussian.entropy(), within(5 * Math.sqrt(gaussian.dimension() / 2.0)));
  }
}
